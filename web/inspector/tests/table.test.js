// The figures on the page, against the command line.
import assert from 'node:assert/strict';
import path from 'node:path';

import {gpulap, repository} from '../../tests/support.js';
import {assertPageIsReport, assertTableIsReport, assertTime, pick, readLines, settled, shown} from './page.js';
import {canvasOf, describePage, detailsOf, drag, press, released, report, sample, search, textOf} from './suite.js';

describePage('the table', (test) => {
  const galaxy = released('vulkan-pass');
  const library = released('vulkan-library');
  const whole = path.join(repository, 'tests/data/whole.gpulap');

  for (const name of ['vulkan-library', 'vulkan-budget', 'lost-device', 'merged']) {
    test(`${name} opens on the figures of gpulap report`, released(name), async (page) => {
      assert.ok((await assertPageIsReport(page, released(name))).length > 2);
    });
  }

  test('sorting, flattening and searching give the rows of the same options', galaxy, async (page) => {
    for (const sort of ['self', 'name']) {
      await page.locator(`[data-sort=${sort}]`).click();
      await settled(page);
      await assertTableIsReport(page, galaxy, ['--sort', sort]);
      assert.equal(await page.locator('[aria-sort] button').getAttribute('data-sort'), sort);
    }
    await press(page, 'Run order');
    await assertTableIsReport(page, galaxy, ['--sort', 'order']);
    await search(page, '  BLUR ');
    const lines = await assertTableIsReport(page, galaxy, ['--sort', 'order', '--filter', 'blur']);
    assert.deepEqual(
      lines.map(({name}) => name),
      ['post-process', 'glow', 'blur x', 'blur y'],
    );
    await press(page, 'Flat');
    await assertTableIsReport(page, galaxy, ['--sort', 'order', '--filter', 'blur', '--flat']);
    await search(page, 'no such name');
    assert.equal(await textOf(page, '.grid-message'), 'No row matches “no such name”.');
  });

  test('a second click on a heading turns the order round, also of the figures for a frame', galaxy, async (page) => {
    await press(page, 'Flat');
    const rows = report(galaxy, '--flat').rows.filter(({kind}) => kind !== 'submit');
    const times = rows.map(({per_frame_ns}) => per_frame_ns).sort((a, b) => a - b);
    for (const direction of ['descending', 'ascending']) {
      await page.locator('[data-sort=frame_ms]').click();
      await settled(page);
      assert.equal(await page.locator(`[aria-sort=${direction}]`).textContent(), 'ms/frame');
      const listed = (await readLines(page)).flatMap((line) => rows.filter(({key}) => key === line.key));
      assert.deepEqual(
        listed.map(({per_frame_ns}) => per_frame_ns),
        times.reverse(),
      );
    }
  });

  test('the row of the selected span is marked in the tree and in the flat table', galaxy, async (page) => {
    await search(page, 'blur y');
    for (const layout of ['Flat', 'Tree']) {
      await press(page, layout);
      assert.equal(await textOf(page, '.line[aria-selected=true] .name'), 'blur y');
    }
  });

  test('a time range claims no idle time, since it leaves out the spans that it cuts', null, async (page) => {
    await pick(page, sample('statuses'));
    const {x, y, width} = await canvasOf(page).boundingBox();
    await drag(page, {x: x + 0.15 * width, y: y + 60}, {x: x + 0.6 * width, y: y + 60});
    assert.match(await textOf(page, '.table .hint'), /^GPU busy 1\.00ms with spans wholly in the range · /);
  });

  test('the two findings of two queues each lead to their own spans', whole, async (page) => {
    const findings = await page.locator('.finding[data-id=wrong_clock_rate]').all();
    assert.equal(findings.length, 2);
    for (const finding of findings) {
      await press(page, /^Findings/);
      const [, count] = /its (\d+) spans/.exec(await finding.textContent());
      await finding.getByRole('button').click();
      assert.match(await textOf(page, '.matches'), new RegExp(`\\b${count}\\b`));
    }
  });

  test('frames that are selected in the chart recompute it', library, async (page) => {
    const {x, y} = await page.getByRole('slider').boundingBox();
    await drag(page, {x: x + 300, y: y + 40}, {x: x + 600, y: y + 40});
    const [, first, last] = /^Frames (\d+)–(\d+)$/.exec(await textOf(page, '.range'));
    const lines = await assertTableIsReport(page, library, ['--frames', `${first}-${last}`]);
    assert.equal(Number(lines[0].count), last - first + 1);

    await page.keyboard.press('End');
    await page.keyboard.press('Shift+ArrowLeft');
    await settled(page);
    await assertTableIsReport(page, library, ['--frames', '29-30']);
    await page.keyboard.press('Escape');
    await settled(page);
    await assertTableIsReport(page, library);
  });

  test('the keyboard walks the tree, folds it, and goes to a span', galaxy, async (page) => {
    const rows = report(galaxy).rows;
    const grid = page.getByRole('treegrid');
    await grid.focus();
    await page.keyboard.press('ArrowDown');
    assert.equal(
      await page.locator(`#${await grid.getAttribute('aria-activedescendant')}`).getAttribute('data-key'),
      rows[0].key,
    );
    await page.keyboard.press('ArrowLeft');
    const outside = rows.filter(({path}) => path.length === 1 || path[0] !== rows[0].name);
    assert.ok(outside.length < rows.length);
    assert.deepEqual(
      (await readLines(page)).map(({key}) => key),
      outside.map(({key}) => key),
    );
    await page.keyboard.press('ArrowRight');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    const details = await detailsOf(page);
    assert.equal(details.name, rows[1].name);
    assert.equal(details.Duration, `${rows[1].max_ns.toLocaleString('en')} ns`);
  });

  test('the largest work is listed beside the findings', galaxy, async (page) => {
    const {rows} = report(galaxy);
    const [largest] = rows
      .filter(({key, kind}) => kind !== 'submit' && !rows.some(({parent_key}) => parent_key === key))
      .sort((a, b) => b.share - a.share);
    await page.locator('.largest button').first().click();
    const details = await detailsOf(page);
    assert.equal(details.name, largest.name);
    assertTime(details.Total, largest.total_ns, 'total');
    assert.equal(details.Code, largest.code_hash ?? undefined);
    assert.ok(details['One call']);
  });

  test('the largest work of several devices is ranked by its time', released('merged'), async (page) => {
    assert.deepEqual((await page.locator('.largest bdi').allTextContents()).slice(0, 3), ['spin', 'blur', 'simulate']);
  });

  test('a range warns of lost spans that may belong to it, and the menu covers no frame', whole, async (page) => {
    const chart = page.getByRole('slider');
    const {x, width} = await chart.boundingBox();
    assert.ok((await page.getByRole('combobox').boundingBox()).x >= x + width);
    assert.equal(await page.locator('.table .notice').count(), 0);
    await chart.press('Home');
    await settled(page);
    const {message} = report(whole, '--frames', '2').findings.find(({id}) => id === 'lost_spans');
    assert.equal(await textOf(page, '.table .notice'), message);
  });

  test('of 110,000 rows only those in sight are elements, and the smallest can be found', null, async (page) => {
    await pick(page, sample('rows'));
    const grid = page.getByRole('treegrid');
    const listed = async () => Number(await grid.getAttribute('aria-rowcount'));
    assert.equal(await textOf(page, '.table .hint'), '110,000 rows');
    assert.ok((await listed()) < 1300);
    await grid.press('End');
    assert.equal(await textOf(page, '[aria-selected=true] .name'), '(999 more rows)');
    await page.locator('[aria-selected=true]').click();
    await settled(page);
    assert.ok((await listed()) > 10_000);
    assert.ok((await page.locator('.line').count()) < 60);
    await press(page, 'Total');
    assert.ok((await listed()) < 1300);
    await search(page, 'kernel 0.0');
    assert.deepEqual(
      (await readLines(page)).map(({name, total}) => [name, total]),
      [
        ['label 0', '1.50ms'],
        ['kernel 0.0', '1.00us'],
      ],
    );
  });

  test('two captures give the diff of gpulap diff, either way round', galaxy, async (page) => {
    const assertIsDiff = async (...files) => {
      const text = gpulap(['diff', '--all', ...files], {env: {...process.env, COLUMNS: '400'}});
      const expected = text
        .split(/^-+\n/m)[1]
        .split('\n\n')[0]
        .split('\n')
        .filter((line) => !line.startsWith('  |'));
      await press(page, 'All rows');
      const lines = await readLines(page);
      assert.deepEqual(
        lines.map((line) => [line.name, line.old, line.new, line.ratio, line.interval, line.verdict]),
        expected.map((line) => line.split(/ {2,}/)),
      );
      assert.equal(
        await shown(page).locator('.finding').count(),
        JSON.parse(gpulap(['diff', '--json', ...files])).warnings.length,
      );
    };
    const other = released('vulkan-dispatch');
    await pick(page, other, 'Compare…');
    await assertIsDiff(galaxy, other);
    await press(page, 'Swap old and new');
    await assertIsDiff(other, galaxy);
    await page.getByRole('button', {name: /^Old/}).click();
    await assertTableIsReport(page, other);
  });
});
