# Comparisons with GNU gprof.

QUICK_TEST_PACKAGES += gprof
