# For the slow tests of Ray. RLlib pins its own Gymnasium, so it has an environment to itself.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pip
  - python=3.13
  - pytorch-cpu=2.14.1
  - pip:
      - grpcio==1.86.1
      - ray[rllib]==2.61.0
      - tqdm==4.70.2
      - zstandard==0.26.0
