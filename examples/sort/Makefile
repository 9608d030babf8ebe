# make run: profile the sort alone and print the report. Needs an installed rtgprof.
CFLAGS = -O2 -g -finstrument-functions -DQPROFILING $(shell pkg-config --cflags rtgprof)
LDLIBS = $(shell pkg-config --libs rtgprof)

sort: sort.c

.PHONY: run
run: sort
	QPROF_FILE=sort.snapshot QPROF_AUTO_START=0 ./sort
	rtgprof -b sort sort.snapshot
