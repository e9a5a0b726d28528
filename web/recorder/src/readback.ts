// Owns the query sets, and brings their timestamps to the core.
//
// Nothing is added to the program's submits. Instead each of its encoders ends by clearing a word, its witness, in a
// buffer of ours. One round trip reads the witnesses of all submits since the last, which tells those that ran from
// those that WebGPU refused. The next resolves the former. So a round trip is not paid for each submit, and no query is
// resolved before it is written: that stalls wgpu, and gives zeros on Metal.
import {type Core, type Pointer, Timing} from './core.js';

export type TimestampWrites = Required<GPUComputePassTimestampWrites>;

/** An encoder's slots. A pair is two side by side, and pairs are numbered through all query sets. */
export type Pairs = readonly number[];

/** Submits, as lists of numbers: objects would live just long enough for the collector to copy them twice. */
class Flights {
  readonly handles: Pointer[] = [];
  /** Those of each flight in turn. */
  readonly pairs: number[] = [];
  /** For each flight, where its pairs end. */
  readonly ends: number[] = [];
  seenMs = 0;

  /** It has the pairs that were added since the last. */
  add(handle: Pointer): void {
    this.handles.push(handle);
    this.ends.push(this.pairs.length);
  }
}

/** Pairs that are resolved at once. */
interface Run {
  readonly first: number;
  readonly offset: number;
  count: number;
}

interface Transfer {
  readonly size: number;
  readonly resolved: GPUBuffer;
  readonly mapped: GPUBuffer;
}

/**
 * Pairs in a query set. On Vulkan, Dawn walks the whole set for each render pass, so the first sets are small. Metal
 * allows a program only 32 sets, so the rest are large.
 */
const setPairs = {small: 512, large: 2048};
const pairsInSmallSets = 2 * setPairs.large;
const pairBytes = 16;
const witnessBytes = 4;
const resolveAlignment = 256;
/** GPUBufferUsage and GPUMapMode, which Dawn for Node does not make global. */
const usage = {mapRead: 1, copySource: 4, copyDestination: 8, queryResolve: 512};
const mapRead = 1;
/** What is known of a pair. */
const written = 1;
const wanted = 2;

const roundUp = (bytes: number, step: number): number => Math.ceil(bytes / step) * step;
const sizeOfSet = (pair: number): number => (pair < pairsInSmallSets ? setPairs.small : setPairs.large);
const placeInSet = (pair: number): number => pair & (sizeOfSet(pair) - 1);
/** An encoder has the witness of its first pair. */
const witnessOf = (pairs: Pairs): number => pairs[0] ?? 0;

export class Readback {
  /** Why passes get no more timestamps, or `timed`. */
  failure: number = Timing.timed;

  /** For each set, at its first pair over the size of a small one. */
  private readonly writes: TimestampWrites[] = [];
  private readonly pairStates: Uint8Array;
  private witnesses: GPUBuffer | undefined;
  /** What witnesses hold until they are cleared. */
  private readonly uncleared: Uint32Array<ArrayBuffer>;
  private witnessesUsed = 1;
  private pairsUsed = 0;
  private transfer: Transfer | undefined;
  private submitted = new Flights();
  private confirmed = new Flights();
  private isClosed = false;

  constructor(
    private readonly device: GPUDevice,
    private readonly core: Core,
    private readonly maxPairs: number,
    private readonly onError: (message: string) => void,
  ) {
    this.pairStates = new Uint8Array(maxPairs);
    this.uncleared = new Uint32Array(maxPairs).fill(1);
  }

  get hasWork(): boolean {
    return this.submitted.handles.length + this.confirmed.handles.length > 0;
  }

  /** The core hands out a new pair only when it has no free one, so this follows the most that were in flight. */
  get isCrowded(): boolean {
    return this.pairsUsed > this.maxPairs / 16;
  }

