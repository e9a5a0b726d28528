// The timeline's canvas: what is where on it, and when to paint it.
import type {SpanId, Track} from '../engine/types';
import type {Session} from '../session';
import {Cell} from '../ui/cell';
import {h, styled} from '../ui/dom';
import {clamp, firstIndex} from '../ui/numbers';
import {type Brush, Surface} from '../ui/surface';
import {BarPainter} from './bars';
import {ARROW_HEIGHT, type Band, GUTTER, holdsInstants, layOut, RULER_HEIGHT} from './layout';
import {paintTimeline} from './paint';
import type {Window} from './viewport';

const BOTTOM_MARGIN = 8;

export class TimelineView {
  readonly canvas = h('canvas', {
    tabindex: 0,
    role: 'application',
    'aria-label': 'Timeline. Arrow keys move between spans; W and S zoom; A and D pan.',
  });
  readonly element = h('div', 'timeline', h('div', 'timeline-content', this.canvas));
  readonly surface: Surface;
  /** The range that is being dragged out. */
  readonly sketch = new Cell<Window | null>(null);
  private readonly bars: BarPainter;
  private readonly collapsed = new Set<Track>();
  private bands: Band[] = [];

  constructor(readonly session: Session) {
    this.bars = new BarPainter(session.capture.timeline, session.palette);
    this.surface = new Surface(this.canvas, (brush) => this.paint(brush), session.lifetime);
    this.arrange();
    const repaint = (): void => this.surface.invalidate();
    [session.viewport.window, session.selection, session.stretch, session.highlight, this.sketch].forEach((cell) =>
      cell.watch(repaint),
    );
    session.selection.watch((selection) => selection?.span && this.scrollTo(selection.span.lane));
    this.element.addEventListener('scroll', repaint);
    new ResizeObserver(() => styled(this.canvas, {height: `${this.element.clientHeight}px`})).observe(this.element);
  }

  /** The width that shows time. */
  get width(): number {
    return Math.max(1, this.canvas.clientWidth - GUTTER);
  }

  shareAt(x: number): number {
    return clamp((x - GUTTER) / this.width, 0, 1);
  }

  bandAt(y: number): Band | undefined {
    const place = y + this.element.scrollTop;
    const band = this.bands[this.firstBandBelow(place)];
    return y >= RULER_HEIGHT && band && band.top <= place ? band : undefined;
  }

  spanAt({x, y}: {x: number; y: number}): SpanId | null {
    const {viewport, capture} = this.session;
    const lane = this.bandAt(y)?.lane;
    if (!lane || x < GUTTER) {
      return null;
    }
    return capture.timeline.hit(
      lane.id,
      viewport.timeAt(this.shareAt(x)),
      ((holdsInstants(lane) ? 10 : 3) * viewport.length) / this.width,
    );
  }

  toggle(track: Track): void {
    if (!this.collapsed.delete(track)) {
      this.collapsed.add(track);
    }
    this.arrange();
  }

  private firstBandBelow(y: number): number {
    return firstIndex(
      this.bands.length,
      (index) => (this.bands[index]?.top ?? 0) + (this.bands[index]?.height ?? 0) > y,
    );
  }

  private arrange(): void {
    const {timeline, summary} = this.session.capture;
    this.bands = layOut(timeline.tracks, summary.report, this.collapsed);
    const last = this.bands.at(-1);
    styled(this.element, {'--content': `${(last ? last.top + last.height : RULER_HEIGHT) + BOTTOM_MARGIN}px`});
    this.surface.invalidate();
  }

  private scrollTo(lane: number): void {
    const closed = [...this.collapsed].find(({lanes}) => lanes.some(({id}) => id === lane));
    if (closed) {
      this.toggle(closed);
    }
    const band = this.bands.find((candidate) => candidate.lane?.id === lane);
    if (band) {
      const {scrollTop, clientHeight} = this.element;
      this.element.scrollTop = clamp(scrollTop, band.top + band.height - clientHeight, band.top - RULER_HEIGHT);
    }
  }

  private paint(brush: Brush): void {
    const start = performance.now();
    const {capture, viewport, selection, highlight, format} = this.session;
    const {scrollTop} = this.element;
    const window = viewport.window.value;
    const pixelNs = viewport.length / this.width;
    const stretch = this.sketch.value ?? this.session.stretch.value;
    const inSight = this.bands.slice(
      this.firstBandBelow(scrollTop),
      this.firstBandBelow(scrollTop + brush.height + ARROW_HEIGHT) + 1,
    );
    if (brush.width > GUTTER && !this.session.lifetime.aborted) {
      paintTimeline(
        {
          ...brush,
          ...window,
          pixelNs,
          stretch,
          timeline: capture.timeline,
          bands: inSight.map((band) => ({...band, top: band.top - scrollTop})),
          collapsed: this.collapsed,
          xOf: (time_ns) => GUTTER + (time_ns - window.start_ns) / pixelNs,
          isDimmed: highlight.value !== null,
          selected: selection.value?.span,
        },
        this.bars,
        stretch ? format.time(Math.round(stretch.end_ns - stretch.start_ns)) : '',
      );
    }
    // For the benchmark, and for the browser's own profiler.
    performance.measure('timeline-draw', {start, detail: window});
    performance.clearMeasures('timeline-draw');
  }
}
