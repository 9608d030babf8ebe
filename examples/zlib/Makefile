# make run: fetch a profile from the running program. Needs an installed rtgprof, zlib and tftp-hpa.
CFLAGS = -O2 -g -pg $(shell pkg-config --cflags rtgprof)
LDLIBS = $(shell pkg-config --libs rtgprof) -l:libz.a

zlib_demo: zlib_demo.c

.PHONY: run
run: zlib_demo
	./fetch-and-report ./zlib_demo
