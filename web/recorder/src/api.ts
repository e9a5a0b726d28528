/** Records the passes of one device. While no session is recording, its methods do nothing. */
export interface Recorder {
  /** A real `GPUDevice`, to be used like any other. */
  readonly device: GPUDevice;
  /** False if the adapter lacks `timestamp-query`. Passes are then counted, as `unsupported`. */
  readonly hasTimestamps: boolean;
  /** The session that is recording, if there is one. */
  readonly session: Session | undefined;

  /** Throws for a bad option, and if a session is recording already. */
  start(options?: SessionOptions): Session;
  /** Ends a frame. Work belongs to the frame in which it is submitted. */
  frame(): void;
  /** Leaves a named instant on the host, which a window can count. */
  mark(name: string): void;
  /** Groups the passes that begin during `work`, on any encoder. If that returns a promise, until it settles. */
  scope<T>(name: string, work: () => T, amounts?: Amounts): T;
  /** The same, up to `end()`, which must come at the latest in the frame after this one. */
  beginScope(name: string, amounts?: Amounts): Scope;
}

export interface Scope {
  /** May be called again, and after the session's end. */
  end(): void;
}

/** What a scope gets done, to be reported as rates. */
export interface Amounts {
  bytes?: number;
  items?: number;
  flops?: number;
}

export interface Session {
  /** The capture, once the session has ended and its work is done. It never rejects. */
  readonly bytes: Promise<Uint8Array<ArrayBuffer>>;
  /** False after a stop, the frame limit, the last window or the loss of the device. */
  readonly isRecording: boolean;
  /** The step in which timestamps were seen to move, or null until that is known. */
  readonly resolutionNs: number | null;

  /** Takes no more work, and returns `bytes`. Await it before you destroy the device. */
  stop(): Promise<Uint8Array<ArrayBuffer>>;
  /** Closes the window until `resume`, after which its conditions count afresh. */
  pause(): void;
  resume(): void;
  /** Adds what the ring holds, if there is one, and returns the capture so far. */
  save(): Uint8Array<ArrayBuffer>;
  /** The oldest finished frame of a `live` session that has not been polled. */
  poll(): Frame | undefined;
}

export interface SessionOptions {
  /** Ends the session after so many frames. */
  frameLimit?: number;
  /** Ends a frame with each animation frame in which work was submitted, in place of `frame()`. */
  animationFrames?: boolean;
  /** The name of a pass, debug group, debug marker or mark whose end is a frame's, in place of `frame()`. */
  frameMark?: string;
  window?: WindowOptions;
  /** Keeps finished frames for `poll`. */
  live?: boolean;
  /** With false, `bytes` is empty, so a `live` session can run for ever in the same memory. */
  keepsCapture?: boolean;
  /** The program's name in the report. */
  program?: string;
  /** Timestamps in flight, two to a pass: 65,536 by default, and at most 131,072. Past it, `pool_exhausted`. */
  maxSlots?: number;
  /** How long the end waits for work in flight: 10,000 by default. Past it, `unfinished`. */
  drainMs?: number;
  /** Is told of misuse and failures. Without it, the first few go to `console.warn`. */
  onError?: (error: Error) => void;
}

/** What part of the run to record. These are the options of `gpulap record`, and take the same text. */
export interface WindowOptions {
  skipFrames?: number;
  /** A time with its unit, such as `'500ms'`. */
  delay?: string;
  /** `'MARK'` or `'MARK:N'` */
  after?: string;
  frames?: number;
  duration?: string;
  until?: string;
  /** In dispatches. */
  limit?: number;
  /** `'GLOB'` or `'GLOB:N'`: only the passes that dispatch such a pipeline. */
  kernel?: string;
  repeat?: number | 'forever';
  paused?: boolean;
  /** Keeps only the latest stretch, such as `'10s'`, until it is saved. */
  ring?: string;
  ringBytes?: number | string;
  /** Saves the ring, as in `'frame>20ms'`. */
  trigger?: string;
  /** The share of time that timing may add, such as `'1%'`. */
  budget?: string;
}

/** The spans of one finished frame. Unknown is null, never zero. */
export interface Frame {
  /** From 1. */
  frame: number;
  roots: FrameNode[];
  /** The union of the GPU's spans. */
  gpuBusyNs: number | null;
  requested: number;
  timed: number;
  /** Spans for which the tree had no room. The capture has them. */
  omitted: number;
  /** Spans since the previous frame that could only be counted. */
  lost: number;
  /** Frames just before this one that were dropped, because nobody polled them. */
  skippedFrames: number;
  /** The tree as a table for a console or a `<pre>`'s `textContent`. */
  text: string;
}

export interface FrameNode {
  name: string;
  kind: 'scope' | 'compute_pass' | 'render_pass';
  /** `'timed'`, or why it is not, such as `'pool_exhausted'`. */
  timing: string;
  /** As in the report. Trust no time of an `'implausible'` node. */
  flags: string[];
  /** On the clock of `performance.now()`. */
  startNs: number | null;
  durationNs: number | null;
  selfNs: number | null;
  workgroupSize: [number, number, number] | null;
  workload: Workload;
  children: FrameNode[];
}

/** With the report's names. */
export type Workload = Record<
  | 'dispatches'
  | 'draws'
  | 'copies'
  | `grid_${'x' | 'y' | 'z'}`
  | 'workgroups'
  | 'vertices'
  | 'instances'
  | keyof Amounts,
  number | null
>;
