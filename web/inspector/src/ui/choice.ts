import type {Cell} from './cell';
import {button, type Child, h, setAttributes} from './dom';

/** A row of buttons, of which the one with the cell's value is pressed. */
export function choice<T>(label: string, cell: Cell<T>, options: [NoInfer<T>, ...Child[]][]): HTMLElement {
  return h(
    'div',
    {class: 'choice', role: 'group', 'aria-label': label},
    ...options.map(([value, ...content]) => {
      const element = button('', () => cell.set(value), ...content);
      cell.watch((chosen) => setAttributes(element, {'aria-pressed': chosen === value}));
      return element;
    }),
  );
}
