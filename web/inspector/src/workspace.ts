// The panels of one capture, put together.
import {DetailsPanel} from './details/panel';
import {framesPanel} from './frames/panel';
import {cards} from './overview/cards';
import {overview} from './overview/findings';
import type {Session} from './session';
import {TablePanel} from './table/panel';
import {followKeyboard} from './timeline/keyboard';
import {followPointer} from './timeline/pointer';
import {timelineToolbar} from './timeline/toolbar';
import {TimelineView} from './timeline/view';
import {Cell} from './ui/cell';
import {choice} from './ui/choice';
import {type Child, fill, h} from './ui/dom';
import {icon} from './ui/icons';
import {dispatch} from './ui/keys';
import {splitter} from './ui/splitter';

export interface Workspace {
  session: Session;
  element: HTMLElement;
  /** Settles when the table is filled. */
  ready: Promise<void>;
}

function sidePanel(session: Session): HTMLElement {
  const pages = {findings: overview(session), details: new DetailsPanel(session).element};
  const shown = new Cell<keyof typeof pages>('findings');
  const body = h('div', 'side-body', pages.findings, pages.details);
  const spoken = h('p', {class: 'unseen', role: 'status'});
  const count = session.capture.summary.report.findings.length;
  shown.watch((name) => {
    const hadFocus = body.contains(document.activeElement);
    Object.entries(pages).forEach(([key, page]) => (page.hidden = key !== name));
    body.scrollTop = 0;
    if (hadFocus) {
      pages[name].focus();
    }
  });
  session.selection.watch((selection) => {
    shown.set(selection ? 'details' : 'findings');
    const span = selection?.span;
    fill(
      spoken,
      span &&
        `${span.name}, ${span.duration_ns === null ? span.kind : session.format.time(span.duration_ns)}, ${span.status}`,
    );
  });
  return h(
    'aside',
    {class: 'side', 'aria-label': 'Findings and selection'},
    h(
      'div',
      'toolbar',
      choice('Panel', shown, [
        ['findings', 'Findings', count > 0 && h('span', 'tally', String(count))],
        ['details', 'Selection'],
      ]),
    ),
    body,
    spoken,
  );
}

function damageNotice({capture}: Session): Child {
  const {findings} = capture.summary.report;
  const damage = findings.find(({id}) => id === 'truncated') ?? findings.find(({id}) => id === 'damaged');
  return damage && h('p', {class: 'notice damage', role: 'alert'}, icon('warning'), h('span', '', damage.message));
}

export function createWorkspace(session: Session): Workspace {
  const timeline = new TimelineView(session);
  followPointer(timeline);
  followKeyboard(timeline);
  const table = new TablePanel(session);
  const side = sidePanel(session);
  const element = h(
    'main',
    'workspace',
    damageNotice(session),
    cards(session),
    h(
      'div',
      'panes',
      h(
        'div',
        'stack',
        framesPanel(session),
        timelineToolbar(session),
        timeline.element,
        splitter('Height of the timeline', timeline.element, 'above'),
        table.element,
      ),
      splitter('Width of the side panel', side, 'right'),
      side,
    ),
  );
  addEventListener(
    'keydown',
    (event) =>
      element.offsetParent &&
      dispatch(event, {
        '/': () => element.querySelector('input')?.select(),
        f: () => session.focus(),
        n: ({shiftKey}) => session.visitMatch(shiftKey ? -1 : 1),
        '0': () => session.viewport.showAll(),
        Escape: () => session.dismiss(),
      }),
    {signal: session.lifetime},
  );
  return {session, element, ready: table.ready};
}
