// Holds the one or two open captures, and shows one of them or their diff.
import {diffPage} from '../diff/page';
import type {Engine, Source} from '../engine/types';
import {Session} from '../session';
import {Cell} from '../ui/cell';
import {choice} from '../ui/choice';
import {button, fill, h, printable} from '../ui/dom';
import {icon, iconButton} from '../ui/icons';
import {onKeys} from '../ui/keys';
import {toggleTheme} from '../ui/theme';
import {hideTooltip, tooltip} from '../ui/tooltip';
import {createWorkspace, type Workspace} from '../workspace';
import {acceptDrops, filePicker} from './files';
import {helpDialog} from './help';
import {errorNotice, progressNotice, welcome} from './screens';

/** Tests and the benchmark wait on it. */
function setState(state: 'empty' | 'loading' | 'ready' | 'error'): void {
  document.body.dataset.state = state;
}

export class App {
  private readonly subject = h('div', 'subject');
  private readonly notices = h('div', 'notices');
  private readonly stage = h('div', 'stage');
  private readonly compare: HTMLButtonElement;
  /** Old, then new. */
  private workspaces: Workspace[] = [];
  private loading = new AbortController();

  constructor(private readonly engine: Promise<Engine>) {
    const opener = filePicker(true, (sources) => void this.open(sources));
    const comparer = filePicker(false, (sources) => void this.open(sources, this.workspaces.slice(0, 1)));
    const help = helpDialog();
    this.compare = button({hidden: '', title: 'Choose a newer capture'}, () => comparer.click(), 'Compare…');
    document.body.append(
      h(
        'header',
        'bar',
        h('h1', '', icon('logo'), 'gpulap'),
        this.subject,
        h(
          'div',
          'cluster',
          button('', () => opener.click(), 'Open…'),
          this.compare,
          iconButton('theme', 'Switch between light and dark', toggleTheme),
          iconButton('help', 'Help', () => help.showModal()),
        ),
      ),
      this.notices,
      fill(
        this.stage,
        welcome(() => opener.click()),
      ),
      opener,
      comparer,
      help,
      tooltip,
    );
    acceptDrops((sources) => void this.open(sources));
    onKeys(document.body, {'?': () => help.showModal()});
    setState('empty');
  }

  /** What is open stays open unless all of `sources` can be read. They follow `kept`. */
  async open(sources: Source[], kept: Workspace[] = []): Promise<void> {
    if (!sources.length && !kept.length) {
      return;
    }
    this.loading.abort();
    const {signal} = (this.loading = new AbortController());
    const opened: Workspace[] = [];
    setState('loading');
    try {
      if (sources.length > 2) {
        throw new Error(
          `Those are ${sources.length} files. Open one capture, or two to compare; gpulap diff takes more.`,
        );
      }
      for (const source of sources) {
        opened.push(await this.read(source, signal));
      }
      const all = [...kept, ...opened];
      const [before, after] = all;
      const diff =
        before && after && diffPage(await (await this.engine).diff(before.session.capture, after.session.capture));
      signal.throwIfAborted();
      this.show(all, diff);
    } catch (error) {
      opened.forEach(({session}) => session.close());
      if (!signal.aborted) {
        this.fail(error);
      }
      return;
    }
    await Promise.all(opened.map(({ready}) => ready));
    requestAnimationFrame(() => setTimeout(() => signal.aborted || setState('ready')));
  }

  fail(error: unknown): void {
    fill(this.notices, errorNotice(error instanceof Error ? error.message : String(error)));
    setState('error');
  }

  private cancel(): void {
    this.loading.abort();
    fill(this.notices);
    setState(this.workspaces.length ? 'ready' : 'empty');
  }

  private async read(source: Source, signal: AbortSignal): Promise<Workspace> {
    signal.throwIfAborted();
    const {element, bar} = progressNotice(source.name, () => this.cancel());
    fill(this.notices, element);
    const engine = await this.engine;
    const capture = await engine.open(source, {signal, onProgress: (fraction) => (bar.value = fraction)});
    return createWorkspace(new Session(capture, engine.format));
  }

  private show(workspaces: Workspace[], diff: HTMLElement | undefined): void {
    this.workspaces.filter((workspace) => !workspaces.includes(workspace)).forEach(({session}) => session.close());
    this.workspaces = workspaces;
    const pages = [...workspaces.map(({element}) => element), ...(diff ? [diff] : [])];
    const names = workspaces.map(({session}) => session.capture.name);
    const shown = new Cell(pages.length - 1);
    shown.watch((chosen) => pages.forEach((page, index) => (page.hidden = index !== chosen)));
    if (diff) {
      const side = (index: number, label: string): [number, ...HTMLElement[]] => [
        index,
        h('span', 'muted', label),
        h('bdi', '', names[index]),
      ];
      fill(
        this.subject,
        choice('Capture', shown, [side(0, 'Old'), side(1, 'New'), [2, 'Diff']]),
        iconButton('swap', 'Swap old and new', () => void this.open([], [...workspaces].reverse())),
      );
    } else {
      const title = workspaces[0]?.session.capture.summary.title;
      fill(this.subject, h('bdi', 'file', names[0]), h('span', {class: 'title', title}, title));
    }
    document.title = printable(`${names.join(' → ')} · gpulap`);
    this.compare.hidden = false;
    hideTooltip();
    fill(this.notices);
    fill(this.stage, ...pages);
  }
}
