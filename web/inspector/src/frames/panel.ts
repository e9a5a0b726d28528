// Selecting frames from the chart of one process.
import type {FrameSeries} from '../engine/types';
import type {Session} from '../session';
import {h, setAttributes} from '../ui/dom';
import {onDrag} from '../ui/drag';
import {onKeys} from '../ui/keys';
import {clamp, firstIndex} from '../ui/numbers';
import {Surface} from '../ui/surface';
import {hideTooltip, showTooltip} from '../ui/tooltip';
import {FrameChart, type Picked} from './chart';

function chartOf(session: Session, series: FrameSeries): HTMLElement {
  const chart = new FrameChart(session, series);
  const frameOf = (index: number): number => series.frame[index] ?? 0;
  const canvas = h('canvas', {
    tabindex: 0,
    role: 'slider',
    'aria-label': 'Frame times. Arrow keys select a frame, and with Shift several.',
    'aria-valuemin': frameOf(0),
    'aria-valuemax': frameOf(chart.count - 1),
    'aria-valuenow': frameOf(0),
  });
  let picked: Picked | null = null;
  let anchor = 0;
  let cursor = 0;
  const surface = new Surface(canvas, (brush) => chart.paint(brush, picked), session.lifetime);
  const indexAt = (event: MouseEvent): number => chart.indexAt(surface.locate(event).x, canvas.clientWidth);
  const describe = (index: number): string => `Frame ${frameOf(index)}: ${session.format.time(chart.timeOf(index))}`;

  const reach = (index: number): Picked => {
    cursor = clamp(index, 0, chart.count - 1);
    picked = [Math.min(anchor, cursor), Math.max(anchor, cursor)];
    setAttributes(canvas, {'aria-valuenow': frameOf(cursor), 'aria-valuetext': describe(cursor)});
    surface.invalidate();
    return picked;
  };
  const commit = ([first, last]: Picked): void => {
    const times = {start_ns: series.start_ns[first] ?? 0, end_ns: series.end_ns[last] ?? 0};
    session.selectFrames(series.stream, {first_frame: frameOf(first), last_frame: frameOf(last)}, times);
  };
  const jump = (index: number, isExtended: boolean): void => {
    anchor = isExtended && picked ? anchor : clamp(index, 0, chart.count - 1);
    commit(reach(index));
  };

  onDrag(canvas, (press) => {
    anchor = press.shiftKey && picked ? anchor : indexAt(press);
    return {move: (event) => reach(indexAt(event)), end: (event) => commit(reach(indexAt(event)))};
  });
  onKeys(canvas, {
    ArrowRight: ({shiftKey}) => jump(picked ? cursor + 1 : 0, shiftKey),
    ArrowLeft: ({shiftKey}) => jump(cursor - 1, shiftKey),
    Home: ({shiftKey}) => jump(0, shiftKey),
    End: ({shiftKey}) => jump(Infinity, shiftKey),
  });
  canvas.addEventListener('pointermove', (event) => showTooltip(event, describe(indexAt(event))));
  canvas.addEventListener('pointerleave', hideTooltip);
  session.viewport.window.watch(() => surface.invalidate());
  session.stretch.watch((stretch) => {
    const range = stretch?.range;
    const indexOf = (frame: number): number => firstIndex(chart.count, (index) => frameOf(index) >= frame);
    picked = range && 'first_frame' in range ? [indexOf(range.first_frame), indexOf(range.last_frame + 1) - 1] : null;
    surface.invalidate();
  });
  return canvas;
}

/** Null if no frame has a time. Of several processes, it shows one at a time. */
export function framesPanel(session: Session): HTMLElement | null {
  const all = session.capture.timeline.frames.filter(({frame}) => frame.length);
  if (!all.length) {
    return null;
  }
  const charts = all.map((series) => chartOf(session, series));
  const menu = h(
    'select',
    {'aria-label': 'Process'},
    ...all.map(({stream}) => {
      const {program, process_id} = session.capture.summary.report.streams[stream] ?? {};
      return h('option', '', `${program} (${process_id})`);
    }),
  );
  const show = (): void => charts.forEach((chart, index) => (chart.hidden = index !== menu.selectedIndex));
  menu.addEventListener('change', show);
  show();
  return h('section', {class: 'frames', 'aria-label': 'Frames'}, ...charts, all.length > 1 && menu);
}
