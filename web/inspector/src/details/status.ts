// A span's status, in plain words.
import type {Span} from '../engine/types';
import {h} from '../ui/dom';

const statuses: Record<Span['status'], {tone: string; meaning: string}> = {
  timed: {tone: 'good', meaning: 'It counts in every figure.'},
  doubtful: {tone: 'warn', meaning: 'It counts in the figures, but take it with care.'},
  excluded: {tone: 'bad', meaning: 'Its timestamps cannot be right, so it is in no time.'},
  untimed: {tone: 'warn', meaning: 'Its time is unknown, not zero. It is drawn where it was submitted.'},
};

export function statusBadge({status}: Span): HTMLElement {
  return h('span', `badge ${statuses[status].tone}`, status);
}

export function statusText(span: Span): HTMLElement {
  return h(
    'div',
    `status ${span.status}`,
    h('p', '', statusBadge(span), ' ', statuses[span.status].meaning),
    ...span.remarks.map(({id, message}) => h('p', '', h('code', '', id), ' ', message)),
  );
}

/** Whether its time is in the figures. */
export function isCounted(span: Span): boolean {
  return span.status === 'timed' || span.status === 'doubtful';
}
