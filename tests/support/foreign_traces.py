"""Builds traces in other tools' formats, from their descriptions, with known contents."""
import random
import struct
from typing import Iterable, List, Optional, Sequence, Tuple

QNX_STATES = {"DEAD": 0, "RUNNING": 1, "READY": 2, "SEND": 4, "RECEIVE": 5, "REPLY": 6,
              "NANOSLEEP": 12, "MUTEX": 13, "CREATE": 24, "DESTROY": 25}


class QnxTrace:
    """The same kernel events as a .kev file and as traceprinter's text. A cycle is 1 us."""

    def __init__(self, release: str = "7.1.0", big_endian: bool = False, cpus: int = 1) -> None:
        self.order = ">" if big_endian else "<"
        self.long_stamps = release.startswith("8")
        self.header = {"FILE_NAME": "/tmp/t.kev", "VER_MAJOR": "1", "VER_MINOR": "01",
                       "BIG_ENDIAN" if big_endian else "LITTLE_ENDIAN": "TRUE",
                       "CYCLES_PER_SEC": "1000000", "CPU_NUM": str(cpus),
                       "SYS_RELEASE": release, "SYSPAGE_LEN": "13"}
        self.slots: List[bytes] = []
        self.lines: List[str] = []

    def add(self, time: int, cpu: int, event_class: int, code: int, payload: bytes,
            text: str) -> None:
        pieces = [payload[at:at + 8].ljust(8, b"\0") for at in range(0, len(payload), 8)]
        parts = [0] if len(pieces) == 1 else [1] + [2] * (len(pieces) - 2) + [3]
        for part, piece in zip(parts, pieces):
            header = part << 30 | cpu << 24 | event_class << 10 | code
            self.slots.append(self.pack("II", header, time % 2**32) + piece)
        stamp = time if self.long_stamps else time % 2**32
        self.lines.append(f"t:0x{stamp:08x} CPU:{cpu:02} {text}")

    def pack(self, layout: str, *values: int) -> bytes:
        return struct.pack(self.order + layout, *values)

    def time(self, time: int, cpu: int = 0) -> None:
        high, low = divmod(time, 2**32)
        self.add(time, cpu, 1, 1, self.pack("II", high, low),
                 f"CONTROL :TIME msb:0x{high:08x} lsb(offset):0x{low:08x}")

    def buffer(self, time: int, sequence: int, cpu: int = 0) -> None:
        self.add(time, cpu, 1, 2, self.pack("II", sequence, 700),
                 f"CONTROL: BUFFER sequence = {sequence}, num_events = 700")

    def state(self, time: int, name: str, pid: int, tid: int, cpu: int = 0,
              priority: Optional[int] = None) -> None:
        payload = self.pack("II", pid, tid)
        text = f"THREAD  :TH{name:12} pid:{pid} tid:{tid}"
        if priority is not None:
            payload += self.pack("II", priority, 2)
            text += f" priority:{priority} policy:2"
        self.add(time, cpu, 4, QNX_STATES[name], payload, text)

    def process_name(self, time: int, pid: int, name: str) -> None:
        self.add(time, 0, 4, 192, self.pack("II", 1, pid) + name.encode() + b"\0",
                 f"PROCESS :PROCCREATE_NAME\n      ppid:1\n       pid:{pid}\nname:{name}")

    def thread_name(self, time: int, pid: int, tid: int, name: str) -> None:
        self.add(time, 0, 4, 320, self.pack("II", pid, tid) + name.encode() + b"\0",
                 f"PROCESS :PROCTHREAD_NAME\n   pid:{pid}\n   tid:{tid}\n  name:{name}")

    def library(self, time: int, pid: int, base: int, size: int, name: str) -> None:
        self.add(time, 0, 5, 0x15, self.pack("IQQ", pid, base, size) + name.encode() + b"\0",
                 f"SYSTEM  :MAPNAME\n pid:{pid}\n addr:{base:#x}\n len:{size:#x}\n name:{name}")

    def interrupt(self, enter: int, leave: int, number: int) -> None:
        label = f"0x{number:08x} ({number})"
        self.add(enter, 0, 3, 1, self.pack("II", number, 0), f"INT_ENTR:{label}  IP:0x00001000")
        self.add(enter, 0, 3, 3, self.pack("IIII", 1, number, 0, 0),
                 f"INT_HANDLER_ENTR:{label}  PID:1 IP:0x00000000 AREA:0x00000000")
        self.add(leave, 0, 3, 4, self.pack("II", number, 0),
                 f"INT_HANDLER_EXIT:{label} SIGEVENT:NONE")
        self.add(leave, 0, 3, 2, self.pack("II", number, 0), f"INT_EXIT:{label} inkernel:0x0")

    def message(self, time: int, received: bool, rcvid: int, pid: int) -> None:
        self.add(time, 0, 7, 2 * received, self.pack("II", rcvid, pid),
                 f"COMM    :{'REC' if received else 'SND'}_MESSAGE rcvid:0x{rcvid:08x} pid:{pid}")

    def reply(self, time: int, pid: int, tid: int) -> None:
        self.add(time, 0, 7, 10, self.pack("II", tid, pid),
                 f"COMM    :REPLY_MESSAGE tid:{tid} pid:{pid}")

    def log(self, time: int, code: int, text: str) -> None:
        self.add(time, 0, 6, code, text.encode() + b"\0", f'USREVENT:EVENT:{code} STR:"{text}"')

    def words(self, time: int, code: int, first: int, second: int) -> None:
        self.add(time, 0, 6, code, self.pack("II", first, second),
                 f"USREVENT:EVENT:{code}, d0:0x{first:08x} d1:0x{second:08x}")

    def call(self, enter: int, leave: int, function: int) -> None:
        wide = function >= 2**32
        for time, code, name in (enter, 0x0a, "ENTER"), (leave, 0x0b, "EXIT"):
            self.add(time, 0, 5, code + 0x200 * wide,
                     self.pack("QQ" if wide else "II", function, 0),
                     f"SYSTEM  :FUNC_{name} thisfn:0x{function:08x} call_site:0x00000000")

    def kev(self) -> bytes:
        pairs = "".join(f"TRACE_{key}::{value}" for key, value in self.header.items())
        header = f"TRACE_HEADER_BEGIN::{pairs}TRACE_HEADER_END::".encode()
        return header + b"\xff" * int(self.header["SYSPAGE_LEN"]) + b"".join(self.slots)

    def text(self) -> bytes:
        pairs = [f"{'TRACE_' + key:>22}:: {value}" for key, value in self.header.items()]
        return lines(["TRACEPRINTER version 1.02", " -- HEADER FILE INFORMATION -- ", *pairs,
                      " -- KERNEL EVENTS -- ", *self.lines])


