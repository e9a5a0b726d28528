// Bundles the inspector's sources, with the engine's module and its worker inside.
import path from 'node:path';
import {fileURLToPath} from 'node:url';

import {build} from 'esbuild';

export const sources = fileURLToPath(new URL('src/', import.meta.url));

/** @param {string} entry @param {import('esbuild').BuildOptions} options @returns {Promise<string>} */
export async function bundleWith(entry, options) {
  const {outputFiles} = await build({
    entryPoints: [path.join(sources, entry)],
    bundle: true,
    minify: true,
    target: ['chrome111', 'firefox121', 'safari16.4'],
    write: false,
    ...options,
  });
  return outputFiles[0].text;
}

/** @param {string} entry @param {string} wasm @param {string} [globalName] @returns {Promise<string>} */
export async function bundle(entry, wasm, globalName) {
  return bundleWith(entry, {
    alias: {'inspector.wasm': path.resolve(wasm)},
    loader: {'.wasm': 'binary'},
    define: {WORKER_SOURCE: JSON.stringify(await bundleWith('engine/worker.ts', {}))},
    globalName,
  });
}
