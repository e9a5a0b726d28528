// What the page may ask of the engine. Keys with underscores come straight from the C code in src/inspect.
// Times on the timeline are nanoseconds from the capture's start. Strings are the program's own: show them as text.
import type { DiffReport, Kind, Member, Report, Row, Triple, View, Workload } from './report';

export interface Engine {
    readonly format: Format;
    /** Rejects with a CaptureError. A truncated or damaged capture opens, and its summary says what it lacks. */
    open(source: Source, options?: OpenOptions): Promise<Capture>;
    /** As `gpulap diff OLD NEW`. */
    diff(before: Capture, after: Capture): Promise<Diff>;
}

export interface Source {
    name: string;
    data: Blob;
}

export interface OpenOptions {
    /** From 0 to 1. The page gets to paint between calls. */
    onProgress?: (fraction: number) => void;
    signal?: AbortSignal;
}

export type CaptureFault = 'not_a_capture' | 'newer_format' | 'too_large' | 'unreadable';

/** Its message is a sentence for the user, which names the file. */
export class CaptureError extends Error {
    constructor(readonly fault: CaptureFault, message: string) {
        super(message);
    }
}

/** Numbers as a report writes them. Null gives "-". */
export interface Format {
    time(ns: number | null): string;
    share(ratio: number | null): string;
    bytes(bytes: number | null): string;
    count(count: number | null): string;
}

export interface Capture {
    readonly name: string;
    /** Of the whole capture. */
    readonly summary: Summary;
    readonly timeline: Timeline;
    /** A new range reads the capture again, in a worker. The same range with another sort or filter is quick. */
    table(query: TableQuery, signal?: AbortSignal): Promise<Table>;
    /** The line of one row, whatever the table folds. */
    line(row: RowRef, range?: Range): Promise<WholeLine | null>;
    close(): void;
}

export interface Summary {
    report: Report;
    /** The first line of `gpulap report`. */
    title: string;
    /** Its lines under the table: "GPU", "Frames", "Spans" and so on. An empty label continues the one before. */
    facts: { label: string; text: string }[];
    /** For each of `report.findings`, the spans that it is about, or null. */
    finding_spans: (SpanFilter | null)[];
}

/** Frames are as `--frames`. A time range takes the spans that lie wholly in it, and has no figures for a frame. */
export type Range = { first_frame: number; last_frame: number } | { start_ns: number; end_ns: number };
export type Column = 'frame_ms' | 'frame_calls' | 'share' | 'total' | 'self' | 'count' | 'mean' | 'median' | 'p95';
/** Without frames, the two figures for a frame sort as the total and the count. */
export type Sort = Column | 'name' | 'order';

export interface TableQuery {
    range?: Range;
    flat?: boolean;
    /** Orders siblings: numbers largest first. */
    sort?: Sort;
    /** Rows without the figure stay last. */
    reversed?: boolean;
    /** As `--filter`. */
    filter?: string;
    /** The rows to keep in each section; those that rank lower are folded. 1,000 by default, and 0 is no limit. */
    limit?: number;
}

export interface Table {
    /** Of the range. */
    summary: Summary;
    /** Depth first, and section by section. A section is one view of one device. */
    lines: Line[];
}

/** Names a row in any table, and the spans behind it. */
export interface RowRef {
    key: string;
    /** In `report.devices`. */
    device: number | null;
    view: View;
    flat: boolean;
}

export type BriefRow = Pick<Row, 'name' | 'full_name' | 'path' | 'kind' | 'api' | 'share'>;
export type WholeLine = Line & { row: Row };

export interface Line {
    /** Null for a line that stands for `folded` smaller rows. */
    row: BriefRow | null;
    /** For a folded line, that of one of its rows, which tells the section. */
    ref: RowRef;
    /** Of the row that has its spans in the flat table. */
    flat_key: string | null;
    /** Whether some of its time is missing or doubtful. */
    is_in_doubt: boolean;
    depth: number;
    folded: number;
    /** With " #3fa2c1" where other code has the same name. */
    name: string;
    /** The report's own cells, with their "~", ">" and "-". */
    cells: Record<Column, string>;
    /** In the report's words. Each may be empty. */
    workload: string;
    caveats: string;
    members: string;
}

export interface Diff {
    report: DiffReport;
    /** The command's own cells: for each of `report.devices`, its total and then each of its rows. */
    lines: { name: string; old: string; new: string; ratio: string; interval: string; verdict: string }[][];
    /** As `--markdown`. */
    markdown: string;
}

/** Every call returns at once, without the worker. */
export interface Timeline {
    /** The extent of all that is drawn. */
    readonly start_ns: number;
    readonly end_ns: number;
    /** In the order to show them. */
    readonly tracks: Track[];
    /** What `Slices.site` counts in. */
    readonly sites: { name: string; kind: Kind | 'frame' | 'mark' }[];
    /** One series for each process that has frames. */
    readonly frames: FrameSeries[];

