import {h, setAttributes, styled} from './dom';
import {onDrag} from './drag';
import {onKeys} from './keys';
import {clamp} from './numbers';

const LEAST = 90;
const STEP = 32;

/** A bar that sets `--size` on the panel above it, or on the panel to its right. */
export function splitter(label: string, panel: HTMLElement, side: 'above' | 'right'): HTMLElement {
  const isAbove = side === 'above';
  const bar = h('div', {
    class: `splitter ${side}`,
    role: 'separator',
    tabindex: 0,
    'aria-label': label,
    'aria-valuenow': 30,
    'aria-orientation': isAbove ? 'horizontal' : 'vertical',
  });
  const size = (): number => (isAbove ? panel.offsetHeight : panel.offsetWidth);
  const place = (event: PointerEvent): number => (isAbove ? event.clientY : -event.clientX);
  const resize = (pixels: number): void => {
    const room = isAbove ? innerHeight : innerWidth;
    styled(panel, {'--size': `${clamp(pixels, LEAST, room * 0.7)}px`});
    setAttributes(bar, {'aria-valuenow': Math.round((100 * size()) / room)});
  };
  onDrag(bar, (press) => {
    const offset = size() - place(press);
    return {move: (event) => resize(offset + place(event))};
  });
  onKeys(bar, {
    [isAbove ? 'ArrowDown' : 'ArrowLeft']: () => resize(size() + STEP),
    [isAbove ? 'ArrowUp' : 'ArrowRight']: () => resize(size() - STEP),
  });
  return bar;
}
