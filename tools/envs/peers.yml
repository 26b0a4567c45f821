# The other environments that tools/benchmark measures. EnvPool's Procgen needs Qt 5.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pip
  - python=3.12
  - qt-main=5.15
  - pip:
      - envpool==1.2.5