  writesOf(pair: number): TimestampWrites {
    this.pairsUsed = Math.max(this.pairsUsed, pair + 1);
    const place = placeInSet(pair);
    const writes = (this.writes[(pair - place) / setPairs.small] ??= this.createSet(sizeOfSet(pair)));
    writes.beginningOfPassWriteIndex = 2 * place;
    writes.endOfPassWriteIndex = writes.beginningOfPassWriteIndex + 1;
    return writes;
  }

  addWitness(encoder: GPUCommandEncoder, pairs: Pairs): void {
    this.witnessesUsed = Math.max(this.witnessesUsed, witnessOf(pairs) + 1);
    encoder.clearBuffer((this.witnesses ??= this.createWitnesses()), witnessOf(pairs) * witnessBytes, witnessBytes);
  }

  /** The parts run or are refused together, so the first witness speaks for all. */
  addFlight(handle: Pointer, parts: readonly {pairs: Pairs}[]): void {
    for (const {pairs} of parts) {
      for (const pair of pairs) {
        this.submitted.pairs.push(pair);
      }
    }
    this.submitted.add(handle);
  }

  /** One round trip, and only one at a time. Lands what it can. */
  async read(): Promise<void> {
    const {submitted, confirmed} = this;
    this.submitted = new Flights();
    this.confirmed = new Flights();
    const runs = this.planRuns(confirmed.pairs);
    const last = runs.at(-1);
    const tickBytes = last ? last.offset + last.count * pairBytes : 0;
    const witnessCount = this.witnessesUsed;
    const size = tickBytes + witnessCount * witnessBytes;
    const mapped = this.submitCopies(runs, tickBytes, witnessCount);
    let bytes: ArrayBuffer | undefined;
    try {
      await mapped.mapAsync(mapRead, 0, size);
      bytes = this.isClosed ? undefined : mapped.getMappedRange(0, size);
    } catch {
      // Nobody else can unmap or destroy the buffer, so the device is lost, or it could not be made.
    }
    if (this.isClosed) {
      return;
    }
    const {c} = this.core;
    const nowMs = performance.now();
    if (!bytes) {
      const reason = this.failure ? Timing.outOfMemory : Timing.deviceLost;
      [...confirmed.handles, ...submitted.handles].forEach((flight) => c.land(flight, reason, nowMs));
      return;
    }
    for (const {first, count, offset} of runs) {
      this.core.view(c.ticks() + first * pairBytes).set(new Uint8Array(bytes, offset, count * pairBytes));
    }
    confirmed.handles.forEach((flight) => c.land(flight, Timing.timed, confirmed.seenMs));
    this.confirm(submitted, new Uint32Array(bytes, tickBytes, witnessCount), nowMs);
    mapped.unmap();
  }

  /** What an unsubmitted encoder may still write to is left to the garbage collector: destroyed, it would spoil it. */
  close(hasUnsubmitted: boolean): void {
    this.isClosed = true;
    this.destroyTransfer();
    if (!hasUnsubmitted) {
      this.writes.forEach(({querySet}) => querySet.destroy());
      this.witnesses?.destroy();
    }
    this.writes.length = 0;
    this.witnesses = undefined;
  }

  /** Keeps those that ran for the next round trip, and lands the others. */
  private confirm({handles, pairs, ends}: Flights, witnesses: Uint32Array, nowMs: number): void {
    const {confirmed} = this;
    confirmed.seenMs = nowMs;
    handles.forEach((flight, index) => {
      const first = index > 0 ? (ends[index - 1] as number) : 0;
      if (witnesses[pairs[first] as number] !== 0) {
        this.core.c.land(flight, Timing.notRun, nowMs);
        return;
      }
      for (let at = first; at < (ends[index] as number); at++) {
        confirmed.pairs.push(pairs[at] as number);
      }
      confirmed.add(flight);
    });
  }

