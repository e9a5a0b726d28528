// Arrows from the moment at which the host submitted work to the moment at which the GPU began it.
import {clamp} from '../ui/numbers';
import {ARROW_HEIGHT} from './layout';
import type {LaneBand, Scene} from './scene';

/** With less room for each, they would be a smear. */
const LEAST_SPACING = 12;
const HEAD = 3;

export function paintArrow(scene: Scene, submit_ns: number, start_ns: number, fromY: number, toY: number): void {
  const {context, width} = scene;
  const from = clamp(scene.xOf(submit_ns), -width, 2 * width);
  const to = clamp(scene.xOf(start_ns), -width, 2 * width);
  const bend = clamp(to - from, -2 * HEAD, 2 * HEAD);
  context.beginPath();
  context.moveTo(from, fromY);
  context.lineTo(to - bend, fromY);
  context.quadraticCurveTo(to, fromY, to, fromY + 2 * HEAD);
  context.lineTo(to, toY - HEAD);
  context.stroke();
  context.beginPath();
  context.arc(from, fromY, 2, 0, 2 * Math.PI);
  context.moveTo(to - HEAD, toY - HEAD - 1);
  context.lineTo(to + HEAD, toY - HEAD - 1);
  context.lineTo(to, toY);
  context.fill();
}

export function arrowY(band: LaneBand): number {
  return band.top - ARROW_HEIGHT + 3;
}

export function paintArrows(scene: Scene, band: LaneBand, fromY: number): void {
  const {context} = scene;
  const slices = scene.timeline.slices(band.lane.id, scene.start_ns, scene.end_ns, scene.pixelNs);
  context.lineWidth = 1;
  context.strokeStyle = context.fillStyle = scene.ink.muted;
  context.globalAlpha = 0.7;
  const startOf = (i: number): number => slices.start_ns[i] ?? 0;
  const isApart = (i: number): boolean =>
    i === 0 || i === slices.length || startOf(i) - startOf(i - 1) >= LEAST_SPACING * scene.pixelNs;
  for (let i = 0; i < slices.length; i++) {
    if (isApart(i) && isApart(i + 1)) {
      paintArrow(scene, slices.submit_ns[i] ?? 0, startOf(i), fromY, band.top);
    }
  }
  context.globalAlpha = 1;
}