def lines(texts: Iterable[str]) -> bytes:
    return "".join(text + "\n" for text in texts).encode()


def qnx_example(release: str = "7.1.0", big_endian: bool = False) -> QnxTrace:
    """In 1000 us across a wrap: client 180, an interrupt 20, the server 300, idle 500."""
    trace = QnxTrace(release, big_endian)
    start = 5 * 2**32 - 150
    trace.buffer(start, 33)
    trace.time(start)
    trace.state(start, "RUNNING", 20, 1, priority=10)
    trace.process_name(start, 20, "usr/bin/client")
    trace.process_name(start, 30, "./server")
    trace.thread_name(start, 30, 2, "worker one")
    trace.thread_name(start, 1, 1, "idle_cpu_0")
    trace.state(start, "CREATE", 20, 1)
    trace.state(start, "CREATE", 30, 2)
    trace.state(start, "RECEIVE", 30, 2)
    trace.log(start + 10, 7, "frame begins")
    trace.words(start + 20, 8, 1, 2)
    trace.interrupt(start + 50, start + 70, 27)
    trace.time(start + 150)
    trace.message(start + 200, False, 0x4f, 30)
    trace.state(start + 200, "REPLY", 20, 1)
    trace.state(start + 200, "RUNNING", 30, 2, priority=21)
    trace.message(start + 210, True, 0x4f, 30)
    trace.reply(start + 490, 20, 1)
    trace.state(start + 490, "READY", 20, 1)
    trace.state(start + 500, "NANOSLEEP", 30, 2)
    trace.state(start + 500, "RUNNING", 1, 1)
    trace.state(start + 1000, "RUNNING", 20, 1)
    return trace


def ptrace(*events: str) -> bytes:
    """A tick is 1 us."""
    return lines(["QPT 1.3 text", "init f4240 0 18446744073709 1 1 1 0 0 0", "dump 0", "then 0",
                  *events])


