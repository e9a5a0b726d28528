// Records life.js on Dawn for Node. Usage: node life-node.js [CAPTURE]
import fs from 'node:fs';

import {create, globals} from 'webgpu';

import {recordLife} from './life.js';

const [path = 'life.gpulap'] = process.argv.slice(2);
Object.assign(globalThis, globals);
// Dawn needs this object for as long as its devices. Without the option, timestamps move in steps of 65.5 us.
globalThis.gpu = create(['disable-dawn-features=timestamp_quantization']);

let lastFrame = '';
fs.writeFileSync(path, await recordLife(globalThis.gpu, (table) => (lastFrame = table)));
console.log(`${lastFrame}\nFor all frames: gpulap report ${path}`);
// Node runs on until Dawn's object is collected.
delete globalThis.gpu;
