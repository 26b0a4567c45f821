# The newest Python that the package is tested on.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pip
  - python=3.15
