# The ThreadX port. Users build it with their own kernel; here it meets a stand-in header.

THREADX_STAND_IN := -isystem tests/stand-ins/threadx
TIDY_SOURCES += target/os/threadx/threadx.c
$(BUILD)/tidy/target/os/threadx/%: TIDY_FLAGS = $(CORE_CPPFLAGS) $(THREADX_STAND_IN) \
    --target=thumbv7m-none-eabi -ffreestanding
