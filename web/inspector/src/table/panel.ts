// The table: asks the engine for the lines that the user's choices call for, and shows the latest answer.
import type {Format, Line, Range, Sort, Summary, Table} from '../engine/types';
import type {Session} from '../session';
import {Cell} from '../ui/cell';
import {choice} from '../ui/choice';
import {button, fill, h, setAttributes} from '../ui/dom';
import {Grid} from '../ui/grid';
import {icon, iconButton} from '../ui/icons';
import {onKeys} from '../ui/keys';
import {clamp, counted, moment} from '../ui/numbers';
import {type Entry, idOf, outline} from './outline';
import {type Figure, figures, renderEntry} from './rows';

const FIRST_LIMIT = 1000;
const DIGIT_WIDTH = 8.5;
const withoutFrames: Partial<Record<Sort, Sort>> = {frame_ms: 'total', frame_calls: 'count'};

interface Order {
  sort: Sort;
  reversed: boolean;
}

function describeRange(range: Range): string {
  if ('start_ns' in range) {
    return `${moment(range.start_ns)} to ${moment(range.end_ns)}`;
  }
  return range.first_frame === range.last_frame
    ? `Frame ${range.first_frame}`
    : `Frames ${range.first_frame}–${range.last_frame}`;
}

/** A time range leaves out the spans that it cuts, so it cannot tell when the GPU was idle. */
function describeLoad(range: Range, {facts, report}: Summary, format: Format): string | undefined {
  if ('start_ns' in range) {
    const estimate = report.estimated_gpu_busy_ns;
    const mark = estimate !== null ? '~' : report.devices.some(({approximate}) => approximate) ? 'about ' : '';
    const busy = estimate ?? report.gpu_busy_ns;
    return busy === null ? undefined : `GPU busy ${mark}${format.time(busy)} with spans wholly in the range`;
  }
  const load = facts.find(({label}) => label === 'GPU');
  return load && `GPU ${load.text.split(';')[0]}`;
}

export class TablePanel {
  readonly element: HTMLElement;
  /** Settles when the first lines are shown. */
  readonly ready: Promise<void>;
  private readonly isFlat = new Cell(false);
  private readonly sort = new Cell<Order>({sort: 'share', reversed: false});
  private readonly collapsed = new Set<string>();
  private readonly rangeText = h('span', 'chip-text');
  private readonly status = h('span', {class: 'hint', role: 'status'});
  private readonly losses = h('div');
  private readonly message = h('p', 'grid-message');
  private readonly grid = new Grid<Entry>({
    label: 'Rows',
    role: 'treegrid',
    render: (entry) => renderEntry(entry, this.shown, this.session.palette, (line) => this.toggle(line)),
    choose: ({line}) => line?.row && this.session.selectLine(line),
    open: ({line}) => line && this.open(line),
  });
  private shown: Figure[] = [];
  private table: Table | null = null;
  private limit = FIRST_LIMIT;
  private request: AbortController | undefined;

  constructor(private readonly session: Session) {
    const chip = h(
      'div',
      'chip range',
      this.rangeText,
      iconButton('close', 'Use the whole capture', () => session.stretch.set(null)),
    );
    const byOrder = button(
      {title: 'Sort by first run'},
      () => this.sort.set({sort: this.sort.value.sort === 'order' ? 'share' : 'order', reversed: false}),
      'Run order',
    );
    this.element = h(
      'section',
      {class: 'table', 'aria-label': 'Table'},
      h(
        'div',
        'toolbar',
        h('h2', '', 'Rows'),
        choice('Layout', this.isFlat, [
          [false, 'Tree'],
          [true, 'Flat'],
        ]),
        byOrder,
        chip,
        this.status,
      ),
      this.losses,
      this.grid.element,
      this.message,
    );
    this.sort.watch(({sort}) => setAttributes(byOrder, {'aria-pressed': sort === 'order'}));
    session.stretch.watch((stretch) => {
      chip.hidden = !stretch;
      fill(this.rangeText, stretch && describeRange(stretch.range));
    });
    for (const cell of [this.isFlat, this.sort, session.stretch, session.search]) {
      cell.watch(() => this.request && void this.refresh());
    }
    session.selection.watch(() => this.revealSelection());
    this.grid.element.addEventListener(
      'click',
      ({target}) => (target as Element).closest('.folded') && this.listMore(),
    );
    onKeys(this.grid.element, {ArrowLeft: () => this.setOpen(false), ArrowRight: () => this.setOpen(true)});
    this.ready = this.refresh();
  }

  private open(line: Line): void {
    if (line.row) {
      this.session.visitLine(line);
    } else {
      this.listMore();
    }
  }

  private listMore(): void {
    if (this.element.ariaBusy !== 'true') {
      this.limit *= 10;
      void this.refresh(true);
    }
  }

