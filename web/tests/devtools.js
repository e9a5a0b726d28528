// Prints, as JSON, what Chrome DevTools makes of a trace: every entry that it would draw, and the arrows.
// With --names instead of a file, it lists the event names that DevTools knows.
import fs from 'node:fs';

import {polyfillDOMRect} from '@paulirish/trace_engine/analyze-trace.mjs';
import * as Trace from '@paulirish/trace_engine/models/trace/trace.js';

if (process.argv[2] === '--names') {
  fs.writeSync(1, [...Object.values(Trace.Types.Events.Name), 'process_name', 'thread_name'].join('\n'));
  process.exit();
}

polyfillDOMRect();
const model = Trace.TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(fs.readFileSync(process.argv[2], 'utf8')).traceEvents);
const {Renderer, Flows} = model.parsedTrace().data;

const nanoseconds = (microseconds) => Math.round((microseconds ?? 0) * 1000);
const entries = [];

function visit(node, track, around) {
  const {name, ts, dur, args} = node.entry;
  entries.push({
    name,
    track,
    nesting: [...around, name].join('/'),
    drawn_parent_id: node.parent?.entry.args.id ?? null,
    start_ns: nanoseconds(ts),
    duration_ns: nanoseconds(dur),
    args,
  });
  node.children.forEach((child) => visit(child, track, [...around, name]));
}

for (const {threads} of Renderer.processes.values()) {
  for (const thread of threads.values()) {
    thread.tree.roots.forEach((root) => visit(root, thread.name, []));
  }
}
const arrows = Flows.flows.map(([from, to]) => ({from_ns: nanoseconds(from.ts), to: to.name, to_ns: nanoseconds(to.ts)}));
console.log(JSON.stringify({entries, arrows}));
