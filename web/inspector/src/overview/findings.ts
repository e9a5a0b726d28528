// The report's findings, each with the way to its spans, and the lines under its table.
import type {Finding} from '../engine/report';
import type {SpanFilter} from '../engine/types';
import type {Session} from '../session';
import {button, definitions, h} from '../ui/dom';
import {icon, type IconName} from '../ui/icons';
import {largestRows} from './largest';

const kinds: Record<Finding['kind'], [string, IconName]> = {
  trust: ['Warning', 'warning'],
  speed: ['Slow', 'slow'],
  hint: ['Hint', 'note'],
  note: ['Note', 'note'],
};

function findingItem(session: Session, finding: Finding, filter: SpanFilter | null): HTMLElement {
  const [label, symbol] = kinds[finding.kind];
  const topic = finding.id.replaceAll('_', ' ');
  const show: HTMLElement | null =
    filter &&
    button(
      'link',
      () => {
        const {longest} = session.lightUp(topic, filter);
        session.visit(longest);
        if (longest === null) {
          session.searchFor(session.search.value);
          show?.replaceWith(h('p', {class: 'muted', role: 'status'}, 'None of these spans is on the timeline.'));
        }
      },
      'Show spans',
      icon('right'),
    );
  return h(
    'li',
    {class: `finding ${finding.kind}`, 'data-id': finding.id},
    h('h3', '', icon(symbol), label, h('span', 'muted', topic)),
    h('p', '', finding.message),
    show,
  );
}

export function overview(session: Session): HTMLElement {
  const {report, facts, finding_spans} = session.capture.summary;
  const items = report.findings.map((finding, index) => findingItem(session, finding, finding_spans[index] ?? null));
  const devices = report.devices
    .filter(({host}) => !host)
    .map(({name, driver}): [string, string] => ['Device', [name, driver].filter(Boolean).join(', ')]);
  return h(
    'div',
    'overview',
    items.length
      ? h('ul', {class: 'findings', 'aria-label': 'Findings'}, ...items)
      : h('p', 'all-clear', icon('good'), 'No findings.'),
    largestRows(session),
    h('h3', '', 'Capture'),
    definitions([...facts.map(({label, text}): [string, string] => [label, text]), ...devices]),
  );
}
