// Lays the npm package out in a folder, for `npm pack`. Usage: node build.js RECORDER.wasm FOLDER
import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {fileURLToPath} from 'node:url';

import {build} from 'esbuild';

const [wasm, folder] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node build.js RECORDER.wasm FOLDER');
  process.exit(2);
}

/** @param {string} name @returns {string} */
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

// One file with the module in it, so that no bundler or server has to be told about WebAssembly.
await build({
  entryPoints: [here('src/index.ts')],
  alias: {'recorder.wasm': path.resolve(wasm)},
  loader: {'.wasm': 'binary'},
  absWorkingDir: here('.'),
  bundle: true,
  minifyWhitespace: true,
  format: 'esm',
  target: 'es2022',
  outfile: path.resolve(folder, 'gpulap.js'),
});

const declarations = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--noCheck'];
const types = path.join(folder, 'types');
fs.rmSync(types, {recursive: true, force: true});
execFileSync(
  process.execPath,
  [here('../node_modules/typescript/bin/tsc'), '-p', here('.'), ...declarations, '--outDir', types],
  {
    stdio: 'inherit',
  },
);

const [, version] = fs.readFileSync(here('../../include/gpulap/words.h'), 'utf8').match(/GPULAP_VERSION "(.*)"/);
const {name, ...rest} = JSON.parse(fs.readFileSync(here('package.json'), 'utf8'));
const files = ['copyright', 'gpulap.js', 'types/index.d.ts', 'types/api.d.ts'];
fs.writeFileSync(path.join(folder, 'package.json'), `${JSON.stringify({name, version, ...rest, files}, null, 2)}\n`);
fs.copyFileSync(here('README.md'), path.join(folder, 'README.md'));
fs.copyFileSync(here('../../LICENSE'), path.join(folder, 'LICENSE'));
fs.copyFileSync(here('../../packaging/copyright'), path.join(folder, 'copyright'));
