# Everything that building and testing the C++ needs. Bazel itself downloads nothing.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - bazel=7.7.1
  - buildifier=8.5.1
  - clang-tools=22.1.0
  - clangxx=22.1.0
  - cli11=2.7.2
  - compiler-rt=22.1.0
  - gmock=1.17.0
  - grpcurl=1.9.3
  - gtest=1.17.0
  - indicators=2.3
  - libabseil=20260107.1
  - libegl-devel=1.7.0
  - libgl-devel=1.7.0
  - libgrpc=1.78.1
  - libhwy=1.4.0
  - libprotobuf=6.33.5
  - libstdcxx-devel_linux-64=16.2.0
  - lld=22.1.0
  - mesa-llvmpipe=26.2.3
  - patchelf=0.19.2
  - pkg-config=0.29.2
  - sysroot_linux-64=2.28
  - zlib=1.3.2
