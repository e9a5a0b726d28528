// The engine in Chromium, from file:// and without the page, against the command line.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {after, before, describe, test} from 'node:test';
import {pathToFileURL} from 'node:url';

import {buildFolder, gpulap, launchChromium, needsChromium, repository, scratchFolder} from '../../tests/support.js';
import {bundle} from '../bundle.js';
import {report} from './suite.js';

const captures = ['tests/data', 'tests/fuzz/seeds/captures'].flatMap((folder) =>
  fs.readdirSync(path.join(repository, folder)).filter((name) => name.endsWith('.gpulap'))
    .map((name) => path.join(repository, folder, name)));
const named = (name) => captures.find((file) => path.basename(file) === `${name}.gpulap`);

describe('the engine', needsChromium, () => {
  const folder = scratchFolder();
  let browser;
  let page;

  before(async () => {
    const script = await bundle('engine/index.ts', path.join(buildFolder, 'wasm/bin/inspector.wasm'), 'gpulap');
    fs.writeFileSync(path.join(folder, 'engine.html'), `<meta charset="utf-8"><script>${script}</script>`);
    browser = await launchChromium();
    page = await browser.newPage();
    await page.goto(pathToFileURL(path.join(folder, 'engine.html')).href, {timeout: 0});
    await page.evaluate(async () => {
      globalThis.engine = await globalThis.gpulap.createEngine();
    });
  });
  after(() => browser?.close());

  const source = (name, bytes) =>
    page.evaluateHandle(([name, bytes]) => ({name, data: new Blob([new Uint8Array(bytes)])}), [name, [...bytes]]);
  const open = async (file) =>
    (await source(file, fs.readFileSync(file))).evaluateHandle((source) => globalThis.engine.open(source));
  const failure = async (name, bytes) => (await source(name, bytes)).evaluate((source) =>
    globalThis.engine.open(source).then(() => null, ({fault, message}) => ({fault, message})));
  const table = (capture, query) => capture.evaluate(async (capture, query) => {
    const {summary, lines} = await capture.table({...query, limit: 0});
    const whole = await Promise.all(lines.map(({ref}) => capture.line(ref, query.range)));
    return {...summary.report, rows: whole.map(({row}) => row)};
  }, query);

  for (const file of captures) {
    test(`${path.basename(file)} has the figures of gpulap report`, async () => {
      const capture = await open(file);
      assert.deepEqual(await table(capture, {}), report(file));
      assert.deepEqual(await table(capture, {flat: true, sort: 'name'}), report(file, '--flat', '--sort', 'name'));
    });
  }

  test('a range of frames and a filter are as on the command line', async () => {
    const file = named('vulkan-library');
    const capture = await open(file);
    assert.deepEqual(await table(capture, {range: {first_frame: 2, last_frame: 3}}), report(file, '--frames', '2:3'));
    const filtered = await table(capture, {filter: ' BLUR '});
    assert.ok(filtered.rows.length > 0);
    assert.deepEqual(filtered, report(file, '--filter', 'blur'));
  });

  test('two captures give the diff of the command line', async () => {
    const files = [named('vulkan-dispatches'), named('budget')];
    const opened = await Promise.all(files.map(open));
    const diff = await page.evaluate(([before, after]) => globalThis.engine.diff(before, after), opened);
    assert.deepEqual(diff.report, JSON.parse(gpulap(['diff', '--json', ...files])));
    assert.equal(diff.markdown, gpulap(['diff', '--markdown', ...files]));
  });

  test('a search leads to a span, its row and its histogram', async () => {
    const file = named('vulkan-dispatches');
    const row = report(file).rows.find(({name}) => name === 'blur x');
    const found = await (await open(file)).evaluate(async (capture) => {
      const {timeline} = capture;
      const matches = timeline.match({text: 'Blur X'});
      const span = timeline.span(matches.longest);
      const slices = timeline.slices(span.lane, span.start_ns + 1, span.end_ns - 1, 1);
      return {
        matches, span,
        drawn: Array.from(slices.span.subarray(0, slices.length)),
        hit: timeline.hit(span.lane, span.start_ns + 1, 0),
        line: await capture.line(span.row),
        histogram: timeline.histogram(span.row, 8),
        text: globalThis.engine.format.time(span.duration_ns),
      };
    });
    assert.equal(found.matches.count, row.count);
    assert.equal(found.span.duration_ns, row.max_ns);
    assert.deepEqual([found.drawn, found.hit], [[found.span.id], found.span.id]);
    assert.deepEqual(found.line.row, row);
    assert.equal(found.histogram.counts.reduce((sum, count) => sum + count), row.timed);
    assert.match(found.text, /^[\d.]+[mun]s$/);
  });

  test('a wrong, empty or newer file is named, with the cause', async () => {
    assert.deepEqual(await failure('notes.txt', Buffer.from('These are notes, and no capture at all.')), {
      fault: 'not_a_capture',
      message: "Cannot read 'notes.txt': not a gpulap capture. Captures are the .gpulap files that 'gpulap record' writes.",
    });
    assert.equal((await failure('empty.gpulap', [])).fault, 'not_a_capture');
    const newer = fs.readFileSync(named('whole'));
    newer[8] = 99;
    const {fault, message} = await failure('next.gpulap', newer);
    assert.equal(fault, 'newer_format');
    assert.match(message, /'next\.gpulap'.*newer format/);
  });

  test('a truncated capture opens, and says so', async () => {
    const file = path.join(folder, 'cut.gpulap');
    fs.writeFileSync(file, fs.readFileSync(named('vulkan-dispatches')).subarray(0, -100));
    const shown = await table(await open(file), {});
    assert.equal(shown.truncated, true);
    assert.deepEqual(shown, report(file));
  });

  test('the captures in a page come out whole, or truncated if the page was cut short', async () => {
    const files = [named('whole'), named('vulkan-dispatches')];
    const appended = gpulap(['view', '-o', '-', ...files]).slice(gpulap(['view', '-o', '-']).length);
    const cut = path.join(folder, 'cut.html');
    fs.writeFileSync(cut, fs.readFileSync(path.join(folder, 'engine.html'), 'utf8') + appended.slice(0, -102));
    const other = await browser.newPage();
    await other.goto(pathToFileURL(cut).href, {timeout: 0});
    const found = await other.evaluate(async () => {
      const engine = await globalThis.gpulap.createEngine();
      const opened = await Promise.all((await globalThis.gpulap.embeddedSources()).map((source) => engine.open(source)));
      return opened.map(({name, summary}) => [name, summary.report.truncated]);
    });
    assert.deepEqual(found, [['whole.gpulap', false], ['vulkan-dispatches.gpulap', true]]);
  });

  test('a capture past the memory of WebAssembly is refused, and the next one opens', async () => {
    const start = await source('huge.gpulap', fs.readFileSync(named('whole')));
    const refused = await start.evaluate(({name, data}) => {
      // Its parts are one blob many times over, so it takes little memory.
      const part = new Blob([new Uint8Array(2 ** 24)]);
      return globalThis.engine.open({name, data: new Blob([data, ...Array(256).fill(part)])}).catch(({fault}) => fault);
    });
    assert.equal(refused, 'too_large');
    assert.deepEqual(await table(await open(named('whole')), {}), report(named('whole')));
  });

  test('an abort rejects only its own request', async () => {
    const outcomes = await (await open(named('vulkan-dispatches'))).evaluate((capture) => {
      const controller = new AbortController();
      const requests = [capture.table({range: {first_frame: 1, last_frame: 1}}, controller.signal), capture.table({})];
      controller.abort();
      return Promise.all(requests.map((request) => request.then(() => 'done', ({name}) => name)));
    });
    assert.deepEqual(outcomes, ['AbortError', 'done']);
  });
});
