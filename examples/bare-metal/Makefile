# A firmware's own Makefile, with rtgprof added. Try `make run`, with BOARD=microbit if you like.
RTGPROF ?= ../..
BOARD ?= mps2-an385
OUT ?= build/$(BOARD)
OPTIMIZE ?= -Os -flto

include $(RTGPROF)/examples/boards/boards.mk
CC := $($(BOARD).tools)gcc
CFLAGS := $($(BOARD).flags) $(OPTIMIZE) -g -ffunction-sections -I$(BOARDS_DIR)
SOURCES := main.c $($(BOARD).sources)
OBJECTS := $(patsubst %.c,$(OUT)/%.o,$(notdir $(SOURCES)))
vpath %.c $(dir $(SOURCES))

RTGPROF_OBJECT_DIR := $(OUT)/rtgprof
include $(RTGPROF)/target/rtgprof.mk
CPPFLAGS += $(RTGPROF_CPPFLAGS)

$(OUT)/app.elf: $(OBJECTS) $(RTGPROF_LIBRARY)
	$(CC) $(CFLAGS) $^ $($(BOARD).link) -o $@

# Count the calls in this file. -pg is for compiling only, never for the link, and link-time
# optimisation would drop it without a word.
$(OUT)/main.o: CFLAGS += -pg -fno-lto
# The compiler adds calls to these after link-time optimisation has chosen what to keep.
$(OUT)/string.o: CFLAGS += -fno-lto

$(OUT)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

.PHONY: run
run: $(OUT)/app.elf
	$(BOARDS_DIR)/emulate $(BOARD) $< -icount shift=5,align=on -serial pty
