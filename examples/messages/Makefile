# Needs an installed rtgprof. .vscode/tasks.json runs it beside `rtgprof record --wait`.
CFLAGS = -O2 -g -finstrument-functions $(shell pkg-config --cflags rtgprof)
LDLIBS = $(shell pkg-config --libs rtgprof)

messages: messages.c