def ptrace_example(outer: int = 0x10000, inner: int = 0x10040, library: int = 0x100) -> bytes:
    """outer lasts 256 us, of which 32 + 16 are in inner and 8 in libsum.so."""
    return ptrace("loading libsum.so 70000000 65536 0",
                  f"enter {outer:x} 7000f000 1 0 0",
                  f"enex {inner:x} {outer + 9:x} 1 10 +20 0",
                  f"enter {inner:x} {outer + 9:x} 1 40 1",
                  f"exit {outer + 9:x} {outer + 9:x} 1 50 0",
                  f"enex {0x70000000 + library:x} {outer + 9:x} 1 61 +8 0",
                  f"exit {outer + 12:x} 7000f000 1 100 0")


def ftrace_switch(us: int, previous: Tuple[str, int], state: str, following: Tuple[str, int],
                  cpu: int = 0) -> str:
    return ftrace_line(us, previous, cpu=cpu, event=(
        f"sched_switch: prev_comm={previous[0]} prev_pid={previous[1]} prev_prio=120 "
        f"prev_state={state} ==> next_comm={following[0]} next_pid={following[1]} next_prio=120"))


def ftrace_line(us: int, task: Tuple[str, int], event: str, cpu: int = 0) -> str:
    return f"{task[0]:>16}-{task[1]:<5} ({task[1]:5}) [{cpu:03}] d..3  100.{us:06}: {event}"


def ftrace_crowd(threads: int) -> bytes:
    """Each of w0, w1, ... is woken in turn, and runs for 7 us. Up to 100,000 of them."""
    idle, texts = ("swapper/0", 0), []
    for index in range(threads):
        task, us = (f"w{index}", 100 + index), 10 * index
        texts += [ftrace_line(us, idle, f"sched_wakeup: comm={task[0]} pid={task[1]} prio=120"),
                  ftrace_switch(us + 1, idle, "R", task), ftrace_switch(us + 8, task, "S", idle)]
    return lines(texts)


def ftrace_example() -> bytes:
    """In 1000 us: 'a b:[1]-c' 270, eth0 20, NET_RX 10, worker 200, idle 500."""
    idle, odd, worker = ("swapper/0", 0), ("a b:[1]-c", 7), ("worker", 8)
    return lines(["# tracer: nop", "#",
                  ftrace_switch(0, idle, "R", odd),
                  ftrace_line(10, odd, "tracing_mark_write: frame begins"),
                  ftrace_line(100, odd, "irq_handler_entry: irq=29 name=eth0"),
                  ftrace_line(110, odd, "sched_wakeup: comm=worker pid=8 prio=120 target_cpu=000"),
                  ftrace_line(120, odd, "irq_handler_exit: irq=29 ret=handled"),
                  ftrace_line(120, odd, "softirq_entry: vec=3 [action=NET_RX]"),
                  ftrace_line(130, odd, "softirq_exit: vec=3 [action=NET_RX]"),
                  ftrace_switch(300, odd, "S", worker),
                  ftrace_switch(500, worker, "D", idle),
                  ftrace_line(1000, idle, "cpu_idle: state=1 cpu_id=0")])


TRACE_CMD_EXAMPLE = """version = 6
CPU 1 is empty
cpus=2
  <idle>-0  [000]  5.000000000: sched_switch:  swapper/0:0 [120] R ==> kworker/0:1:25 [49]
  kworker/0:1-25 [000] 5.000000100: print:        tracing_mark_write: go
  kworker/0:1-25 [000] 5.000000200: sched_wakeup: my app:9 [120] success=1 CPU:000
  kworker/0:1-25 [000] 5.000001500: sched_switch: kworker/0:1:25 [49] I ==> my app:9 [120]
  my app-9 [000] 5.000004000: sched_switch: my app:9 [120] Z ==> swapper/0:0 [120]
"""


def nuttx_line(us: int, task: Tuple[str, int, int], event: str) -> str:
    """A task is its name, id and priority."""
    return f"{task[0]:>8}-{task[1]:<3} [0] {7 + us // 10**6:3}.{us % 10**6:06}000: {event}"


def nuttx_switch(us: int, previous: Tuple[str, int, int], state: str,
                 following: Tuple[str, int, int]) -> str:
    return nuttx_line(us, following, (
        "sched_switch: prev_comm={} prev_pid={} prev_prio={} prev_state={} ==> "
        "next_comm={} next_pid={} next_prio={}").format(*previous, state, *following))


