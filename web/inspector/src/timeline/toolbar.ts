// Above the timeline: the search, the spans that stand out, and the zoom.
import type {Session} from '../session';
import {button, fill, h} from '../ui/dom';
import {icon, iconButton} from '../ui/icons';
import {counted} from '../ui/numbers';

const TYPING_PAUSE_MS = 120;

function searchField(session: Session): HTMLElement {
  const input = h('input', {
    type: 'search',
    placeholder: 'Search spans and rows',
    'aria-label': 'Search',
    spellcheck: false,
  });
  let timer: number | undefined;
  input.addEventListener('input', () => {
    clearTimeout(timer);
    timer = setTimeout(() => session.lifetime.aborted || session.searchFor(input.value), TYPING_PAUSE_MS);
  });
  input.addEventListener('keydown', ({key, shiftKey, isComposing}) => {
    if (key === 'Enter' && !isComposing) {
      clearTimeout(timer);
      session.searchFor(input.value);
      session.visitMatch(shiftKey ? -1 : 1);
    } else if (key === 'Escape') {
      clearTimeout(timer);
      input.value = '';
      session.searchFor('');
      input.blur();
    }
  });
  session.search.watch((text) => (input.value = text === input.value.trim() ? input.value : text));
  return h('label', 'search', icon('search'), input, h('kbd', {'aria-hidden': true}, '/'));
}

function matchChip(session: Session): HTMLElement {
  const text = h('span', {class: 'chip-text', role: 'status'});
  const chip = h(
    'div',
    'chip matches',
    text,
    iconButton('left', 'Previous match', () => session.visitMatch(-1)),
    iconButton('right', 'Next match', () => session.visitMatch(1)),
    button('plain', () => session.visit(session.highlight.value?.longest ?? null), 'Longest'),
    iconButton('close', 'Stop highlighting', () => session.searchFor('')),
  );
  session.highlight.watch((highlight) => {
    chip.hidden = !highlight;
    fill(
      text,
      highlight && h('b', '', counted(session.format, highlight.count, 'span')),
      ' ',
      h('bdi', '', highlight?.label),
    );
  });
  return chip;
}

export function timelineToolbar(session: Session): HTMLElement {
  const {viewport} = session;
  return h(
    'div',
    'toolbar',
    h('h2', '', 'Timeline'),
    searchField(session),
    matchChip(session),
    h('span', 'hint', 'Drag to select · Ctrl+wheel or W S to zoom · Shift+drag or A D to pan'),
    h(
      'div',
      'cluster',
      iconButton('minus', 'Zoom out', () => viewport.zoom(0.5)),
      iconButton('plus', 'Zoom in', () => viewport.zoom(2)),
      iconButton('fit', 'Show everything', () => viewport.showAll()),
    ),
  );
}