    /**
     * What to draw of a lane, from left to right. Neighbours narrower than `pixelNs` are merged, so the cost depends on
     * the pixels and not on the spans. The result is overwritten by the next call on the timeline.
     */
    slices(lane: number, startNs: number, endNs: number, pixelNs: number): Slices;
    /** The span, mark or frame at that time, else the nearest within `slackNs`. */
    hit(lane: number, timeNs: number, slackNs: number): SpanId | null;
    span(id: SpanId): Span;
    /** The one before or after in its lane, or the nearest in the lane above or below. */
    neighbour(id: SpanId, direction: 'left' | 'right' | 'up' | 'down'): SpanId | null;

    /** Chooses the spans that have `SliceFlag.Matches` and that `nextMatch` visits. Null chooses none. */
    match(filter: SpanFilter | null): Matches;
    /** By start time, going round at the ends. */
    nextMatch(from: { span: SpanId } | { time_ns: number }, direction: 1 | -1): SpanId | null;
    /** The durations of a row's spans that count in its figures. */
    histogram(row: RowRef, bins: number): Histogram;
}

export type SpanId = number;

export interface Track {
    /** `process` has a stream's frames and marks, and its work that was never submitted. */
    type: 'process' | 'cpu' | 'gpu';
    /** Of the thread or queue, or the program's. */
    name: string;
    /** In `report.streams` and `report.devices`. */
    stream: number;
    device: number | null;
    view: View;
    /** From top to bottom. */
    lanes: Lane[];
}

export interface Lane {
    /** Counts over all tracks. */
    id: number;
    /** The last four hold instants. Untimed and excluded spans stand where they were submitted. */
    role: 'frames' | 'batches' | 'work' | 'marks' | 'tags' | 'excluded' | 'untimed';
    /** Of nesting, from 0. */
    depth: number;
    /** Above 0, the lane holds spans that overlap those of the lane above it. */
    overlap: number;
    /** Whether to draw arrows from `Slices.submit_ns` to the starts. */
    has_arrows: boolean;
    count: number;
}

/** A merged slice has the flags of all that is in it. */
export const SliceFlag = {
    /** Counted, but below the resolution, off the host clock, outside its parent or under a debugger. */
    Doubtful: 1,
    /** Timed, but implausible, and in no figure. */
    Excluded: 2,
    Untimed: 4,
    Matches: 8,
} as const;

/** Columns, of which the first `length` entries count. */
export interface Slices {
    length: number;
    start_ns: Float64Array;
    end_ns: Float64Array;
    /** The next three are those of the longest span in a merged slice. */
    submit_ns: Float64Array;
    span: Uint32Array;
    site: Uint32Array;
    /** Above 1, the slice is merged. */
    count: Uint32Array;
    flags: Uint32Array;
    /** The part of the slice that its spans cover, from 0 to 1. */
    fill: Float32Array;
}

/** Entry N is one frame, from the end of the one before to its own. A frame without a known start is left out. */
export interface FrameSeries {
    stream: number;
    frame: Float64Array;
    start_ns: Float64Array;
    end_ns: Float64Array;
}

export interface Span {
    id: SpanId;
    lane: number;
    name: string;
    full_name: string;
    kind: Kind | 'frame' | 'mark';
    /** Ends with the name. */
    path: string[];
    parent: SpanId | null;
    /** Null for a frame or a mark. */
    row: RowRef | null;
    /** Of its row in the flat table. */
    flat_key: string | null;
    frame: number;
    /** Where it is drawn. */
    start_ns: number;
    end_ns: number;
    /** Null if it is untimed, or an instant. */
    duration_ns: number | null;
    submit_ns: number;
    status: 'timed' | 'doubtful' | 'excluded' | 'untimed';
    /** Its untimed reason, or each of its flags, with what that means. */
    remarks: { id: string; message: string }[];
    /** As the device gave them. They are decimal strings, because they pass 2^53. */
    ticks: { begin: string; end: string; period_ns: number | null; valid_bits: number } | null;
    api: string;
    code_hash: string | null;
    specialization_hash: string | null;
    workgroup_size: Triple | null;
    registers: number | null;
    shared_bytes: number | null;
    file: string | null;
    line: number | null;
    workload: Workload | null;
    /** The same in the report's words. */
    workload_text: string;
    members: Member[];
}

/** A span must fit all that is given. */
export interface SpanFilter {
    row?: RowRef;
    /** As `--filter`, on names, full names and members. Marks match too. */
    text?: string;
    /** These three come with a finding, and are as in gpulap_suspects. */
    queue?: number;
    reasons?: number;
    flags?: number;
    frame?: number;
}

export interface Matches {
    count: number;
    first: SpanId | null;
    longest: SpanId | null;
}

export interface Histogram {
    /** One more than the counts, or both are empty. They are evenly spaced, on a log scale if `logarithmic`. */
    edges_ns: number[];
    counts: number[];
    logarithmic: boolean;
}
