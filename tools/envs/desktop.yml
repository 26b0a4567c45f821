# A screen, a keyboard and a browser, for the slow tests.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - alsa-lib
  - firefox=157
  - geckodriver=0.37.1
  - gtk3=3
  - nss
  - xdotool=4.20260303.1
  - xorg-xvfb-server=21.1.24
