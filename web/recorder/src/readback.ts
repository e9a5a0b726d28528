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

interface Flight {
  readonly handle: Pointer;
  readonly parts: Pairs[];
  seenMs: number;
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

const pairsInSet = 2048;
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
/** An encoder has the witness of its first pair. */
const witnessOf = (pairs: Pairs): number => pairs[0] ?? 0;

export class Readback {
  /** Why passes get no more timestamps, or `timed`. */
  failure: number = Timing.timed;

  private readonly writes: TimestampWrites[] = [];
  private readonly pairStates: Uint8Array;
  private witnesses: GPUBuffer | undefined;
  /** What witnesses hold until they are cleared. */
  private readonly uncleared: Uint32Array<ArrayBuffer>;
  private witnessesUsed = 1;
  private pairsUsed = 0;
  private transfer: Transfer | undefined;
  private submitted: Flight[] = [];
  private confirmed: Flight[] = [];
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
    return this.submitted.length + this.confirmed.length > 0;
  }

  /** The core hands out a new pair only when it has no free one, so this follows the most that were in flight. */
  get isCrowded(): boolean {
    return this.pairsUsed > this.maxPairs / 16;
  }

  writesOf(pair: number): TimestampWrites {
    this.pairsUsed = Math.max(this.pairsUsed, pair + 1);
    const writes = (this.writes[Math.floor(pair / pairsInSet)] ??= this.createSet());
    writes.beginningOfPassWriteIndex = 2 * (pair % pairsInSet);
    writes.endOfPassWriteIndex = writes.beginningOfPassWriteIndex + 1;
    return writes;
  }

  addWitness(encoder: GPUCommandEncoder, pairs: Pairs): void {
    this.witnessesUsed = Math.max(this.witnessesUsed, witnessOf(pairs) + 1);
    encoder.clearBuffer((this.witnesses ??= this.createWitnesses()), witnessOf(pairs) * witnessBytes, witnessBytes);
  }

  /** No part is empty. They run or are refused together. */
  addFlight(handle: Pointer, parts: Pairs[]): void {
    this.submitted.push({handle, parts, seenMs: 0});
  }

  /** One round trip, and only one at a time. Lands what it can. */
  async read(): Promise<void> {
    const {submitted, confirmed} = this;
    this.submitted = [];
    this.confirmed = [];
    const runs = this.planRuns(confirmed);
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
      [...confirmed, ...submitted].forEach((flight) => c.land(flight.handle, reason, nowMs));
      return;
    }
    for (const {first, count, offset} of runs) {
      this.core.view(c.ticks() + first * pairBytes).set(new Uint8Array(bytes, offset, count * pairBytes));
    }
    confirmed.forEach((flight) => c.land(flight.handle, Timing.timed, flight.seenMs));
    const witnesses = new Uint32Array(bytes, tickBytes, witnessCount);
    for (const flight of submitted) {
      flight.seenMs = nowMs;
      if (flight.parts.every((pairs) => witnesses[witnessOf(pairs)] === 0)) {
        this.confirmed.push(flight);
      } else {
        c.land(flight.handle, Timing.notRun, nowMs);
      }
    }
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

  /** A resolve costs far more than its size, so a run goes on over other pairs, if they have ever been written. */
  private planRuns(flights: Flight[]): Run[] {
    const states = this.pairStates;
    let end = 0;
    for (const {parts} of flights) {
      for (const pairs of parts) {
        for (const pair of pairs) {
          states[pair] = wanted;
          end = Math.max(end, pair + 1);
        }
      }
    }
    const runs: Run[] = [];
    let open: Run | undefined;
    for (let pair = 0; pair < end; pair++) {
      if (!states[pair] || pair % pairsInSet === 0) {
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

  private createSet(): TimestampWrites {
    const count = 2 * Math.min(pairsInSet, this.maxPairs);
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
