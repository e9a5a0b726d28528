// The packed tarball, installed in a project outside the checkout.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {before, test} from 'node:test';

import {gpulap, repository, scratchFolder} from '../../tests/support.js';
import {dawnEnvironment, examples, modules, needsDawn, packageFolder, report} from './rig.js';

const project = scratchFolder();
const inProject = (...names) => path.join(project, ...names);

function run(program, args, {status = 0, env} = {}) {
  const done = spawnSync(program, args, {cwd: project, encoding: 'utf8', env: {...process.env, ...env}, timeout: 300_000});
  assert.equal(done.status, status, `${program} ${args.join(' ')}: ${done.error ?? done.stdout + done.stderr}`);
  return done.stdout;
}

before(() => {
  fs.writeFileSync(inProject('package.json'), '{"private": true, "type": "module"}');
  const tarball = run('npm', ['pack', '--silent', packageFolder]).trim();
  run('npm', ['install', '--offline', '--no-audit', '--no-fund', `./${tarball}`]);
  for (const name of ['webgpu', '@webgpu']) {
    fs.symlinkSync(path.join(modules, name), inProject('node_modules', name));
  }
});

test("the package has gpulap's version, depends on nothing, and names no path of the build", () => {
  const folder = inProject('node_modules/gpulap');
  const manifest = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  assert.deepEqual([`gpulap ${manifest.version}\n`, manifest.dependencies], [gpulap(['--version']), undefined]);
  assert.deepEqual(fs.readdirSync(folder), ['LICENSE', 'README.md', 'copyright', 'gpulap.js', 'package.json', 'types']);
  const code = fs.readFileSync(path.join(folder, 'gpulap.js'), 'utf8');
  const wasm = Buffer.from(code.match(/AGFzbQ[\w+/=]+/)[0], 'base64');
  assert.deepEqual([code.includes(repository), wasm.includes(repository)], [false, false]);
});

test('the examples ask for the versions that are tested', () => {
  const read = (folder) => JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const {three, webgpu} = read(examples).dependencies;
  assert.deepEqual([three, webgpu], ['three', 'webgpu'].map((name) => read(path.join(modules, name)).version));
});

test('its types take a right program and refuse a wrong one', () => {
  fs.writeFileSync(inProject('right.ts'), `
    import {createRecorder, interceptDevices, type FrameNode, type Recorder} from 'gpulap';
    interceptDevices(navigator.gpu, (recorder: Recorder) => recorder.start({animationFrames: true}));
    const recorder = await createRecorder((await navigator.gpu.requestAdapter())!, {label: 'mine'});
    const session = recorder.start({frameLimit: 3, live: true, window: {after: 'reset:2', repeat: 'forever'}});
    const buffer: GPUCommandBuffer = recorder.scope('scope', () => recorder.device.createCommandEncoder().finish());
    const roots: FrameNode[] = session.poll()?.roots ?? [];
    const draws: number | null | undefined = roots[0]?.workload.draws;
    console.log(buffer, draws, new Blob([await session.stop()]));`);
  fs.writeFileSync(inProject('wrong.ts'), `
    import type {Recorder} from 'gpulap';
    declare const recorder: Recorder;
    recorder.start({window: {delay: 500}}).poll()!.roots[0].durationNs.toFixed();`);
  const flags = ['--strict', '--noEmit', '--module', 'nodenext', '--target', 'es2022', '--types', '@webgpu/types'];
  const errors = run(process.execPath, [path.join(modules, 'typescript/bin/tsc'), ...flags, 'right.ts', 'wrong.ts'], {status: 2});
  assert.deepEqual(errors.match(/^\S.*?TS\d+/gm).map((line) => line.replace(/\(.*error/, '')), ['wrong.ts TS2531', 'wrong.ts TS2322']);
});

test('the compute example records on Dawn for Node, and Node then exits', needsDawn, () => {
  ['life.js', 'life-node.js'].forEach((name) => fs.copyFileSync(path.join(examples, name), inProject(name)));
  assert.match(run(process.execPath, ['life-node.js'], {env: dawnEnvironment}), /simulate.*\n +step/);
  const {row, frames, spans, finding} = report(inProject('life.gpulap'));
  assert.deepEqual([frames, spans.requested, spans.timed, finding('quantized_timestamps')], [30, 210, 210, undefined]);
  assert.ok(row('simulate', 'step').min_ns > 0);
});

test('a session that is never stopped does not outlast a Node program', () => {
  // Dawn's own polling would hide who holds the process, so this device is a stand-in.
  fs.writeFileSync(inProject('forgetful.js'), `
    import {createRecorder} from 'gpulap';
    const makers = ['ShaderModule', 'ComputePipeline', 'RenderPipeline', 'ComputePipelineAsync', 'RenderPipelineAsync', 'CommandEncoder', 'RenderBundleEncoder'];
    const device = {features: new Set(), limits: {}, lost: new Promise(() => {}), queue: {submit() {}}};
    makers.forEach((name) => (device['create' + name] = () => {}));
    const recorder = await createRecorder({features: device.features, requestDevice: async () => device});
    recorder.start({window: {duration: '10min'}});
    recorder.frame();
    console.log(process.getActiveResourcesInfo().includes('Timeout'));`);
  assert.equal(run(process.execPath, ['forgetful.js']), 'false\n');
});
