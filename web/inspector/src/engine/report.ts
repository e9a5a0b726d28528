// The documents of `gpulap report --json` and `gpulap diff --json`, which docs/report.md and docs/compare.md define.
// Times are nanoseconds, and null is unknown. Strings are the program's own: show them only as text.

export type Kind =
    | 'submit' | 'scope' | 'render_pass' | 'compute_pass' | 'group' | 'dispatch' | 'draw' | 'copy' | 'tag' | 'cpu';
export type View = 'library' | 'module';
export type Triple = [number, number, number];
export type Interval = [number, number];

export interface Counts {
    requested: number;
    timed: number;
    excluded: number;
    untimed: Record<string, number>;
}

export interface Times {
    count: number;
    total_ns: number | null;
    mean_ns: number | null;
    median_ns: number | null;
    p95_ns: number | null;
    min_ns: number | null;
    max_ns: number | null;
}

export interface Load {
    busy_ns: number | null;
    idle_ns: number | null;
    busy_per_frame_ns: number | null;
    busy_per_frame_interval_ns: Interval | null;
    estimated_busy_ns: number | null;
    estimated_busy_interval_ns: Interval | null;
    approximate: boolean;
}

export interface Queue extends Load {
    name: string;
    stream: number;
    api: string;
    view: View;
    seen_twice: boolean;
    period_ns: number | null;
    valid_bits: number;
    resolution_ns: number | null;
    clock: 'none' | 'calibrated' | 'estimated' | 'unknown';
    wrong_clock_rate: number | null;
    spans: Counts;
    stamps: number;
    stamps_cost_ns: number | null;
}

export interface Device extends Load {
    name: string;
    driver: string;
    api: string;
    api_version: string;
    uuid: string | null;
    software: boolean;
    host: boolean;
    compute_units: number | null;
    subgroup_size: number | null;
    queues: Queue[];
}

export interface Stream {
    program: string;
    producer: string;
    version: string;
    process_id: number;
    detail: string;
    ended: boolean;
    requested: number;
    frames: number;
    names_dropped: number;
}

export interface Finding {
    id: string;
    kind: 'trust' | 'speed' | 'hint' | 'note';
    key: string | null;
    stake_ns: number | null;
    message: string;
}

export interface Launch {
    count: number;
    queued_to_flushed_ns: number | null;
    flushed_to_start_ns: number | null;
}

export interface Workload {
    dispatches: number | null;
    draws: number | null;
    copies: number | null;
    workgroups: number | null;
    vertices: number | null;
    instances: number | null;
    bytes: number | null;
    items: number | null;
    flops: number | null;
    grid: Triple | null;
    varies: boolean;
}

export interface Member {
    key: string | null;
    name: string;
    full_name: string;
    code_hash: string | null;
    path: string[];
    kind: Kind;
    count: number;
    workgroup_size: Triple | null;
}

export interface Row extends Times {
    key: string;
    name: string;
    full_name: string;
    path: string[];
    parent_key: string | null;
    kind: Kind;
    api: string;
    device: number | null;
    view: View;
    named: boolean;
    code_hash: string | null;
    specialization_hash: string | null;
    file: string | null;
    line: number | null;
    timed: number;
    excluded: number;
    untimed: Record<string, number>;
    estimated: boolean;
    estimated_total_ns: number | null;
    estimated_total_interval_ns: Interval | null;
    self_ns: number | null;
    busy_ns: number | null;
    share: number | null;
    share_interval: Interval | null;
    mean_error_ns: number | null;
    slow_first_call: { first_ns: number; later_mean_ns: number } | null;
    per_frame_ns: number | null;
    per_frame_interval_ns: Interval | null;
    calls_per_frame: number | null;
    workgroup_size: Triple | null;
    registers: number | null;
    shared_bytes: number | null;
    workload: Workload;
    rates: Record<'bytes_per_s' | 'items_per_s' | 'flops_per_s', number | null>;
    launch: Launch | null;
    members: Member[];
    shares_group_key: string | null;
    flags: string[];
}

/** Everything but the rows. */
export interface Report {
    complete: boolean;
    truncated: boolean;
    damaged_chunks: number;
    frames: number;
    frame_range: { first: number; last: number | null } | null;
    frame_times: Times & { slowest_frame: number | null };
    recorded: {
        windows: number;
        ring: { stretches: number; overwritten: number } | null;
        frames: { first: number; last: number }[];
        frames_run: number;
    };
    gpu_busy_ns: number | null;
    estimated_gpu_busy_ns: number | null;
    estimated_gpu_busy_interval_ns: Interval | null;
    spans: Counts & { losses_unknown: boolean };
    spans_by_view: Record<View, Counts>;
    launch: Launch | null;
    tag_steps: (Times & { from: string; to: string; device: number; out_of_order: number })[];
    marks: { name: string; view: View; count: number }[];
    timestamps: {
        count: number;
        cost_ns: number | null;
        share: number | null;
        measured_slowdown: { ratio: number; interval: Interval | null; detailed: number; coarse: number } | null;
    };
    streams: Stream[];
    devices: Device[];
    findings: Finding[];
}

export interface Remark {
    id: string;
    message: string;
}

export interface Change {
    verdict: string;
    gate: string | null;
    old_ns: number | null;
    new_ns: number | null;
    ratio: number | null;
    ratio_low: number | null;
    ratio_high: number | null;
    spread_is_assumed: boolean;
    runs_needed: number | null;
    depends_on_device: boolean;
}

export interface RowChange extends Change {
    name: string;
    path: string;
    old_path: string | null;
    kind: Kind;
    view: View;
    matched_by: 'key' | 'name' | 'position' | null;
    statistic: 'median' | 'mean';
    share: number | null;
    below_floor: boolean;
    old_calls: number | null;
    new_calls: number | null;
    changes: Remark[];
}

export interface Side {
    device: string;
    driver: string;
    runs: number;
    clock_mhz: number | null;
    memory_mhz: number | null;
    throttled_runs: number;
}

export interface DiffReport {
    failed: boolean;
    gate: string | null;
    firm: boolean;
    interleaved: boolean;
    lost_data: boolean;
    threshold: number;
    floor: number;
    confidence: number;
    tests: number;
    warnings: Remark[];
    devices: { old: Side | null; new: Side | null; total: Change & { per_frame: boolean }; rows: RowChange[] }[];
}
