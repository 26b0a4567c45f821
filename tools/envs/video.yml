# What `./xworld replay --video` installs on a machine that has no ffmpeg.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - ffmpeg=9.0.2
