// Paints frame times as bars. Where frames share a bar, it is as high as the slowest, so that no spike is lost.
import type {FrameSeries} from '../engine/types';
import type {Session} from '../session';
import {GUTTER} from '../timeline/layout';
import {clamp, firstIndex} from '../ui/numbers';
import type {Brush} from '../ui/surface';

const TOP = 8;
const BOTTOM = 7;
const RIGHT = 12;
const WIDEST_BAR = 40;
const NARROWEST_BAR = 2;
/** In medians. Slower frames are cut off, or one stall would flatten the rest. */
const TALLEST = 4;
const SPIKE = 2;

/** Indices in a series, both included. */
export type Picked = [number, number];

export class FrameChart {
  private peaks = new Float64Array();

  constructor(
    private readonly session: Session,
    readonly series: FrameSeries,
  ) {}

  get count(): number {
    return this.series.frame.length;
  }

  timeOf(index: number): number {
    return (this.series.end_ns[index] ?? 0) - (this.series.start_ns[index] ?? 0);
  }

  /** The slowest frame in the bar at `x`. */
  indexAt(x: number, width: number): number {
    const bar = clamp(Math.floor(((x - GUTTER) / this.extent(width)) * this.peaks.length), 0, this.peaks.length - 1);
    return this.peaks[bar] ?? 0;
  }

  paint({context, ink, width, height, scale}: Brush, picked: Picked | null): void {
    const {format, viewport, capture} = this.session;
    const extent = this.extent(width);
    this.findPeaks(clamp(Math.floor(extent / NARROWEST_BAR), 1, this.count));
    const slowest = this.peaks.reduce((most, index) => Math.max(most, this.timeOf(index)), 1);
    const median = capture.summary.report.frame_times.median_ns || slowest;
    const ceiling = Math.min(slowest, median * TALLEST);
    const floor = height - BOTTOM;
    const yOf = (ns: number): number => floor - Math.max(1, Math.min(1, ns / ceiling) * (floor - TOP));
    const xOf = (share: number): number => Math.round((GUTTER + share * extent) * scale) / scale;

    const bars = this.peaks.length;
    const gap = extent / bars >= 4 ? 1 : 0;
    this.peaks.forEach((index, bar) => {
      const isOutside = picked && (this.firstOf(bar + 1) <= picked[0] || this.firstOf(bar) > picked[1]);
      const [x, y] = [xOf(bar / bars), yOf(this.timeOf(index))];
      const size = xOf((bar + 1) / bars) - x - gap;
      context.globalAlpha = isOutside ? 0.2 : picked ? 1 : 0.7;
      context.fillStyle = this.timeOf(index) >= median * SPIKE ? ink.warn : ink.accent;
      context.fillRect(x, y, size, floor - y);
      if (this.timeOf(index) > ceiling) {
        context.fillRect(x, TOP - 5, size, 3);
      }
    });
    context.globalAlpha = 1;
    context.fillStyle = ink.muted;
    for (let x = GUTTER; x < GUTTER + extent && median <= ceiling; x += 6) {
      context.fillRect(x, Math.round(yOf(median)), 3, 1);
    }
    context.fillText('Frame time', 12, floor - 5);
    context.textAlign = 'right';
    context.fillText(format.time(ceiling), GUTTER - 8, TOP + 4);

    const {start_ns, end_ns} = viewport.window.value;
    const left = xOf(firstIndex(this.count, (index) => (this.series.end_ns[index] ?? 0) > start_ns) / this.count);
    const right = xOf(firstIndex(this.count, (index) => (this.series.start_ns[index] ?? 0) > end_ns) / this.count);
    context.fillStyle = ink.grid;
    context.fillRect(GUTTER, floor + 2, extent, 3);
    context.fillStyle = ink.muted;
    context.fillRect(left, floor + 2, Math.max(2, right - left), 3);
  }

  private extent(width: number): number {
    return clamp(width - GUTTER - RIGHT, 1, this.count * WIDEST_BAR);
  }

  private firstOf(bar: number): number {
    return Math.floor((bar * this.count) / this.peaks.length);
  }

  private findPeaks(bars: number): void {
    if (bars !== this.peaks.length) {
      this.peaks = new Float64Array(bars);
      this.peaks = this.peaks.map((_, bar) => {
        let peak = this.firstOf(bar);
        for (let index = peak, end = this.firstOf(bar + 1); index < end; index++) {
          peak = this.timeOf(index) > this.timeOf(peak) ? index : peak;
        }
        return peak;
      });
    }
  }
}