def nuttx_example() -> bytes:
    """In 4000 us: logger 2000, app 1480, a handler 20, worker 500, of which 300 in `parse`."""
    idle, worker = ("Idle Task", 0, 0), ("worker", 1, 224)
    app, logger = ("app", 3, 100), ("logger", 4, 50)
    return lines([
        "nsh> trace dump", "# tracer: nop", "#",
        nuttx_switch(0, ("logger", 4, 255), "R", logger),
        nuttx_line(900, app, "sched_wakeup_new: comm=app pid=3 target_cpu=0"),
        nuttx_switch(1000, logger, "R", app),
        nuttx_line(2000, app, "irq_handler_entry: irq=15 name=tick+0x0/0x20"),
        nuttx_line(2010, worker, "sched_waking: comm=worker pid=1 target_cpu=0"),
        nuttx_line(2020, worker, "irq_handler_exit: irq=15 ret=handled"),
        nuttx_switch(2020, app, "R", worker),
        nuttx_line(2100, worker, "tracing_mark_write: B|1|parse"),
        nuttx_line(2200, worker, "sys_write(arg0: 0x1, arg1: 0x2000)"),
        nuttx_line(2400, worker, "tracing_mark_write: E|1|parse+0x1c/0x40"),
        nuttx_switch(2520, worker, "S", app), nuttx_switch(3000, app, "X", logger),
        nuttx_switch(4000, logger, "S", idle)])


def leb(*numbers: int) -> bytes:
    out = bytearray()
    for number in numbers:
        while number >= 0x80:
            out.append(number & 0x7f | 0x80)
            number >>= 7
        out.append(number)
    return bytes(out)


def counted(text: str) -> bytes:
    return bytes([len(text)]) + text.encode()


Packet = Tuple[int, int, bytes]  # time, id, payload


def systemview_opening(time: int = 0, hz: int = 1000000) -> List[Packet]:
    """RAM is at 0x20000000, and ids are shifted by 2."""
    return [(time, 10, b""), (time, 24, leb(hz, 64000000, 0x20000000, 2))]


def systemview_packets(packets: Iterable[Packet]) -> List[bytes]:
    out, before = [], -12345
    for time, packet, payload in packets:
        out.append(bytes(10 * (packet == 10)) + leb(packet) + leb(len(payload)) * (packet >= 24)
                   + payload + leb(time - before))
        before = time
    return out


def systemview_stream(packets: Iterable[Packet], hz: int = 1000000) -> bytes:
    return b"".join(systemview_packets([*systemview_opening(hz=hz), *packets]))