  private setOpen(isOpen: boolean): void {
    const entry = this.grid.active;
    if (entry?.line && entry.isOpen === !isOpen) {
      this.toggle(entry.line);
    }
  }

  private toggle(line: Line): void {
    if (!this.collapsed.delete(idOf(line.ref))) {
      this.collapsed.add(idOf(line.ref));
    }
    this.list();
    this.grid.reveal((entry) => entry.line === line);
  }

  private revealSelection(): void {
    const selection = this.session.selection.value;
    const ref = selection?.span ? selection.span.row : selection?.line.ref;
    const key = this.isFlat.value ? (selection?.span ?? selection?.line)?.flat_key : ref?.key;
    const isOn = (device: number | null | undefined) => (entry: Entry) =>
      Boolean(entry.line?.row && entry.line.ref.key === key && entry.line.ref.view === ref?.view) &&
      (device === undefined || entry.line?.ref.device === device);
    this.grid.reveal(isOn(ref?.device));
    // Work that was never submitted may be counted on the device that ran the rest of its row.
    if (ref?.device === null && !this.grid.active) {
      this.grid.reveal(isOn(undefined));
    }
  }

  private list(): void {
    this.grid.setItems(this.table ? outline(this.table.lines, this.table.summary.report, this.collapsed) : []);
  }

  private heading(text: string, className: string, title: string, sort: Sort): HTMLElement {
    const {sort: chosen, reversed} = this.sort.value;
    const isChosen = sort === (this.table?.summary.report.frames ? chosen : (withoutFrames[chosen] ?? chosen));
    const direction = (sort === 'name') !== reversed ? 'ascending' : 'descending';
    return h(
      'div',
      {class: className, title, 'aria-sort': isChosen ? direction : undefined},
      button({'data-sort': sort}, () => this.sort.set({sort, reversed: isChosen && !reversed}), text),
    );
  }

  private showColumns(): void {
    const lines = this.table?.lines ?? [];
    const longest = (length: (line: Line) => number): number =>
      lines.reduce((most, line) => Math.max(most, length(line)), 0);
    const hadFocus = this.grid.element.querySelector('button:focus') !== null;
    this.shown = figures.filter(({id}) => this.table?.summary.report.frames || !id.startsWith('frame_'));
    this.grid.setColumns([
      {
        heading: this.heading('Name', 'name', 'A pipeline, pass or label', 'name'),
        width: `minmax(185px, ${clamp(
          longest(({name, depth}) => name.length + 2 * depth + 8),
          20,
          60,
        )}fr)`,
      },
      ...this.shown.map(({id, heading, meaning, width}) => ({
        heading: this.heading(heading, 'figure', meaning, id),
        width: `${Math.max(width, DIGIT_WIDTH * (longest(({cells}) => cells[id].length) + 1.5))}px`,
      })),
      {heading: h('div', 'notes', 'Workload'), width: 'minmax(110px, 26fr)'},
    ]);
    if (hadFocus) {
      this.grid.element.querySelector<HTMLElement>('[aria-sort] button')?.focus();
    }
  }

  private async refresh(keepsPlace = false): Promise<void> {
    const {capture, stretch, search, format} = this.session;
    this.limit = keepsPlace ? this.limit : FIRST_LIMIT;
    this.request?.abort();
    const {signal} = (this.request = new AbortController());
    this.element.ariaBusy = 'true';
    fill(this.status, 'Computing…');
    const query = {
      range: stretch.value?.range,
      flat: this.isFlat.value,
      ...this.sort.value,
      filter: search.value,
      limit: this.limit,
    };
    const answer = await capture.table(query, signal).catch((error: Error) => error);
    if (signal.aborted || this.session.lifetime.aborted) {
      return;
    }
    const table = (this.table = answer instanceof Error ? null : answer);
    const count = table?.lines.reduce((sum, {row, folded}) => sum + (row ? 1 : 0) + folded, 0) ?? 0;
    const load = query.range && table && describeLoad(query.range, table.summary, format);
    const emptiness = query.filter
      ? `No row matches “${query.filter}”.`
      : query.range
        ? 'No span lies wholly in this range.'
        : 'This capture holds no spans.';
    fill(this.status, load && `${load} · `, counted(format, count, 'row'));
    const lost = table?.summary.report.findings.find(({id}) => id === 'lost_spans');
    fill(this.losses, lost && h('p', 'notice damage', icon('warning'), h('span', '', lost.message)));
    fill(this.message, answer instanceof Error ? answer.message : count ? '' : emptiness);
    this.showColumns();
    if (!keepsPlace) {
      this.grid.element.scrollTop = 0;
    }
    this.list();
    if (!keepsPlace) {
      this.revealSelection();
    }
    this.element.ariaBusy = 'false';
  }
}
