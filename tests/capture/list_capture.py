#!/usr/bin/env python3
"""Lists all that is in the captures given as arguments. It follows docs/format.md, and takes nothing from the C reader.

It does not check the ranges of fields, since only a faulty writer could get those past a checksum.
"""
import ctypes
import struct
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Iterator, Optional

HEADER = b"\x89GPULAP\n\x01\0\0\0"
MARKER = b"\xf7\x9c"
WORD = 1 << 64
TAG_KIND = 8
UNFINISHED = 11
DAMAGED = 17

xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
xxh3.argtypes = [ctypes.c_char_p, ctypes.c_size_t]
xxh3.restype = ctypes.c_uint64


def signed(value: int) -> int:
    return (value + WORD // 2) % WORD - WORD // 2


def unzigzag(value: int) -> int:
    return -(value + 1) // 2 if value & 1 else value // 2


def rounded(value: float) -> int:
    return max(-1 << 61, min(int(value - 0.5 if value < 0 else value + 0.5), 1 << 61))


class Fields:
    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data = data
        self.at = at

    def take(self, count: int) -> bytes:
        self.at += count
        return self.data[self.at - count:self.at].ljust(count, b"\0")

    def fixed(self, count: int) -> int:
        return int.from_bytes(self.take(count), "little")

    def f64(self) -> float:
        return float(struct.unpack("<d", self.take(8))[0])

    def uint(self) -> int:
        byte = self.fixed(1)
        return byte if byte < 128 else byte - 128 + (self.uint() << 7)

    def sint(self) -> int:
        return unzigzag(self.uint())

    def string(self) -> str:
        return self.take(self.uint()).decode("latin-1")


@dataclass
class Clock:
    number: int = 0
    zero_bits: int = 0
    source: int = 0
    ticks: int = 0
    host_time: int = 0
    elapsed_ticks: int = 0
    segment: Optional[int] = None


@dataclass(eq=False)
class Queue:
    stream_id: int = 0
    device: str = ""
    name: str = "-"
    period: float = 0
    valid_bits: int = 0
    tick_rate: int = 0
    state: str = ""
    clock: Clock = field(default_factory=Clock)


@dataclass
class Path:
    text: str
    kind: int


class SpanShape:
    def __init__(self, fields: Fields, stream: "Stream") -> None:
        self.path = stream.paths[fields.uint()]
        queue = fields.uint()
        self.queue = stream.queues[queue - 1] if queue else Queue()
        self.anchor, self.timing, self.flags, self.link, self.parent_link = (fields.uint() for _ in range(5))
        self.rest = f" unknown={fields.uint():x}"
        present = fields.uint()
        self.rest += "".join(f" {bit}:{fields.uint()}" for bit in range(64) if present >> bit & 1)
        self.rest += f" path={self.path.text}"
        for _ in range(fields.uint()):
            path = stream.paths[fields.uint()]
            self.rest += f" member={fields.uint()}x{path.text}"
        self.has_queue_ticks = fields.uint()


class Run:
    def __init__(self, fields: Fields, stream: "Stream") -> None:
        self.stream = stream
        head = fields.uint()
        self.count = head >> 1
        self.unit = 1 if head & 1 else 1000
        self.frame = stream.base_frames + fields.sint()
        self.time = stream.base_time + fields.sint() * self.unit
        self.unread = int.from_bytes(fields.data[fields.at:], "little")
        self.shape_id = 0
        self.columns: dict[tuple[int, str], tuple[int, int]] = {}
        self.last: dict[Queue, tuple[int, int]] = {}
        self.first_child: dict[int, int] = {}

    def bits(self, count: int) -> int:
        self.unread, value = divmod(self.unread, 1 << count)
        return value

    def number(self, width: int) -> int:
        zeros = next(count for count in range(8) if self.bits(1))
        extra = (1 << zeros) + self.bits(zeros) - 1
        return (1 << width + extra - 1) + self.bits(width + extra - 1) if extra else self.bits(width)

    def column(self, name: str) -> int:
        last, width = self.columns.get((self.shape_id, name), (0, 0))
        number = self.number(width)
        last = (last + unzigzag(number)) % WORD
        self.columns[self.shape_id, name] = last, max(number.bit_length(), (width + number.bit_length()) >> 1)
        return last

    def ticks(self, shape: SpanShape) -> tuple[int, int, int]:
        """The begin, the end and the queued base."""
        if not shape.anchor:
            begin = self.column("begin")
            return begin, (begin + self.column("end")) % WORD, begin
        queue, clock = shape.queue, shape.queue.clock
        fresh = queue not in self.last
        if fresh and (clock.segment != self.stream.base_sequence or self.number(0) + 1 != clock.number):
            raise KeyError("clock")
        scaled = signed((self.time - clock.host_time) * queue.tick_rate)
        queued_base = (clock.ticks + (scaled >> 24 if scaled >= 0 else -(-scaled >> 24))) % WORD
        last_time, last_end = self.last.get(queue, (0, 0))
        encloses = shape.anchor == 2 and not fresh and shape.link % 64 in self.first_child
        if encloses:
            predicted = self.first_child[shape.link % 64]
        elif not fresh and (last_time == self.time or signed(queued_base - last_end) < 0):
            predicted = last_end
        else:
            predicted = queued_base
        z = clock.zero_bits
        begin = ((predicted >> z) + self.column("begin") << z) % WORD
        end = (((last_end if encloses else begin) >> z) + self.column("end") << z) % WORD
        self.last[queue] = self.time, end
        self.first_child.setdefault(shape.parent_link % 64, begin)
        if shape.anchor == 2:
            self.first_child.pop(shape.link % 64, None)
        return begin, end, queued_base

    def span(self, shape: SpanShape) -> str:
        begin, end, queued_base = self.ticks(shape)
        times = ""
        if shape.has_queue_ticks:
            queued = (queued_base + self.column("queued")) % WORD
            flushed = ((begin if self.column("late") else queued) + self.column("flushed")) % WORD
            times = f" queued={queued} flushed={flushed}"
        queue, submit = shape.queue, self.time
        if not shape.timing:
            is_tag = shape.path.kind == TAG_KIND
            mask = (1 << queue.valid_bits) - 1
            duration = 0 if is_tag else (end - begin) & mask
            delta = (begin - queue.clock.ticks) & mask
            delta -= mask + 1 if delta > mask >> 1 else 0
            start_ns = signed(queue.clock.host_time + rounded(delta * queue.period))
            duration_ns = rounded(duration * queue.period)
            submit = start_ns if is_tag else submit
            times += f" elapsed={signed(queue.clock.elapsed_ticks + delta)}+{duration}"
            times += f" ns={start_ns}+{duration_ns}={signed(start_ns + duration_ns)}"
        return (f"span stream={self.stream.id} queue={queue.name} timing={shape.timing} flags={shape.flags:x} "
                f"link={shape.link} parent={shape.parent_link} frame={self.frame} submit={submit} "
                f"ticks={begin}..{end}{times}{shape.rest}")

    def print_events(self) -> None:
        stream = self.stream
        successors: dict[int, int] = {}
        expected = 0
        for index in range(self.count):
            previous_id, self.shape_id = self.shape_id, expected + unzigzag(self.number(0))
            if index:
                successors[previous_id] = self.shape_id
            shape = stream.shapes[self.shape_id]
            expected = successors.get(self.shape_id, self.shape_id + 1)
            self.frame = (self.frame + self.column("frame")) % WORD
            self.time = signed(self.time + self.column("time") * self.unit)
            if isinstance(shape, SpanShape):
                print(self.span(shape))
                stream.decoded += 1
            elif shape:
                print(f"mark stream={stream.id} frame={self.frame} ns={self.time} site={shape}")
            stream.reached = max(stream.reached, self.time)


class Stream:
    def __init__(self, stream_id: int, fields: Fields) -> None:
        self.id = stream_id
        self.title = "|".join(fields.string() for _ in range(3)) + f" process={fields.uint()} detail={fields.uint()}"
        self.start = self.reached = fields.sint()
        self.is_ring = fields.uint() != 0
        self.overwritten = 0
        self.key = self.opened_ms = self.next_sequence = 0
        self.base_sequence = self.base_time = self.base_written = self.base_frames = 0
        self.written = self.decoded = self.frames = self.requested = self.names_dropped = 0
        self.ended = False
        self.missing: dict[int, int] = {}
        self.devices: dict[int, str] = {}
        self.queues: dict[int, Queue] = {}
        self.sites: dict[int, Path] = {}
        self.paths: dict[int, Path] = {}
        self.shapes: dict[int, "SpanShape | str | None"] = {}

    def read_definition(self, tag: int, f: Fields, all_queues: list[Queue]) -> None:
        id = f.uint()
        if tag == 5:
            names, uuid = [f.string() for _ in range(4)], f.take(16).hex()
            self.devices.setdefault(id, "|".join(names + [str(f.uint()) for _ in range(5)] + [uuid]))
        elif tag == 6 and id not in self.queues:
            self.queues[id] = Queue(self.id, self.devices[f.uint()], f.string(), f.f64(), f.uint(), f.uint())
            all_queues.append(self.queues[id])
        elif tag == 7:
            self.queues[id].state = f"resolution={f.uint()} stamps={f.uint()} cost={f.f64():g} rate={f.f64():g}"
        elif tag == 8:
            self.queues[id].clock = Clock(f.uint(), f.uint(), f.uint(), f.uint(), self.base_time + f.sint(), f.sint(),
                                          self.base_sequence)
        elif tag == 9:
            name, api, kind = f.string(), f.string(), f.uint()
            text = f"{name}|{api}|{kind}|{f.uint()}|{f.uint():x}|{f.uint():x}|{f.uint()}x{f.uint()}x{f.uint()}"
            text += f"|{f.string()}:{f.uint()}|{f.string()}|{f.uint()}|{f.uint()}"
            self.sites.setdefault(id, Path("{" + text + "}", kind))
        elif tag == 10:
            site, parent = self.sites[f.uint()], f.uint()
            self.paths.setdefault(id, Path((self.paths[parent - 1].text if parent else "") + site.text, site.kind))
        elif tag == 11:
            shape_type = f.uint()
            if shape_type == 1:
                ref = f.uint()
                self.shapes[id] = self.sites[ref - 1].text if ref else "-"
            else:
                self.shapes[id] = None if shape_type else SpanShape(f, self)

    def read_record(self, tag: int, f: Fields, all_queues: list[Queue]) -> None:
        if tag == 2:
            self.written = self.base_written + f.uint()
            self.frames = self.base_frames + f.uint()
            self.requested = self.written + f.sint()
            self.names_dropped = f.uint()
            self.missing = {}
        elif tag == 3:
            timing = f.uint()
            self.missing[timing] = f.uint()
        elif tag == 4:
            self.ended, self.reached = True, f.sint()
        elif 5 <= tag <= 11:
            self.read_definition(tag, f, all_queues)
        elif tag == 12:
            Run(f, self).print_events()
        elif tag == 13:
            print(f"note stream={self.id} {f.string()}: {f.string()}")

    def describe(self) -> str:
        missing = defaultdict(int, self.missing)
        missing[DAMAGED] += self.written - self.overwritten - self.decoded
        if not self.ended:
            missing[UNFINISHED] += self.requested - self.written - sum(self.missing.values())
        return (f"stream {self.id} {self.title} ns={self.start}..{self.reached} ended={self.ended:d} "
                f"requested={self.requested - self.overwritten} frames={self.frames} "
                f"names_dropped={self.names_dropped} missing"
                + "".join(f" {timing}:{count}" for timing, count in sorted(missing.items()) if count > 0))


@dataclass
class Chunk:
    type: int
    key: int
    position: int
    time_ms: int
    body: bytes = b""


def records(body: bytes) -> Iterator[tuple[int, Fields]]:
    fields = Fields(body)
    while fields.at < len(body):
        yield fields.uint(), Fields(fields.take(fields.uint()))


class Capture:
    def __init__(self) -> None:
        self.streams: dict[int, Stream] = {}
        self.queues: list[Queue] = []
        self.skipped = self.absent = self.spoiled = 0
        self.truncated = False

    def chunks(self, data: bytes) -> Iterator[Chunk]:
        at = 0
        junk = cut = False
        while at < len(data):
            fields = Fields(data, at + len(MARKER))
            chunk, end = None, None
            if HEADER.startswith(data[at:at + len(HEADER)]):
                end = at + len(HEADER)
            elif MARKER.startswith(data[at:at + len(MARKER)]):
                checksum = fields.fixed(4)
                chunk = Chunk(fields.fixed(1), fields.fixed(4), fields.uint(), fields.uint())
                length = fields.uint()
                if length <= 262144:
                    chunk.body = fields.take(length)
                    checked = data[at + 6:fields.at]
                    if fields.at > len(data) or xxh3(checked, len(checked)) % (1 << 32) == checksum:
                        end = fields.at
            if end is None or end > len(data):
                cut = cut or end is not None
                junk = junk or not cut
                at += 1
                continue
            self.skipped += junk or cut
            at, junk, cut = end, False, False
            if chunk:
                yield chunk
        self.skipped += junk
        self.truncated = cut

    def stream_of(self, chunk: Chunk) -> Optional[Stream]:
        if chunk.position:
            return next((stream for stream in self.streams.values() if stream.key == chunk.key and not stream.ended
                         and stream.base_sequence + chunk.position >= stream.next_sequence), None)
        _, f = next(records(chunk.body))
        stream_id, base = f.fixed(8), (f.uint(), f.sint(), f.uint(), f.uint())
        stream = self.streams.setdefault(stream_id, Stream(stream_id, f))
        if stream.ended or base[0] < stream.next_sequence:
            return None
        if stream.is_ring and base[0] > stream.next_sequence:
            stream.overwritten += base[2] - stream.written
            stream.next_sequence = base[0]
        stream.base_sequence, stream.base_time, stream.base_written, stream.base_frames = base
        stream.key, stream.opened_ms, stream.shapes = chunk.key, chunk.time_ms, {}
        return stream

    def read_chunk(self, chunk: Chunk) -> None:
        stream = self.stream_of(chunk)
        if not stream:
            self.skipped += 1
            return
        self.absent += stream.base_sequence + chunk.position - stream.next_sequence
        stream.next_sequence = stream.base_sequence + chunk.position + 1
        stream.reached = max(stream.reached, (stream.opened_ms + (chunk.time_ms if chunk.position else 0)) * 1000000)
        spoiled = False
        for tag, fields in records(chunk.body):
            try:
                stream.read_record(tag, fields, self.queues)
            except KeyError:
                spoiled = True
        self.spoiled += spoiled

    def print_all(self, data: bytes) -> None:
        if not data.startswith(HEADER):
            sys.exit("not a capture of version 1")
        for chunk in self.chunks(data):
            if chunk.type == 1:
                self.read_chunk(chunk)
        for stream in self.streams.values():
            print(stream.describe())
        for queue in self.queues:
            print(f"queue {queue.name} stream={queue.stream_id} period={queue.period:g} bits={queue.valid_bits} "
                  f"{queue.state} clock={queue.clock.source} device={queue.device}")
        damaged = max(self.skipped, self.absent) + self.spoiled
        ended = bool(self.streams) and all(stream.ended for stream in self.streams.values())
        complete = ended and not damaged and not self.truncated
        print(f"capture complete={complete:d} truncated={self.truncated:d} damaged={damaged}")


if __name__ == "__main__":
    # Latin-1 in and out passes any bytes through.
    with open(sys.stdout.fileno(), "w", encoding="latin-1", closefd=False) as sys.stdout:
        for argument in sys.argv[1:]:
            with open(argument, "rb") as file:
                Capture().print_all(file.read())
