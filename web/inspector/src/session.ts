// What the user has chosen in one capture. The panels watch it, and know nothing of each other.
import type {Capture, Format, Line, Matches, Range, RowRef, Span, SpanFilter, SpanId, Track} from './engine/types';
import {workOf} from './timeline/lag';
import {Viewport, type Window} from './timeline/viewport';
import {Cell} from './ui/cell';
import {Palette} from './ui/palette';

export type Selection = {span: Span; line?: undefined} | {span?: undefined; line: Line};

/** The range of the table, and where it lies on the timeline. */
export interface Stretch extends Window {
  range: Range;
  /** For frames: when each queue ran them. */
  work?: Map<Track, Window>;
}

/** The spans that stand out on the timeline. */
export interface Highlight extends Matches {
  label: string;
}

export function isSameRow(a: RowRef, b: RowRef): boolean {
  return a.key === b.key && a.device === b.device && a.view === b.view && a.flat === b.flat;
}

export class Session {
  readonly viewport: Viewport;
  readonly palette: Palette;
  readonly selection = new Cell<Selection | null>(null);
  readonly stretch = new Cell<Stretch | null>(null);
  readonly highlight = new Cell<Highlight | null>(null);
  readonly search = new Cell('');
  private readonly closing = new AbortController();
  readonly lifetime = this.closing.signal;

  constructor(
    readonly capture: Capture,
    readonly format: Format,
  ) {
    const {start_ns, end_ns, sites, frames} = capture.timeline;
    this.palette = new Palette(sites);
    this.viewport = new Viewport(start_ns, end_ns);
    // A long start-up would squeeze the frames into a corner.
    const first = Math.min(...frames.map((series) => series.start_ns[0] ?? end_ns));
    if (first < end_ns && end_ns - first < (end_ns - start_ns) / 2) {
      this.viewport.frame(first, end_ns);
    }
  }

  close(): void {
    this.closing.abort();
    this.capture.close();
  }

  selectSpan(id: SpanId | null): void {
    this.selection.set(id === null ? null : {span: this.capture.timeline.span(id)});
  }

  /** Selects a span, and moves the view to it. It zooms only if the span would be hard to see. */
  visit(id: SpanId | null): void {
    if (id !== null) {
      const span = this.capture.timeline.span(id);
      this.selection.set({span});
      this.viewport.reveal(span.start_ns, span.end_ns);
    }
  }

  visitMatch(direction: 1 | -1): void {
    const span = this.selection.value?.span;
    const {start_ns, end_ns} = this.viewport.window.value;
    this.visit(
      this.capture.timeline.nextMatch(span ? {span: span.id} : {time_ns: direction > 0 ? start_ns : end_ns}, direction),
    );
  }

  /** `times` are the host's, in the process of `stream`. */
  selectFrames(stream: number, range: Range, times: Window): void {
    const {streams} = this.capture.summary.report;
    const work = workOf(
      this.capture.timeline,
      (other) => streams[other]?.process_id === streams[stream]?.process_id,
      times,
    );
    this.stretch.set({range, ...times, work});
    this.showStretch();
  }

  selectLine(line: Line): void {
    this.selection.set({line});
    this.lightUp(line.name, {row: line.ref});
  }

  /** Goes to the row's first span in the range, or without a range to its longest. */
  visitLine(line: Line): void {
    this.selectLine(line);
    const stretch = this.stretch.value;
    const work = [...(stretch?.work ?? [])].find(
      ([{device, view}]) => device === line.ref.device && view === line.ref.view,
    )?.[1];
    const time_ns = (work ?? stretch)?.start_ns;
    this.visit(
      time_ns === undefined ? (this.highlight.value?.longest ?? null) : this.capture.timeline.nextMatch({time_ns}, 1),
    );
  }

  lightUp(label: string, filter: SpanFilter): Matches {
    const matches = this.capture.timeline.match(filter);
    this.highlight.set({label, ...matches});
    return matches;
  }

  searchFor(typed: string): void {
    const text = typed.trim();
    this.search.set(text);
    if (text) {
      this.lightUp(`“${text}”`, {text});
    } else {
      this.capture.timeline.match(null);
      this.highlight.set(null);
    }
  }

  /** Zooms to the selected span, or else to the range. */
  focus(): void {
    const span = this.selection.value?.span;
    if (span) {
      this.viewport.frame(span.start_ns, span.end_ns);
    } else {
      this.showStretch();
    }
  }

  private showStretch(): void {
    const stretch = this.stretch.value;
    if (stretch) {
      this.viewport.frame(
        stretch.start_ns,
        Math.max(stretch.end_ns, ...[...(stretch.work?.values() ?? [])].map(({end_ns}) => end_ns)),
      );
    }
  }

  /** Undoes one choice, the narrowest first. */
  dismiss(): void {
    const selection = this.selection.value;
    this.selection.set(null);
    if (selection?.span) {
      return;
    }
    if (this.highlight.value) {
      this.searchFor(selection ? this.search.value : '');
    } else if (!selection) {
      this.stretch.set(null);
    }
  }
}
