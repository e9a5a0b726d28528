// What the user has chosen in one capture. The panels watch it, and know nothing of each other.
import type {Capture, Format, Line, Matches, Range, RowRef, Span, SpanFilter, SpanId} from './engine/types';
import {Viewport} from './timeline/viewport';
import {Cell} from './ui/cell';
import {Palette} from './ui/palette';

export type Selection = {span: Span; line?: undefined} | {span?: undefined; line: Line};

/** The range of the table, and where it lies on the timeline. */
export interface Stretch {
  range: Range;
  start_ns: number;
  end_ns: number;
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

  constructor(readonly capture: Capture, readonly format: Format) {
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
    this.visit(this.capture.timeline.nextMatch(span ? {span: span.id} : {time_ns: direction > 0 ? start_ns : end_ns}, direction));
  }

  selectLine(line: Line): void {
    this.selection.set({line});
    this.lightUp(line.name, {row: line.ref});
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
    const target = this.selection.value?.span ?? this.stretch.value;
    if (target) {
      this.viewport.frame(target.start_ns, target.end_ns);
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
