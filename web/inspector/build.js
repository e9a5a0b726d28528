// Makes the inspector's one HTML file. Usage: node build.js ENGINE.wasm OUT.html
import {createHash} from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

import {bundle, bundleWith, sources} from './bundle.js';

const [wasm, output] = process.argv.slice(2);
if (!output) {
  console.error('Usage: node build.js ENGINE.wasm OUT.html');
  process.exit(2);
}

/** @param {string} text @returns {string} */
const hash = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

const [script, style] = await Promise.all([bundle('main.ts', wasm), bundleWith('styles/index.css', {})]);
// Only this script and this style may run, and they can fetch nothing.
const policy = [
  "default-src 'none'",
  `script-src ${hash(script)} 'wasm-unsafe-eval'`,
  `style-src ${hash(style)}`,
  'worker-src blob:',
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');
const parts = {policy, script: `<script>${script}</script>`, style: `<style>${style}</style>`};
const page = fs.readFileSync(path.join(sources, 'page.html'), 'utf8');
fs.writeFileSync(output, page.replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]));
