// The details of what is selected.
import type {Histogram, Line, RowRef, Span, WholeLine} from '../engine/types';
import {isSameRow, type Session} from '../session';
import {button, type Child, fill, h} from '../ui/dom';
import {histogramChart} from './histogram';
import {heading, spanHead, statistics, timingSections, workSections} from './sections';
import {isCounted} from './status';

const BINS = 36;

export class DetailsPanel {
  readonly element = h('div', 'details');
  /** A histogram takes a pass over all spans, and the next span is often of the same row. */
  private latest: {row: RowRef; histogram: Histogram; line: Promise<WholeLine | null>} | undefined;

  constructor(private readonly session: Session) {
    session.selection.watch((selection) => {
      const hadFocus = this.element.contains(document.activeElement);
      const placeholder = h('p', 'placeholder', 'Select a span in the timeline, or a row in the table.');
      fill(
        this.element,
        ...(!selection ? [placeholder] : selection.span ? this.ofSpan(selection.span) : this.ofLine(selection.line)),
      );
      if (hadFocus) {
        this.element.focus();
      }
    });
    this.element.tabIndex = -1;
  }

  private ofSpan(span: Span): Child[] {
    const {session} = this;
    return [
      ...spanHead(session, span),
      span.row && this.distribution(span.row, span.name, isCounted(span) ? span.duration_ns : null),
      ...workSections(span, span.workload_text, session.format),
      ...timingSections(session, span),
    ];
  }

  private ofLine({row, ref, name}: Line): Child[] {
    const {session} = this;
    if (!row) {
      return [];
    }
    const work = h('div', {'aria-busy': true});
    void session.capture
      .line(ref, session.stretch.value?.range)
      .then(
        (whole) => (whole ? workSections(whole.row, whole.workload, session.format) : []),
        (error: Error) => [error.message],
      )
      .then((sections) => (fill(work, ...sections).ariaBusy = 'false'));
    return [heading(session, row, name, null), this.distribution(ref, name, null), work];
  }

  private distribution(row: RowRef, name: string, marked_ns: number | null): HTMLElement {
    const {session} = this;
    const {capture, format} = session;
    if (!this.latest || !isSameRow(this.latest.row, row)) {
      this.latest = {row, histogram: capture.timeline.histogram(row, BINS), line: capture.line(row)};
    }
    const {histogram, line} = this.latest;
    const figures = h('div', 'statistics');
    line.then(
      (found) => fill(figures, found && statistics(found, format)),
      (error: Error) => fill(figures, error.message),
    );
    const longest = button('link', () => session.visit(session.lightUp(name, {row}).longest), 'Go to the longest');
    return h(
      'section',
      '',
      h('h3', '', 'All calls in the capture', longest),
      histogram.counts.length > 0 && histogramChart(histogram, marked_ns, format),
      figures,
    );
  }
}
