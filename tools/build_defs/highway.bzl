"""The SIMD targets that the project compiles for."""

# The later AVX-512 targets and SSSE3 add nothing that the kernels use, and scalable vectors cannot
# be members of a struct. The portable fallback is kept so that tests can run it.
HIGHWAY_DEFINES = [
    "HWY_COMPILE_ALL_ATTAINABLE",
    "HWY_BROKEN_EMU128=0",
    "HWY_DISABLED_TARGETS='((HWY_AVX3-1)|HWY_SSSE3|HWY_ALL_SVE|HWY_RVV|HWY_NEON_BF16)'",
]
