// Shades the selected range. Where it is of frames, each queue is shaded where it ran them.
import {clamp} from '../ui/numbers';
import {GUTTER, RULER_HEIGHT} from './layout';
import type {Scene} from './scene';
import type {Window} from './viewport';

/** Returns its middle, or null if it is out of sight. */
function shade(scene: Scene, {start_ns, end_ns}: Window, top: number, bottom: number): number | null {
  const {context} = scene;
  if (end_ns < scene.start_ns || start_ns > scene.end_ns || bottom <= top) {
    return null;
  }
  const left = Math.round(Math.max(GUTTER, scene.xOf(start_ns)));
  const right = Math.round(Math.min(scene.width, scene.xOf(end_ns)));
  context.fillStyle = scene.ink.accent;
  context.globalAlpha = 0.09;
  context.fillRect(left, top, right - left, bottom - top);
  context.globalAlpha = 1;
  context.fillRect(left - 1, top, Number(left > GUTTER), bottom - top);
  context.fillRect(right, top, 1, bottom - top);
  return (left + right) / 2;
}

export function shadeTracks(scene: Scene): void {
  const {stretch, bands} = scene;
  if (!stretch) {
    return;
  }
  bands.forEach(({track, top}, index) => {
    const times = stretch.work?.get(track) ?? stretch;
    shade(scene, times, index ? Math.max(top, RULER_HEIGHT) : RULER_HEIGHT, bands[index + 1]?.top ?? scene.height);
  });
}

/** Shades the ruler too, and writes `text` there. Returns the pixels that the text takes. */
export function shadeRuler(scene: Scene, text: string): [number, number] | null {
  const {context, stretch} = scene;
  const middle = stretch && shade(scene, stretch, 0, RULER_HEIGHT);
  if (middle === null) {
    return null;
  }
  const size = context.measureText(text).width + 12;
  const x = clamp(middle - size / 2, GUTTER, scene.width - size);
  context.beginPath();
  context.roundRect(x, 3, size, RULER_HEIGHT - 7, 4);
  context.fill();
  context.fillStyle = scene.ink.panel;
  context.fillText(text, x + 6, RULER_HEIGHT / 2);
  return [x, x + size];
}
