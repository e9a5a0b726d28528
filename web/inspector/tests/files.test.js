// Ways in, files that are wrong, and names that are hostile.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';

import {gpulap, scratchFolder} from '../../tests/support.js';
import {assertTableIsReport, barePage, openPage, pick, readLines, settled} from './page.js';
import {describePage, detailsOf, press, released, report, scripted, search, textOf} from './suite.js';

const upload = (name, buffer) => ({name, buffer, mimeType: 'application/octet-stream'});

async function drop(page, ...files) {
  const dataTransfer = await page.evaluateHandle(
    (files) => {
      const transfer = new DataTransfer();
      files.forEach(([name, bytes, lastModified]) =>
        transfer.items.add(new File([new Uint8Array(bytes)], name, {lastModified})),
      );
      return transfer;
    },
    files.map(([file, time]) => [path.basename(file), [...fs.readFileSync(file)], time]),
  );
  await page.dispatchEvent('body', 'drop', {dataTransfer});
  await settled(page);
}

describePage('the page', (test) => {
  const galaxy = released('vulkan-pass');

  test('it is under 1 MB, and takes one dropped capture, or two with the older as old', null, async (page) => {
    assert.ok(fs.statSync(barePage).size < 1e6);
    await page.getByText('Drop a capture here').waitFor();
    await drop(page, [galaxy, 1]);
    await assertTableIsReport(page, galaxy);
    await drop(page, [galaxy, 2], [released('vulkan-dispatch'), 1]);
    assert.equal(await page.title(), 'vulkan-dispatch.gpulap → vulkan-pass.gpulap · gpulap');
    await drop(page, [galaxy, 1], [galaxy, 2], [galaxy, 3]);
    assert.match(await page.getByRole('alert').innerText(), /^Those are 3 files/);
  });

  test('a page from gpulap view opens by itself, offline', null, async (_, browser) => {
    const file = path.join(scratchFolder(), 'bug report #1.html');
    gpulap(['view', galaxy, '-o', file]);
    const page = await openPage(browser, {file, offline: true});
    await settled(page);
    await assertTableIsReport(page, galaxy);
    assert.deepEqual(page.faults, []);
    await page.close();
  });

  test('its policy keeps even a script in it from reaching a server', galaxy, async (page) => {
    let requests = 0;
    const server = http.createServer((_, response) => response.end(String(++requests))).listen(0, '127.0.0.1');
    await new Promise((resolve) => server.once('listening', resolve));
    try {
      assert.deepEqual(page.faults, []);
      const blocked = await page.evaluate(
        (url) =>
          new Promise((resolve) => {
            const directives = new Set();
            addEventListener(
              'securitypolicyviolation',
              ({effectiveDirective}) =>
                directives.add(effectiveDirective).size === 2 && resolve([...directives].sort()),
            );
            new Image().src = url;
            fetch(url, {mode: 'no-cors'}).then(
              () => resolve('fetched'),
              () => undefined,
            );
          }),
        `http://127.0.0.1:${server.address().port}/`,
      );
      assert.deepEqual([blocked, requests], [['connect-src', 'img-src'], 0]);
      await settled(page);
      page.faults = page.faults.filter((fault) => !fault.includes('127.0.0.1'));
    } finally {
      server.close();
    }
  });

  test('a wrong, empty or newer file is refused by name, and the open capture stays', galaxy, async (page) => {
    const newer = fs.readFileSync(galaxy);
    newer.writeUInt32LE(99, 8);
    for (const [file, message] of [
      [
        upload('notes.txt', Buffer.from('These are not the timestamps you want.\n')),
        /notes\.txt.* not a gpulap capture/,
      ],
      [upload('empty.gpulap', Buffer.alloc(0)), /empty\.gpulap.* (empty|not a gpulap capture)/],
      [upload('future.gpulap', newer), /future\.gpulap.* newer/],
    ]) {
      await pick(page, file);
      assert.match(await page.getByRole('alert').innerText(), message);
    }
    await assertTableIsReport(page, galaxy);
    await press(page, 'Dismiss');
    assert.equal(await page.getByRole('alert').count(), 0);
  });

  test('a truncated file shows what it has, and says that it is cut off', null, async (page) => {
    const bytes = fs.readFileSync(released('vulkan-ring'));
    const file = path.join(scratchFolder(), 'cut.gpulap');
    for (const size of [bytes.length >> 1, 20]) {
      fs.writeFileSync(file, bytes.subarray(0, size));
      await pick(page, file);
      const {findings, rows} = report(file);
      assert.equal(await page.getByRole('alert').innerText(), findings.find(({id}) => id === 'truncated').message);
      assert.equal(await textOf(page, '.card.trust b'), 'Incomplete');
      assert.equal((await assertTableIsReport(page, file)).length > 0, size > 20);
      assert.equal(await textOf(page, '.grid-message'), rows.length ? '' : 'This capture holds no spans.');
    }
  });

  test('it shows progress while it reads, and can be told to stop', galaxy, async (page) => {
    // A file on a slow disk, whose bytes come only when the test says so.
    await page.evaluate(() => {
      const {arrayBuffer} = Blob.prototype;
      const gate = new Promise((resolve) => (globalThis.release = resolve));
      Blob.prototype.arrayBuffer = function () {
        return gate.then(() => arrayBuffer.call(this));
      };
    });
    await page.locator('input[multiple]').setInputFiles(released('opencl'));
    await page.getByRole('progressbar', {name: 'Reading opencl.gpulap'}).waitFor();
    await press(page, 'Cancel');
    await page.evaluate(() => globalThis.release());
    await assertTableIsReport(page, galaxy);
    assert.equal(await page.locator('.notice').count(), 0);

    await page.evaluate(() =>
      new MutationObserver(([{target}]) => (globalThis.progress = target.value)).observe(document.body, {
        subtree: true,
        attributeFilter: ['value'],
      }),
    );
    await pick(page, released('opencl'));
    assert.equal(await page.evaluate(() => globalThis.progress), 1);
  });

  test('names are only ever text', null, async (page) => {
    const names = new Map([
      ['a<img/src=x/onerror=alert(1)>', 'a<img/src=x/onerror=alert(1)>'],
      ['b</script><script>alert(2)</script><!--', 'b</script><script>alert(2)</script><!--'],
      ['c\u202egnp.exe\u2066', 'c\\u202egnp.exe\\u2066'],
      ['d\x1b[2J\r\t\x7f\u0085', 'd\\x1b[2J\\x0d\\x09\\x7f\\u0085'],
      ['e&amp;"\'{{script}}$&', 'e&amp;"\'{{script}}$&'],
      ['__proto__', '__proto__'],
      ['שלום🙂', 'שלום🙂'],
    ]);
    const file = scripted([...names.keys()].map((name) => `[${name} ${name} ] !${name} |`).join(' '));
    const hostile = upload('<b>\u202epalupg.txt', fs.readFileSync(file));
    const assertHarmless = async () => {
      const all = await page.evaluate(() =>
        [
          document.title,
          ...[...document.body.querySelectorAll(':not(script, noscript)')].flatMap((element) =>
            [...element.attributes, ...element.childNodes].map(({nodeValue}) => nodeValue ?? ''),
          ),
        ].join(' '),
      );
      assert.doesNotMatch(all, /[\p{Cc}\p{Bidi_Control}]/u);
      assert.equal(await page.locator('img, main script, .subject b').count(), 0);
    };
    page.on('dialog', (dialog) => page.faults.push(`a script ran: ${dialog.message()}`));
    await pick(page, hostile);
    assert.equal(await page.locator('.subject .file').innerText(), '<b>\\u202epalupg.txt');
    assert.deepEqual(new Set((await readLines(page)).map(({name}) => name)), new Set(names.values()));
    for (const [name, text] of names) {
      await search(page, name.slice(0, 3));
      assert.equal((await detailsOf(page)).name, text);
      await assertHarmless();
    }
    await pick(page, hostile, 'Compare…');
    assert.ok((await readLines(page)).some(({name}) => name === 'c\\u202egnp.exe\\u2066'));
    await assertHarmless();
    await pick(page, {...hostile, buffer: Buffer.from('not a capture at all')});
    await assertHarmless();
  });

  test('Tab reaches every part, and each has a name', released('vulkan-library'), async (page) => {
    const reached = [];
    await page.getByRole('button', {name: 'Open…'}).focus();
    for (let i = 0; i < 32; i++) {
      await page.keyboard.press('Tab');
      reached.push(
        await page.evaluate(() => {
          const {role, localName, ariaLabel, textContent} = document.activeElement;
          return `${role ?? localName}: ${ariaLabel ?? textContent}`;
        }),
      );
    }
    assert.deepEqual(
      reached.filter((stop) => stop.endsWith(': ')),
      [],
    );
    for (const role of ['slider', 'input', 'application', 'separator', 'treegrid']) {
      assert.ok(
        reached.some((stop) => stop.startsWith(role)),
        role,
      );
    }
    await page.getByRole('application').press('ArrowRight');
    assert.match(await textOf(page, '.unseen'), /^\w+, [\d.]+[mun]s, timed$/);
    await page.keyboard.press('?');
    assert.match(await page.getByRole('dialog').innerText(), /Zoom in and out/);
  });
});
