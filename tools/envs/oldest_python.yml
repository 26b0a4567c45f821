# The oldest Python that the package is tested on.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pip
  - python=3.10
