import {moment, unitOf} from '../ui/numbers';
import {GUTTER, RULER_HEIGHT} from './layout';
import type {Scene} from './scene';
import {shadeRuler} from './stretch';

const LEAST_SPACING = 90;
const MOST_STEPS = 10_000;

function ticksOf({start_ns, end_ns, pixelNs}: Scene): {step: number; times: number[]} {
  const least = Math.max(1, pixelNs * LEAST_SPACING);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  const first = Math.ceil(start_ns / step);
  return {
    step,
    times: Array.from({length: Math.floor(end_ns / step) - first + 1}, (_, index) => (first + index) * step),
  };
}

export function paintGrid(scene: Scene): void {
  scene.context.fillStyle = scene.ink.grid;
  for (const time of ticksOf(scene).times) {
    scene.context.fillRect(Math.round(scene.xOf(time)), 0, 1, scene.height);
  }
}

/** Where labels would be long, they count from a round time, which stands in the gutter. */
export function paintRuler(scene: Scene, stretchText: string): void {
  const {context, ink, width} = scene;
  const {step, times} = ticksOf(scene);
  const [unit, power] = unitOf(step);
  const round = 10 ** (power + 3);
  const base = scene.end_ns / step < MOST_STEPS ? 0 : Math.floor(scene.start_ns / round) * round;
  context.fillStyle = ink.panel;
  context.fillRect(0, 0, width, RULER_HEIGHT);
  const taken = shadeRuler(scene, stretchText);
  for (const time of times) {
    const x = Math.round(scene.xOf(time));
    const label = base ? `+${(time - base) / 10 ** power}${unit}` : moment(time);
    const end = x + 5 + context.measureText(label).width;
    if (end <= width && !(taken && x < taken[1] && end > taken[0])) {
      context.fillStyle = ink.line;
      context.fillRect(x, RULER_HEIGHT / 4, 1, (RULER_HEIGHT * 3) / 4);
      context.fillStyle = ink.muted;
      context.fillText(label, x + 5, RULER_HEIGHT / 2);
    }
  }
  context.fillStyle = ink.text;
  context.fillText(base ? moment(base) : '', 12, RULER_HEIGHT / 2, GUTTER - 16);
  context.fillStyle = ink.line;
  context.fillRect(0, RULER_HEIGHT - 1, width, 1);
}
