// What the tests and benchmarks of the inspector and the recorder share.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {fileURLToPath} from 'node:url';

import {chromium} from 'playwright-core';

export const repository = fileURLToPath(new URL('../../', import.meta.url));
export const buildFolder = path.resolve(repository, process.env.GPULAP_BUILD_DIR || 'build');

/** The full path of a program on PATH, or undefined. */
export function findProgram(name) {
  return process.env.PATH.split(path.delimiter).map((folder) => path.resolve(folder, name)).find(fs.existsSync);
}

const chromiumPath = ['chromium', 'chromium-browser', 'google-chrome'].map(findProgram).find(Boolean);

/** Options for a test: test('...', needsChromium, ...). scripts/test shows the skip, and fails on it in CI. */
export const needsChromium = {skip: !chromiumPath && 'needs chromium'};

/** Headless, and with none of the traffic that the browser makes on its own. */
export function launchChromium(extraArguments = []) {
  return chromium.launch({
    executablePath: chromiumPath,
    args: ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1', ...extraArguments],
    timeout: 300_000,
  });
}

/** A new folder, which goes when the process ends. */
export function scratchFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'gpulap-web-'));
  process.on('exit', () => fs.rmSync(folder, {recursive: true, force: true}));
  return folder;
}

/** Runs the built gpulap, which must succeed, and returns its standard output. */
export function gpulap(args, options = {}) {
  const run = spawnSync(path.join(buildFolder, 'bin/gpulap'), args, {encoding: 'utf8', maxBuffer: 2 ** 30, ...options});
  assert.equal(run.status, 0, `gpulap ${args.join(' ')}: ${run.error ?? run.stderr}`);
  return run.stdout;
}
