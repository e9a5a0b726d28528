// The parts of the details of a span or a row.
import type {Row, Triple} from '../engine/report';
import type {BriefRow, Format, Span, WholeLine} from '../engine/types';
import type {Session} from '../session';
import {button, type Child, definitions, h} from '../ui/dom';
import {moment} from '../ui/numbers';
import {isCounted, statusText} from './status';

const MOST_MEMBERS = 64;
const LONG_NAME = 40;

export function section(title: string, entries: [string, Child][]): Child {
  return entries.some(([, value]) => value) && h('section', '', h('h3', '', title), definitions(entries));
}

function code(text: string | null): Child {
  return text && h('code', '', text);
}

function size(triple: Triple | null | undefined): Child {
  return triple?.join(' × ');
}

export function heading({palette}: Session, subject: Span | BriefRow, name: string, figure: Child): HTMLElement {
  return h(
    'header',
    '',
    h(
      'h2',
      '',
      palette.swatch(subject),
      h('bdi', name.length > LONG_NAME ? 'long' : '', name),
      figure && h('b', 'duration', figure),
    ),
    h(
      'p',
      'muted',
      [subject.kind.replace('_', ' '), subject.api].filter(Boolean).join(' · '),
      subject.path.length > 1 && ' · in ',
      ...subject.path.slice(0, -1).flatMap((part, index) => [index > 0 && ' › ', h('bdi', '', part)]),
    ),
  );
}

export function workSections(subject: Span | Row, workload: string, format: Format): Child[] {
  const {members, file, line, registers, shared_bytes: shared} = subject;
  const listed = members
    .slice(0, MOST_MEMBERS)
    .map(({name, count}) => h('div', '', h('bdi', '', name), ` × ${format.count(count)}`));
  const others = members.length > MOST_MEMBERS && `and ${format.count(members.length - MOST_MEMBERS)} more`;
  return [
    section('Workload', [
      ['One call', workload],
      ['Members', members.length > 0 && h('div', '', ...listed, others)],
    ]),
    section('Pipeline', [
      ['Full name', subject.full_name !== subject.path.at(-1) && code(subject.full_name)],
      ['Code', code(subject.code_hash)],
      ['Constants', code(subject.specialization_hash)],
      ['Workgroup', size(subject.workgroup_size)],
      ['Registers', registers !== null && format.count(registers)],
      ['Shared', shared !== null && format.bytes(shared)],
      ['Source', code(file && (line === null ? file : `${file}:${line}`))],
    ]),
  ];
}

export function statistics({cells, caveats, row}: WholeLine, format: Format): HTMLElement {
  const tile = (label: string, text: string): HTMLElement => h('div', '', h('dt', '', label), h('dd', '', text || '-'));
  return h(
    'div',
    '',
    h(
      'dl',
      'tiles',
      tile('Min', format.time(row.min_ns)),
      tile('Median', cells.median),
      tile('p95', cells.p95),
      tile('Max', format.time(row.max_ns)),
      tile('Mean', cells.mean),
      tile('Count', cells.count),
      tile('Total', cells.total),
      tile('Share', cells.share),
    ),
    caveats && h('p', 'muted', caveats),
  );
}

export function spanHead(session: Session, span: Span): Child[] {
  const name = span.kind === 'frame' ? `frame ${span.frame}` : span.name;
  return [
    heading(session, span, name, span.duration_ns !== null && session.format.time(span.duration_ns)),
    span.row && statusText(span),
  ];
}

export function timingSections(session: Session, span: Span): Child[] {
  const {format, capture} = session;
  const {ticks, parent} = span;
  const track = capture.timeline.tracks.find(({lanes}) => lanes.some(({id}) => id === span.lane));
  const isPlaced = isCounted(span);
  const wait = span.start_ns - span.submit_ns;
  return [
    section('Timing', [
      ['Duration', span.duration_ns !== null && `${format.count(span.duration_ns)} ns`],
      ['Start', isPlaced && moment(span.start_ns)],
      [
        'Submitted',
        span.row &&
          track?.type === 'gpu' &&
          (isPlaced && wait > 0 ? `${format.time(wait)} before` : moment(span.submit_ns)),
      ],
      ['Frame', span.frame > 0 && capture.summary.report.frames > 0 && String(span.frame)],
      [{gpu: 'Queue', cpu: 'Thread', process: 'Process'}[track?.type ?? 'gpu'], track?.name],
      ['Parent', parent !== null && button('link', () => session.visit(parent), capture.timeline.span(parent).name)],
    ]),
    ticks &&
      section('Raw ticks', [
        ['Begin', code(ticks.begin)],
        ['End', code(ticks.end)],
        [
          'Counter',
          `${ticks.period_ns === null ? 'unknown period' : `${Number(ticks.period_ns.toPrecision(7))} ns a tick`}, ${ticks.valid_bits} bits`,
        ],
      ]),
  ];
}
