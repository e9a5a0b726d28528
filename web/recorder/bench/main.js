// What the recorder costs the CPU. Usage: node main.js [--gpu] [--rounds N] [chromium] [dawn]
// With --gpu, Dawn uses the machine's own driver.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import {parseArgs} from 'node:util';

import {report} from '../tests/rig.js';
import {openChromium, openDawn} from './hosts.js';
import {passesInFrame} from './scene.js';

const targetUs = 5;
const framesInRound = 20;
const warmUpRounds = 2;
const modes = ['plain', 'stamped', 'wrapped', 'recording'];
const shapes = {
  'compute, 200 passes a submit': {passesInSubmit: passesInFrame, draws: 0},
  'compute, 1 pass a submit': {passesInSubmit: 1, draws: 0},
  'render, 10 draws a pass, 10 passes a submit': {passesInSubmit: 10, draws: 10},
};
const hosts = {chromium: openChromium, dawn: openDawn};

const options = {gpu: {type: 'boolean', default: false}, rounds: {type: 'string', default: '9'}};
const {values, positionals} = parseArgs({options, allowPositionals: true});
const rounds = Number(values.rounds);
if (!(Number.isInteger(rounds) && rounds > 0) || !positionals.every((name) => Object.hasOwn(hosts, name))) {
  console.error('Usage: scripts/bench recorder [--gpu] [--rounds N] [chromium] [dawn]');
  process.exit(2);
}

const median = (numbers) => [...numbers].sort((a, b) => a - b)[numbers.length >> 1];

/** Microseconds a pass in each round, for each mode. The modes take turns, and one session lasts through all rounds. */
async function measure(host, shape) {
  const samples = Object.fromEntries(modes.map((mode) => [mode, []]));
  await host.call('recording', 'start');
  for (let round = -warmUpRounds; round < rounds; round++) {
    for (const mode of modes) {
      const beginMs = await host.clockMs();
      await host.call(mode, 'run', shape, framesInRound);
      // The last frames' results come in meanwhile. Every mode waits, since garbage is collected then.
      await new Promise((resolve) => setTimeout(resolve, 300));
      samples[mode][round] = (1000 * ((await host.clockMs()) - beginMs)) / (framesInRound * passesInFrame);
    }
  }
  const {spans} = report(await host.call('recording', 'stop'));
  assert.equal(spans.timed, (warmUpRounds + rounds) * framesInRound * passesInFrame, 'every pass is timed');
  return samples;
}

for (const name of positionals.length > 0 ? positionals : Object.keys(hosts)) {
  const host = await hosts[name](modes, values.gpu);
  const device = await host.call('plain', 'describe');
  console.log(
    `\n${host.name}, ${device.name}. Microseconds a pass: medians of ${rounds} rounds, and of what each mode adds.`,
  );
  const printRow = ([first, ...rest]) => console.log(first.padEnd(44) + rest.map((cell) => cell.padStart(13)).join(''));
  printRow(['', 'plain', '+ stamped', '+ wrapped', '+ recording']);
  for (const [label, shape] of Object.entries(shapes)) {
    const samples = await measure(host, shape);
    const added = modes.slice(1).map((mode) => median(samples[mode].map((us, round) => us - samples.plain[round])));
    printRow([label, ...[median(samples.plain), ...added].map((us) => us.toFixed(2))]);
    if (process.env.GPULAP_BENCH_RESULTS) {
      const verdict = `${added[2] <= targetUs ? 'met' : 'MISSED'}${device.isSoftware ? ' (software device)' : ''}`;
      const line = [
        `CPU added a pass: ${name}, ${label}`,
        `${added[2].toFixed(2)}us`,
        `at most ${targetUs}us`,
        verdict,
      ];
      fs.appendFileSync(process.env.GPULAP_BENCH_RESULTS, `${line.join('\t')}\n`);
    }
  }
  await host.close();
}
// Dawn would keep Node running.
process.exit();
