// The mouse on the timeline, as in Perfetto.
import {statusBadge} from '../details/status';
import {h} from '../ui/dom';
import {type Drag, onDrag} from '../ui/drag';
import {hideTooltip, showTooltip} from '../ui/tooltip';
import type {TimelineView} from './view';

const PIXELS_IN_A_LINE = 16;

function pan({session, width}: TimelineView, press: PointerEvent): Drag['move'] {
  let x = press.clientX;
  return ({clientX}) => {
    session.viewport.pan((x - clientX) / width);
    x = clientX;
  };
}

function sketch(view: TimelineView, press: PointerEvent): Drag['move'] {
  const timeOf = (event: PointerEvent): number =>
    Math.round(view.session.viewport.timeAt(view.shareAt(view.surface.locate(event).x)));
  const anchor = timeOf(press);
  return (event) =>
    view.sketch.set({start_ns: Math.min(anchor, timeOf(event)), end_ns: Math.max(anchor, timeOf(event))});
}

function release(view: TimelineView, event: PointerEvent, hasMoved: boolean): void {
  const range = view.sketch.value;
  const point = view.surface.locate(event);
  const band = view.bandAt(point.y);
  view.sketch.set(null);
  if (range && range.end_ns > range.start_ns) {
    view.session.stretch.set({range, ...range});
  } else if (!hasMoved && band && !band.lane) {
    view.toggle(band.track);
  } else if (!hasMoved) {
    view.session.selectSpan(view.spanAt(point));
  }
}

function hover(view: TimelineView, event: PointerEvent): void {
  const {capture, format, palette} = view.session;
  const point = view.surface.locate(event);
  const id = event.buttons ? null : view.spanAt(point);
  view.canvas.classList.toggle('points', id !== null || view.bandAt(point.y)?.lane === null);
  if (id === null) {
    hideTooltip();
    return;
  }
  const span = capture.timeline.span(id);
  showTooltip(
    event,
    h(
      'div',
      'tooltip-title',
      palette.swatch(span),
      h('bdi', '', span.kind === 'frame' ? `frame ${span.frame}` : span.name),
      span.duration_ns !== null && h('b', '', format.time(span.duration_ns)),
      span.status !== 'timed' && statusBadge(span),
    ),
    span.workload_text && h('div', 'muted', span.workload_text),
  );
}

export function followPointer(view: TimelineView): void {
  const {canvas, session} = view;
  onDrag(canvas, (press) => ({
    move: (press.shiftKey || press.button === 1 || press.pointerType === 'touch' ? pan : sketch)(view, press),
    end: (event, hasMoved) => release(view, event, hasMoved),
  }));
  canvas.addEventListener('dblclick', () => session.selection.value?.span && session.focus());
  canvas.addEventListener('pointermove', (event) => hover(view, event));
  canvas.addEventListener('pointerleave', hideTooltip);
  session.viewport.window.watch(hideTooltip);
  canvas.addEventListener(
    'wheel',
    (event) => {
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_IN_A_LINE;
      const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
      if (event.ctrlKey || event.metaKey) {
        // A pinch comes in small steps and a wheel in large ones. The logarithm suits both.
        session.viewport.zoom(
          Math.exp(-Math.sign(dy) * Math.log1p(Math.abs(dy)) * 0.05),
          view.shareAt(view.surface.locate(event).x),
        );
      } else if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) {
        session.viewport.pan((dx || dy) / view.width);
      } else {
        return;
      }
      event.preventDefault();
    },
    {passive: false},
  );
}
