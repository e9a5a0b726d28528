// The report's analysis of every open capture. It lives in the worker, and its public methods are the worker's requests.
import {refArguments} from './module';
import type {Module, Pointer} from './module';
import {loadBytes, runSteps} from './reading';
import type {Diff, Range, RowRef, Source, Summary, Table, TableQuery, WholeLine} from './types';

const DEFAULT_ROW_LIMIT = 1000;

export interface Overview {
  summary: Summary;
  /** For each queue of the capture, its place in `report.devices`. */
  queue_devices: number[];
  /** For each stream, the one whose frames it goes by. */
  lead_streams: number[];
}

export interface Progress {
  signal: AbortSignal;
  report(fraction: number): void;
}

interface Studied {
  name: string;
  bytes: Pointer;
  whole: Pointer;
  /** The latest one that was asked for. */
  range?: {key: string; study: Pointer};
}

export class Studies {
  private readonly captures = new Map<number, Studied>();

  constructor(private readonly module: Module) {}

  async open(progress: Progress, id: number, source: Source): Promise<Overview> {
    const {module} = this;
    const bytes = await loadBytes(module, source.data, progress.signal);
    try {
      const whole = await this.finish(progress, module.exports.study_create(bytes, source.data.size));
      this.captures.set(id, {name: source.name, bytes, whole});
      return module.value(module.exports.overview(whole));
    } catch (error) {
      module.exports.study_destroy(this.captures.get(id)?.whole ?? 0);
      module.exports.release(bytes);
      this.captures.delete(id);
      throw error;
    }
  }

  async table(progress: Progress, id: number, query: TableQuery): Promise<Table> {
    const {module} = this;
    const study = await this.studyOf(progress, this.find(id), query.range);
    const limit = query.limit ?? DEFAULT_ROW_LIMIT;
    return module.withString(query.sort ?? 'share', (sort) =>
      module.withString(query.filter?.trim() ?? '', (filter) =>
        module.value(module.exports.table(study, query.flat ?? false, sort, query.reversed ?? false, filter, limit))));
  }

  async line(progress: Progress, id: number, row: RowRef, range?: Range): Promise<WholeLine | null> {
    const study = await this.studyOf(progress, this.find(id), range);
    return this.module.value(this.module.exports.line(study, ...refArguments(row)));
  }

  diff(_: Progress, beforeId: number, afterId: number): Diff {
    const {module} = this;
    const before = this.find(beforeId);
    const after = this.find(afterId);
    return module.withString(before.name, (beforeName) =>
      module.withString(after.name, (afterName) =>
        module.value(module.exports.comparison(before.whole, beforeName, after.whole, afterName))));
  }

  close(_: Progress, id: number): void {
    const capture = this.captures.get(id);
    if (capture) {
      this.module.exports.study_destroy(capture.range?.study ?? 0);
      this.module.exports.study_destroy(capture.whole);
      this.module.exports.release(capture.bytes);
      this.captures.delete(id);
    }
  }

  private find(id: number): Studied {
    const capture = this.captures.get(id);
    if (!capture) {
      throw new Error('the capture was closed');
    }
    return capture;
  }

  /** Reads a new study to its end, or destroys it. */
  private async finish(progress: Progress, created: Pointer): Promise<Pointer> {
    const {exports} = this.module;
    const study = this.module.need(created);
    try {
      const report = (): void => progress.report(exports.study_progress(study));
      await runSteps(this.module, (events) => exports.study_step(study, events), report, progress.signal);
      return study;
    } catch (error) {
      exports.study_destroy(study);
      throw error;
    }
  }

  private async studyOf(progress: Progress, capture: Studied, range: Range | undefined): Promise<Pointer> {
    if (!range) {
      return capture.whole;
    }
    const {exports} = this.module;
    const key = JSON.stringify(range);
    if (capture.range?.key !== key) {
      const study = await this.finish(progress, 'first_frame' in range
        ? exports.study_create_for_frames(capture.whole, range.first_frame, range.last_frame)
        : exports.study_create_for_times(capture.whole, range.start_ns, range.end_ns));
      exports.study_destroy(capture.range?.study ?? 0);
      capture.range = {key, study};
    }
    return capture.range.study;
  }
}
