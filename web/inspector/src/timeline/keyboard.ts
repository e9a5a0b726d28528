// The keyboard on the timeline. W, A, S and D go by their place and not their letter, and act for as long as they are held.
import {isSpokenFor, onKeys} from '../ui/keys';
import type {TimelineView} from './view';

const motions: Record<string, {zoom: number; pan: number}> = {
  KeyW: {zoom: 1, pan: 0},
  KeyS: {zoom: -1, pan: 0},
  KeyA: {zoom: 0, pan: -1},
  KeyD: {zoom: 0, pan: 1},
};
const DOUBLINGS_A_SECOND = 5;
const WINDOWS_A_SECOND = 1.2;
/** A tap moves as far as this long a hold, and no frame moves further. */
const TAP_S = 0.05;

function followHeldKeys(view: TimelineView): void {
  const {viewport, lifetime: signal} = view.session;
  const held = new Set<string>();
  let anchor = 0.5;
  let previous: number | null = null;
  const move = (seconds: number): void =>
    held.forEach((code) => {
      viewport.zoom(2 ** ((motions[code]?.zoom ?? 0) * DOUBLINGS_A_SECOND * seconds), anchor);
      viewport.pan((motions[code]?.pan ?? 0) * WINDOWS_A_SECOND * seconds);
    });
  const step = (now: number): void => {
    move(Math.min(Math.max(0, now - (previous ?? now)) / 1000, TAP_S));
    previous = held.size && !signal.aborted ? now : null;
    if (previous !== null) {
      requestAnimationFrame(step);
    }
  };
  view.canvas.addEventListener('pointermove', (event) => (anchor = view.shareAt(view.surface.locate(event).x)));
  view.canvas.addEventListener('pointerleave', () => (anchor = 0.5));
  addEventListener(
    'keydown',
    (event) => {
      if (motions[event.code] && !held.has(event.code) && !isSpokenFor(event) && view.canvas.offsetParent) {
        held.add(event.code);
        move(TAP_S);
        if (previous === null) {
          step(performance.now());
        }
      }
    },
    {signal},
  );
  addEventListener('keyup', ({code}) => held.delete(code), {signal});
  addEventListener('blur', () => held.clear(), {signal});
}

export function followKeyboard(view: TimelineView): void {
  const {session} = view;
  const {timeline} = session.capture;
  const go = (direction: 'left' | 'right' | 'up' | 'down') => (): void => {
    const span = session.selection.value?.span;
    const lanes = timeline.tracks.flatMap((track) => track.lanes);
    const lane = lanes.find(({role}) => role === 'work') ?? lanes[0];
    session.visit(
      span
        ? timeline.neighbour(span.id, direction)
        : lane
          ? timeline.hit(lane.id, session.viewport.timeAt(0), Infinity)
          : null,
    );
  };
  onKeys(view.canvas, {ArrowLeft: go('left'), ArrowRight: go('right'), ArrowUp: go('up'), ArrowDown: go('down')});
  followHeldKeys(view);
}
