// Serves the examples to Chromium, finds a driver for Dawn, and reads captures.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';

import {buildFolder, gpulap, launchChromium, repository, scratchFolder} from '../../tests/support.js';

export const packageFolder = path.join(buildFolder, 'npm');
export const examples = path.join(repository, 'examples/javascript');
export const modules = path.join(repository, 'web/node_modules');

/** Dawn refuses Debian 12's lavapipe, and conda-forge's writes late timestamps after a render pass. */
const swiftShader = ['/usr/lib/chromium', '/usr/lib/chromium-browser', '/opt/google/chrome']
  .map((folder) => path.join(folder, 'vk_swiftshader_icd.json'))
  .find(fs.existsSync);
export const needsDawn = {skip: !swiftShader && 'needs chromium, for its software driver'};
export const dawnEnvironment = {VK_ICD_FILENAMES: swiftShader ?? '', VK_DRIVER_FILES: swiftShader ?? ''};

/** Serves the examples as they lie after `npm install`. `folders` maps more paths, such as '/tests/', to folders. */
export async function serve(folders = {}, headers = {}) {
  const routes = Object.entries({
    ...folders,
    '/node_modules/gpulap/': packageFolder,
    '/node_modules/': modules,
    '/': examples,
  });
  const server = http.createServer((request, response) => {
    const {pathname} = new URL(request.url, 'http://localhost');
    const [prefix, folder] = routes.find(([start]) => pathname.startsWith(start));
    fs.readFile(path.join(folder, pathname.slice(prefix.length)), (error, bytes) => {
      const isPage = pathname === '/' || pathname.endsWith('.html');
      response.writeHead(error && pathname !== '/' ? 404 : 200, {
        'content-type': isPage ? 'text/html' : 'text/javascript',
        ...headers,
      });
      response.end(bytes ?? '<!doctype html><link rel="icon" href="data:,">');
    });
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  server.unref();
  return `http://localhost:${server.address().port}`;
}

/** Chromium with WebGPU on SwiftShader, canvases too. */
export function launchWebGpu(extraArguments = []) {
  return launchChromium([
    '--enable-unsafe-webgpu',
    '--use-webgpu-adapter=swiftshader',
    '--enable-features=Vulkan',
    '--use-vulkan=swiftshader',
    '--use-angle=swiftshader',
    ...extraArguments,
  ]);
}

let scratch;
let captureCount = 0;

export function newCapturePath() {
  scratch ??= scratchFolder();
  return path.join(scratch, `${++captureCount}.gpulap`);
}

/** The report of a file or of bytes, which must pass `gpulap check`. `row('a', 'b')` finds a row by its path. */
export function report(capture, {isChecked = true} = {}) {
  const file = typeof capture === 'string' ? capture : newCapturePath();
  if (file !== capture) {
    fs.writeFileSync(file, Uint8Array.from(capture));
  }
  if (isChecked) {
    gpulap(['check', file]);
  }
  const json = JSON.parse(gpulap(['report', '--json', file]));
  const untimed = Object.values(json.spans.untimed).reduce((sum, count) => sum + count, 0);
  assert.equal(json.spans.requested, json.spans.timed + untimed);
  return {
    ...json,
    untimed: Object.fromEntries(Object.entries(json.spans.untimed).filter(([, count]) => count > 0)),
    paths: json.rows.map((row) => row.path.join('/')).sort(),
    finding: (id) => json.findings.find((finding) => finding.id === id),
    row(...names) {
      const rows = json.rows.filter((row) => row.path.join('/') === names.join('/'));
      assert.equal(rows.length, 1, `one row ${names.join('/')} among ${json.rows.map((row) => row.path.join('/'))}`);
      return rows[0];
    },
  };
}
