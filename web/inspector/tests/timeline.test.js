// The timeline, judged by its pixels and by the times at its edges.
import assert from 'node:assert/strict';

import {assertTime, pick, readLines, settled, shown} from './page.js';
import {
  canvasOf,
  describePage,
  detailsOf,
  drag,
  pixelsOf,
  pixelsOfRow,
  press,
  released,
  report,
  sample,
  scripted,
  search,
  textOf,
  windowOf,
} from './suite.js';

const GUTTER = 84;
const middleOf = (pixels) => pixels[Math.floor(pixels.length * 0.9)];
const assertNear = (actual, expected, slack) =>
  assert.ok(Math.abs(actual - expected) <= slack, `${actual} is not ${expected}`);
const showSpans = (page, id) => page.locator(`.finding[data-id=${id}] button`).first().click();

describePage('the timeline', (test) => {
  const galaxy = released('vulkan-dispatch');
  const library = released('vulkan-library');

  test('a click on a span shows its workload, pipeline, ticks and histogram', galaxy, async (page) => {
    const row = report(galaxy).rows.find(({name}) => name === 'sprites');
    const {x, y} = middleOf(await pixelsOfRow(page, 'sprites'));
    await page.mouse.move(x, y);
    assert.match(await page.getByRole('tooltip').innerText(), /^sprites/);
    await page.mouse.click(x, y);
    const details = await detailsOf(page);
    const duration = Number(details.Duration.replace(/\D/g, ''));
    assert.equal(details.name, 'sprites');
    assert.ok([row.min_ns, row.max_ns].includes(duration));
    assert.equal(BigInt(details.End) - BigInt(details.Begin), BigInt(duration));
    assert.match(details['One call'], /2 draws/);
    assert.match(await textOf(page, '.status'), /^timed It counts in every figure/);
    assertTime(details.Mean, row.mean_ns, 'mean');
    const counts = await page
      .locator('.histogram-bars div')
      .evaluateAll((bars) => bars.map((bar) => Number(bar.dataset.count)));
    assert.equal(
      counts.reduce((sum, count) => sum + count),
      row.count,
    );
    assert.equal(await page.locator('.histogram .marked').getAttribute('data-count'), '1');
    assert.equal(await page.locator('[aria-selected=true]').getAttribute('data-key'), row.key);

    await page.keyboard.press('ArrowUp');
    assert.equal((await detailsOf(page)).name, 'draw');
    await search(page, 'move stars');
    const kernel = report(galaxy).rows.find(({name}) => name === 'move stars');
    const {Code, Workgroup} = await detailsOf(page);
    assert.deepEqual([Code, Workgroup], [kernel.code_hash, kernel.workgroup_size.join(' × ')]);
  });

  test('the wheel, a drag and WASD zoom and pan around the pointer', library, async (page) => {
    const box = await canvasOf(page).boundingBox();
    const width = box.width - GUTTER;
    const point = {x: box.x + GUTTER + width / 4, y: box.y + 60};
    const underPointer = ({start_ns, length}) => start_ns + length / 4;
    let now = await windowOf(page);
    const whole = now;
    const step = async (act) => {
      const before = now;
      await act();
      now = await windowOf(page);
      return {zoom: before.length / now.length, pan: (underPointer(now) - underPointer(before)) / before.length};
    };
    const holding = (key, act) => async () => {
      await page.keyboard.down(key);
      await act();
      await page.keyboard.up(key);
    };
    await page.mouse.move(point.x, point.y);
    for (const act of [
      ...Array(4).fill(holding('Control', () => page.mouse.wheel(0, -120))),
      () => page.keyboard.press('w'),
    ]) {
      const {zoom, pan} = await step(act);
      assert.ok(zoom > 1.1);
      assertNear(pan, 0, 0.002);
    }
    assert.ok((await step(() => page.keyboard.press('d'))).pan > 0);
    assert.ok((await step(() => page.keyboard.press('a'))).pan < 0);
    assertNear(
      (await step(holding('Shift', () => drag(page, point, {...point, x: point.x - 100})))).pan,
      100 / width,
      0.002,
    );
    assertNear((await step(() => page.mouse.wheel(50, 0))).pan, 50 / width, 0.002);
    assert.ok((await step(() => page.keyboard.press('s'))).zoom < 1);
    assertNear((await step(() => press(page, 'Zoom in'))).zoom, 2, 1e-6);
    await step(() => page.keyboard.press('0'));
    assert.deepEqual(now, whole);
    await page.getByRole('searchbox').focus();
    assert.deepEqual(await step(() => page.keyboard.press('w')), {zoom: 1, pan: 0});
  });

  test('a dragged range recomputes the table from the spans in it', null, async (page) => {
    await pick(page, sample('statuses'));
    const [from, to] = [middleOf(await pixelsOfRow(page, 'last')), (await pixelsOfRow(page, 'sound'))[5]];
    await drag(page, from, to);
    assert.deepEqual((await readLines(page)).map(({name, share}) => [name, share]).sort(), [
      ['implausible', '-'],
      ['stale', '-'],
      ['unaligned', '100%'],
    ]);
    await press(page, 'Use the whole capture');
    assert.equal((await readLines(page)).length, 5);
  });

  test('a selected frame brings into sight the work that the GPU ran later', released('cuda-library'), async (page) => {
    await page.getByRole('slider').press('End');
    assert.equal(await textOf(page, '.range'), 'Frame 10');
    await settled(page);
    const inSight = await windowOf(page);
    await page.locator('.line').first().dblclick();
    const {name, Frame, Start, Submitted} = await detailsOf(page);
    assert.deepEqual([name, Frame], ['step', '10']);
    assert.match(`${Submitted} ${Start}`, /^[\d.]+ms before [\d.]+ms$/);
    assert.ok(
      parseFloat(Start) * 1e6 < inSight.end_ns &&
        inSight.start_ns < (parseFloat(Start) - parseFloat(Submitted)) * 1e6 + 1e6,
    );
  });

  test('a search dims other spans, and steps through its matches', galaxy, async (page) => {
    const count = report(galaxy, '--flat')
      .rows.filter(({name}) => name.startsWith('blur'))
      .reduce((sum, row) => sum + row.count, 0);
    await press(page, 'Flat');
    const colour = await page
      .locator('.line', {hasText: 'sprites'})
      .locator('.swatch')
      .evaluate((swatch) => swatch.style.background);
    assert.ok((await pixelsOf(page, colour)).length > 1000);
    await page.keyboard.press('/');
    await page.keyboard.type('blur ?');
    await page.getByText('“blur ?”').waitFor();
    assert.match(await textOf(page, '.matches'), new RegExp(`^${count} spans`));
    assert.ok((await pixelsOf(page, colour)).length < 1000);
    const starts = [];
    for (let i = 0; i <= count; i++) {
      await page.keyboard.press('Enter');
      const {name, Begin} = await detailsOf(page);
      assert.match(name, /^blur [xy]$/);
      starts.push(Begin);
    }
    assert.equal(new Set(starts).size, count);
    assert.equal(starts[0], starts[count]);
  });

  test('a finding leads to its spans', released('cuda'), async (page) => {
    const {findings, rows} = report(released('cuda'));
    const row = rows.find(({key}) => key === findings[0].key);
    assert.equal(await textOf(page, '.finding p'), findings[0].message);
    await showSpans(page, 'small_workgroup');
    assert.match(await textOf(page, '.matches'), new RegExp(`^${row.count} spans`));
    assert.equal((await detailsOf(page)).name, row.name);

    await pick(page, released('vulkan-ring'));
    await showSpans(page, 'frame_spike');
    assert.equal((await detailsOf(page)).Frame, '5000');
  });

  test(
    'untimed, doubtful and excluded spans have their own look, and say why',
    released('webgpu'),
    async (page) => {
      assert.deepEqual([await pixelsOf(page, 'var(--warn)'), await pixelsOf(page, 'var(--bad)')], [[], []]);

      await pick(page, sample('statuses'));
      const [plain, hatched] = [await pixelsOfRow(page, 'sound'), await pixelsOfRow(page, 'unaligned')];
      assert.ok(hatched.length > 0 && hatched.length < plain.length * 0.7);
      assert.deepEqual([await pixelsOfRow(page, 'stale'), await pixelsOfRow(page, 'implausible')], [[], []]);
      const amber = await pixelsOf(page, 'var(--warn)');
      for (const [{x, y}, words] of [
        [middleOf(hatched), /^doubtful It counts in the figures[^]*clock_unaligned \w+ \w+/],
        [
          middleOf(await pixelsOf(page, 'var(--bad)')),
          /^excluded Its timestamps cannot be right[^]*implausible \w+ \w+/,
        ],
        [amber.at(-1), /^untimed Its time is unknown, not zero[^]*stale \w+ \w+/],
      ]) {
        await page.mouse.click(x, y - 2);
        assert.match(await textOf(page, '.status'), words);
      }
      assert.equal((await detailsOf(page)).Duration, undefined);
      await press(page, /^Findings/);
      await showSpans(page, 'clock_unaligned');
      assert.equal((await detailsOf(page)).name, 'unaligned');
    },
    {deviceScaleFactor: 2},
  );

  test('threads, marks and tags are there to select, and a track folds', null, async (page) => {
    await pick(page, scripted('$prepare ~ $ !loaded ~ [post blur #half blur ] ; ~ blur'));
    const kinds = new Set();
    for (const {x, y} of [
      middleOf(await pixelsOfRow(page, 'prepare')),
      ...(await pixelsOf(page, 'var(--accent)')).filter((_, i) => i % 12 === 0),
    ]) {
      await page.mouse.click(x, y);
      kinds.add(`${(await detailsOf(page)).name}: ${(await textOf(page, '.details header p')).split(' ')[0]}`);
    }
    assert.deepEqual([...kinds].sort(), ['half: tag', 'loaded: mark', 'prepare: cpu']);
    const open = await canvasOf(page).boundingBox();
    await page.mouse.click(open.x + 40, open.y + 34);
    await settled(page);
    assert.ok((await shown(page).locator('.timeline').boundingBox()).height < open.height);
  });

  test(
    'it follows the system between light and dark, until the button says otherwise',
    galaxy,
    async (page) => {
      const [light, dark] = ['#ffffff', '#171a21'];
      assert.ok((await pixelsOf(page, light)).length > 10_000);
      await page.emulateMedia({colorScheme: 'dark'});
      await settled(page);
      assert.ok((await pixelsOf(page, dark)).length > 10_000);
      await press(page, 'Switch between light and dark');
      assert.equal((await pixelsOf(page, dark)).length, 0);
    },
    {viewport: {width: 500, height: 800}},
  );

  test(
    'a narrow, dense screen gets a sharp canvas and nothing off its edge',
    library,
    async (page) => {
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
      assert.equal(await canvasOf(page).evaluate((canvas) => canvas.width / canvas.clientWidth), 3);
    },
    {viewport: {width: 380, height: 700}, deviceScaleFactor: 3},
  );
});
