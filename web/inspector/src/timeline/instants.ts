// Paints what has no length. Each role has its own shape, so that an untimed span never passes for a short one.
import {type Lane, SliceFlag} from '../engine/types';
import {printable} from '../ui/dom';
import type {LaneBand, Scene} from './scene';

export const RADIUS = 4;
const SPACING = 2 * RADIUS + 3;
const LONGEST_LABEL = 40;

function trace(context: CanvasRenderingContext2D, role: Lane['role'], x: number, y: number): void {
  const line = (...points: [number, number][]): void =>
    points.forEach(([dx, dy], index) => context[index ? 'lineTo' : 'moveTo'](x + dx * RADIUS, y + dy * RADIUS));
  if (role === 'untimed') {
    context.moveTo(x + RADIUS, y);
    context.arc(x, y, RADIUS, 0, 2 * Math.PI);
  } else if (role === 'excluded') {
    line([-1, -1], [1, 1]);
    line([-1, 1], [1, -1]);
  } else if (role === 'tags') {
    line([0, -1.2], [1.2, 0], [0, 1.2], [-1.2, 0]);
  } else {
    line([-1.1, -1], [1.1, -1], [0, 1.2]);
  }
}

export function paintInstants(scene: Scene, {lane, top, height}: LaneBand): void {
  const {context, ink, timeline} = scene;
  const slices = timeline.slices(lane.id, scene.start_ns, scene.end_ns, scene.pixelNs * SPACING);
  const y = top + height / 2;
  const isHollow = lane.role === 'untimed' || lane.role === 'excluded';
  const colour = lane.role === 'untimed' ? ink.warn : lane.role === 'excluded' ? ink.bad : ink.accent;
  context.lineWidth = 1.5;
  context.strokeStyle = colour;
  for (let i = 0; i < slices.length; i++) {
    const x = scene.xOf(slices.start_ns[i] ?? 0);
    context.globalAlpha = scene.isDimmed && !((slices.flags[i] ?? 0) & SliceFlag.Matches) ? 0.25 : 1;
    context.fillStyle = colour;
    context.beginPath();
    trace(context, lane.role, x, y);
    context[isHollow ? 'stroke' : 'fill']();

    const room = (i + 1 < slices.length ? scene.xOf(slices.start_ns[i + 1] ?? 0) : scene.width) - x - 2 * SPACING;
    if (room > SPACING) {
      const others = (slices.count[i] ?? 1) - 1;
      const name = printable(timeline.sites[slices.site[i] ?? 0]?.name ?? '').slice(0, LONGEST_LABEL);
      const text = others ? `${name} +${others}` : name;
      if (context.measureText(text).width <= room) {
        context.fillStyle = ink.muted;
        context.fillText(text, x + SPACING - 2, y);
      }
    }
  }
  context.globalAlpha = 1;
}
