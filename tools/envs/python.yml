# Python's side: its tests and linters, the training examples and the benchmark's yardstick.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pip
  - python=3.13
  - pytorch-cpu=2.14.1
  - shellcheck=0.11.0
  - pip:
      - build==1.6.1
      - grpcio==1.86.1
      - grpcio-tools==1.86.0
      - gymnasium==1.4.0
      - hatchling==1.33.0
      - matplotlib==3.11.2
      - moviepy==2.2.1
      - mypy==2.5.0
      - protobuf==7.37.1
      - pytest==9.2.0
      - ruff==0.17.8
      - scipy==1.18.1
      - selenium==4.51.0
      - stable-baselines3==2.9.2
      - tensorboard==2.22.0
      - tqdm==4.70.2
      - types-grpcio==1.85.0.20261028
      - types-protobuf==7.37.0.20261218
      - types-tqdm==4.70.0.20261217
      - zstandard==0.26.0