def systemview_post_mortem(ticks: int, time_packet: Optional[int] = 13) -> List[Packet]:
    """Two periodic tasks, with a start after every 257 packets as in SEGGER's post-mortem mode."""
    rng, control, logger = random.Random(ticks), leb(0x140), leb(0x2a8)
    events: List[Packet] = []
    for tick in range(ticks):
        steps = [(2, leb(15)), (3, b"")]
        if tick % 2 == 0:
            steps = [(2, leb(15)), (6, control), (18, b""), (4, control), (90, leb(7, tick, 0)),
                     *[(6, logger)] * (tick % 6 == 0), (7, control + leb(4)),
                     *[(4, logger), (7, logger + leb(4))] * (tick % 6 == 0), (17, b"")]
        time = 10000 * tick
        for packet, payload in steps:
            time += rng.randint(20, 900)
            events.append((time, packet, payload))
    packets: List[Packet] = []
    for first in range(0, len(events), 257):
        time = events[first - 1][0] if first else 0
        packets += [*systemview_opening(time), (time, 14, counted("O=FreeRTOS,I#15=SysTick"))]
        if time_packet:
            packets.append((time, time_packet, leb(time) if time_packet == 12
                            else leb(time // 1000 * 1000, 0)))
        packets += [(time, 9, control + leb(3) + counted("control")),
                    (time, 9, logger + leb(1) + counted("logger")), *events[first:first + 257]]
    return packets


def ring_of(stream: bytes, size: int) -> bytes:
    """What a buffer of this size holds once the whole stream has gone through it."""
    last, offset = stream[-size:], len(stream) % size
    return last[size - offset:] + last[:size - offset]


def ram_with_ring(stream: bytes, size: int) -> bytes:
    """RAM from 0x20000000, with RTT's control block, its terminal's buffer and that ring."""
    block = struct.pack("<16s2I12I", b"SEGGER RTT", 2, 0, 0, 0x20000100, 512, 5, 0, 0,
                        0, 0x20000354, size, len(stream) % size, 0, 0)
    noise = random.Random(size).randbytes(0x354)
    return noise[:0x40] + block + noise[0x40 + len(block):] + ring_of(stream, size) + noise


def svdat(*streams: bytes) -> bytes:
    offsets = [f"; Offset Core{core} {len(b''.join(streams[:core]))}"
               for core in range(len(streams)) if len(streams) > 1]
    header = lines([";", "; Version     SEGGER SystemViewer V3.60", *offsets, ";"])
    return header + b"".join(streams)


# In 1000 us: control 270, SysTick 20, an inner interrupt 10, logger 200, idle 500.
SYSTEMVIEW_EXAMPLE = [
    (0, 14, counted("N=App,O=FreeRTOS,I#15=SysTick")),
    (0, 9, leb(0x40, 3) + counted("control")), (0, 9, leb(0x80, 1) + counted("logger")),
    (0, 4, leb(0x40)), (10, 26, counted("speed %d of %u%%") + leb(0, 2, 2**32 - 5, 9)),
    (20, 31, leb(1, 4) + counted("filter")), (20, 15, leb(4)), (30, 600, b"\1\2\3"),
    (100, 2, leb(15)), (105, 2, leb(40)), (115, 3, b""), (120, 6, leb(0x80)), (130, 18, b""),
    (300, 7, leb(0x40, 0)), (300, 4, leb(0x80)), (500, 7, leb(0x80, 0)), (500, 17, b""),
    (1000, 11, b"")]


def systemview_example() -> bytes:
    return systemview_stream(SYSTEMVIEW_EXAMPLE)


def tracex(records: Sequence[Sequence[int]], big_endian: bool = False, down: bool = False,
           oldest: int = 0, spare: int = 0, mask: int = 0xffff, period: int = 2**16) -> bytes:
    """From (time, context, id, info...), with a timer that wraps at once."""
    order, base = ">" if big_endian else "<", 0x20000000
    registry = b"".join(struct.pack(order + "BBHIII32s", 0, kind, 0, pointer, 0, 0, name)
                        for kind, pointer, name in
                        [(1, 0x100, b"control"), (1, 0x200, b"logger"), (5, 0x300, b"bus")])
    ring = [struct.pack(order + "8I", context, 0x80050005, event,
                        (0xab000000 & ~mask) + (50 - time if down else time - 50) % period,
                        *(*info, 0, 0, 0, 0)[:4])
            for time, context, event, *info in records] + [bytes(32)] * spare
    start = base + 48 + len(registry)
    header = struct.pack(order + "4IHH4I12x", 0x54585442, mask, base, base + 48, 0, 32, start,
                         start, start + 32 * len(ring), start + 32 * oldest)
    return header + registry + b"".join(ring[len(ring) - oldest:] + ring[:len(ring) - oldest])


def tracex_example(big_endian: bool = False, down: bool = False, oldest: int = 0,
                   spare: int = 0) -> bytes:
    """In 1000 ticks: control 280, an interrupt 20, logger 200, idle 500."""
    control, logger, bus, handler = 0x100, 0x200, 0x300, 0xffffffff
    return tracex([
        (0, control, 4096, 1, 2), (100, handler, 3, 0, 15), (120, handler, 4, 0, 15),
        (190, control, 52, bus, 0xffffffff, logger, 1), (200, control, 2, control, 13, 0, logger),
        (390, logger, 57, bus, logger, 1), (400, logger, 1, control, 13, 0, control),
        (500, control, 2, control, 4, 0, 0), (1000, handler, 3, 0, 15),
    ], big_endian, down, oldest, spare)


def intel_hex(data: bytes, address: int = 0x2000fff0) -> bytes:
    def record(kind: int, offset: int, payload: bytes) -> str:
        body = struct.pack(">BHB", len(payload), offset, kind) + payload
        return ":" + (body + bytes([-sum(body) % 256])).hex().upper()

    records = []
    for at in range(0, len(data), 16):
        upper, offset = divmod(address + at, 2**16)
        if at == 0 or offset == 0:
            records.append(record(4, 0, struct.pack(">H", upper)))
        records.append(record(0, offset, data[at:at + 16]))
    return lines([*records, record(1, 0, b"")])
