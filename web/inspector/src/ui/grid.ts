// A table of any length: only the rows in sight are elements.
import {fill, h, setAttributes, styled} from './dom';
import {onKeys} from './keys';
import {clamp} from './numbers';

const ROW_HEIGHT = 26;
const SPARE_ROWS = 8;

export interface GridDescription<T> {
  label: string;
  role: 'grid' | 'treegrid';
  render(item: T): HTMLElement;
  /** After a click, or a move by key. */
  choose?(item: T): void;
  /** After a double click, or Enter. */
  open?(item: T): void;
}

let gridCount = 0;

export class Grid<T> {
  readonly element: HTMLElement;
  private readonly head = h('div', {class: 'grid-head', role: 'row', 'aria-rowindex': 1});
  private readonly body = h('div', {class: 'grid-body', role: 'rowgroup'});
  private readonly id = `grid${gridCount++}`;
  private readonly drawn = new Map<number, HTMLElement>();
  private items: T[] = [];
  private index = -1;

  constructor(private readonly description: GridDescription<T>) {
    const {label, role} = description;
    this.element = h('div', {class: 'grid', role, tabindex: 0, 'aria-label': label}, this.head, this.body);
    styled(this.element, {'--row': `${ROW_HEIGHT}px`});
    this.element.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.element);
    const open = (): void => this.active && description.open?.(this.active);
    this.body.addEventListener('click', ({clientY}) => {
      this.moveTo(Math.floor((clientY - this.body.getBoundingClientRect().top) / ROW_HEIGHT));
    });
    this.body.addEventListener('dblclick', open);
    this.body.addEventListener('mousedown', (event) => event.detail > 1 && event.preventDefault());
    const page = (): number => Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2;
    this.head.addEventListener('keydown', (event) => event.key === 'Enter' && event.stopPropagation());
    onKeys(this.element, {
      ArrowDown: () => this.moveTo(this.index + 1),
      ArrowUp: () => this.moveTo(this.index - 1),
      PageDown: () => this.moveTo(this.index + page()),
      PageUp: () => this.moveTo(this.index - page()),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(Infinity),
      Enter: open,
    });
  }

  get active(): T | undefined {
    return this.items[this.index];
  }

  /** Each has a width as in `grid-template-columns`. */
  setColumns(columns: {heading: HTMLElement; width: string}[]): void {
    fill(this.head, ...columns.map(({heading}) => setAttributes(heading, {role: 'columnheader'})));
    styled(this.element, {'--columns': columns.map(({width}) => width).join(' ')});
  }

  setItems(items: T[]): void {
    this.items = items;
    this.index = -1;
    this.drawn.clear();
    styled(fill(this.body), {height: `${items.length * ROW_HEIGHT}px`});
    setAttributes(this.element, {'aria-rowcount': items.length + 1});
    this.draw();
  }

  /** Marks the first item that fits and brings it into sight, without choosing it. */
  reveal(fits: (item: T) => boolean): void {
    this.activate(this.active && fits(this.active) ? this.index : this.items.findIndex(fits));
  }

  private moveTo(index: number): void {
    this.activate(clamp(index, 0, this.items.length - 1));
    if (this.active) {
      this.description.choose?.(this.active);
    }
  }

  private activate(index: number): void {
    this.index = index;
    if (this.active) {
      const top = index * ROW_HEIGHT;
      const least = top + ROW_HEIGHT + this.head.offsetHeight - this.element.clientHeight;
      this.element.scrollTop = clamp(this.element.scrollTop, Math.min(least, top), top);
    }
    this.draw();
  }

  private draw(): void {
    const {scrollTop, clientHeight} = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const end = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
    for (const [index, row] of this.drawn) {
      if (index < first || index >= end) {
        row.remove();
        this.drawn.delete(index);
      }
    }
    // Rows that stay are left in place, or a press on one would not end in a click.
    let next = this.body.firstChild;
    this.items.slice(first, end).forEach((item, offset) => {
      const index = first + offset;
      const row = this.drawn.get(index) ?? this.body.insertBefore(this.create(item, index), next);
      next = row.nextSibling;
      setAttributes(row, {'aria-selected': index === this.index});
    });
    setAttributes(this.element, {'aria-activedescendant': this.drawn.get(this.index)?.id});
  }

  private create(item: T, index: number): HTMLElement {
    const row = setAttributes(this.description.render(item), {
      role: 'row',
      id: `${this.id}-${index}`,
      'aria-rowindex': index + 2,
    });
    for (const cell of row.children) {
      cell.setAttribute('role', 'gridcell');
    }
    this.drawn.set(index, row);
    return styled(row, {top: `${index * ROW_HEIGHT}px`});
  }
}