  /** A resolve costs far more than its size, so a run goes on over other pairs, if they have ever been written. */
  private planRuns(pairs: Pairs): Run[] {
    const states = this.pairStates;
    let end = 0;
    for (const pair of pairs) {
      states[pair] = wanted;
      end = Math.max(end, pair + 1);
    }
    const runs: Run[] = [];
    let open: Run | undefined;
    for (let pair = 0; pair < end; pair++) {
      if (!states[pair] || placeInSet(pair) === 0) {
        open = undefined;
      }
      if (states[pair] === wanted) {
        states[pair] = written;
        if (!open) {
          const last = runs.at(-1);
          open = {
            first: pair,
            count: 0,
            offset: last ? roundUp(last.offset + last.count * pairBytes, resolveAlignment) : 0,
          };
          runs.push(open);
        }
        open.count = pair + 1 - open.first;
      }
    }
    return runs;
  }

  /** Returns the buffer that gets the ticks, and after them the witnesses. */
  private submitCopies(runs: Run[], tickBytes: number, witnessCount: number): GPUBuffer {
    const {device} = this;
    const {resolved, mapped} = this.reserveTransfer(tickBytes + witnessCount * witnessBytes);
    const buffers: GPUCommandBuffer[] = [];
    this.guard(() => {
      // In an encoder of its own: a copy in the one that resolves has read zeros on some drivers.
      const copy = device.createCommandEncoder({label: 'gpulap'});
      if (runs.length > 0) {
        const resolve = device.createCommandEncoder({label: 'gpulap'});
        for (const {first, count, offset} of runs) {
          const {querySet, beginningOfPassWriteIndex} = this.writesOf(first);
          resolve.resolveQuerySet(querySet, beginningOfPassWriteIndex, 2 * count, resolved, offset);
        }
        buffers.push(resolve.finish());
        copy.copyBufferToBuffer(resolved, 0, mapped, 0, tickBytes);
      }
      const witnesses = (this.witnesses ??= this.createWitnesses());
      copy.copyBufferToBuffer(witnesses, 0, mapped, tickBytes, witnessCount * witnessBytes);
      device.queue.submit([...buffers, copy.finish()]);
      device.queue.writeBuffer(witnesses, 0, this.uncleared, 0, witnessCount);
    }, ['validation']);
    return mapped;
  }

  private reserveTransfer(neededBytes: number): Transfer {
    if (this.transfer && this.transfer.size >= neededBytes) {
      return this.transfer;
    }
    this.destroyTransfer();
    const size = roundUp(2 * neededBytes, 4096);
    const resolved = this.createBuffer(size, usage.queryResolve | usage.copySource);
    return (this.transfer = {size, resolved, mapped: this.createBuffer(size, usage.mapRead | usage.copyDestination)});
  }

  private destroyTransfer(): void {
    this.transfer?.resolved.destroy();
    this.transfer?.mapped.destroy();
    this.transfer = undefined;
  }

  private createSet(pairs: number): TimestampWrites {
    const count = 2 * Math.min(pairs, this.maxPairs);
    const querySet = this.guard(() => this.device.createQuerySet({label: 'gpulap', type: 'timestamp', count}));
    return {querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 0};
  }

  private createWitnesses(): GPUBuffer {
    const witnesses = this.createBuffer(this.uncleared.byteLength, usage.copySource | usage.copyDestination);
    this.guard(() => this.device.queue.writeBuffer(witnesses, 0, this.uncleared), ['validation']);
    return witnesses;
  }

  private createBuffer(size: number, usage: GPUBufferUsageFlags): GPUBuffer {
    return this.guard(() => this.device.createBuffer({label: 'gpulap', size, usage}));
  }

  /** Keeps our errors from the program. After one, no more passes are given timestamps. */
  private guard<T>(work: () => T, filters: GPUErrorFilter[] = ['validation', 'out-of-memory', 'internal']): T {
    filters.forEach((filter) => this.device.pushErrorScope(filter));
    const result = work();
    filters.forEach(() => {
      this.device.popErrorScope().then(
        (error) => error && this.fail(error),
        () => undefined,
      );
    });
    return result;
  }

  private fail(error: GPUError): void {
    if (!this.failure && !this.isClosed) {
      this.failure = Timing.poolExhausted;
      const message = `WebGPU could not make room for timestamps, so later passes are not timed: ${error.message}`;
      this.core.note('no_query_set', message);
      this.onError(message);
    }
  }
}
