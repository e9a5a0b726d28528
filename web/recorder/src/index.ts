import type {Recorder} from './api.js';
import {compileCore} from './core.js';
import {DeviceRecorder} from './recorder.js';

export type * from './api.js';

type RequestDevice = GPUAdapter['requestDevice'];

const recorders = new WeakMap<GPUDevice, Recorder>();

async function wrap(adapter: GPUAdapter, request: RequestDevice, descriptor?: GPUDeviceDescriptor): Promise<Recorder> {
  const features = new Set(descriptor?.requiredFeatures);
  if (adapter.features.has('timestamp-query')) {
    features.add('timestamp-query');
  }
  const {label, requiredLimits, defaultQueue} = descriptor ?? {};
  const own = {...descriptor, label, requiredLimits, defaultQueue, requiredFeatures: [...features]};
  const [device, core] = await Promise.all([request.call(adapter, own), compileCore()]);
  const recorder = recorders.get(device) ?? new DeviceRecorder(device, device.adapterInfo ?? adapter.info, core);
  recorders.set(device, recorder);
  return recorder;
}

/** In place of `adapter.requestDevice(descriptor)`. It adds `timestamp-query` if the adapter has that. */
export async function createRecorder(adapter: GPUAdapter, descriptor?: GPUDeviceDescriptor): Promise<Recorder> {
  if (typeof adapter?.requestDevice !== 'function') {
    throw new TypeError(
      adapter === null
        ? 'gpulap: createRecorder needs an adapter, but requestAdapter() found none'
        : 'gpulap: createRecorder takes what `await gpu.requestAdapter()` gives, and makes the device itself',
    );
  }
  return wrap(adapter, adapter.requestDevice, descriptor);
}

/**
 * For a program or an engine that makes its own device. From now on, `onRecorder` gets a recorder for each device that
 * comes from `gpu.requestAdapter()`, before the program gets the device. Returns a function that undoes this. Without
 * WebGPU, where `navigator.gpu` is undefined, it does nothing.
 */
export function interceptDevices(gpu: GPU | undefined, onRecorder: (recorder: Recorder) => void): () => void {
  if (typeof onRecorder !== 'function' || (gpu !== undefined && typeof gpu?.requestAdapter !== 'function')) {
    throw new TypeError('gpulap: interceptDevices takes navigator.gpu, and a function that gets each recorder');
  }
  let isOn = true;
  if (gpu) {
    const requestAdapter = gpu.requestAdapter;
    gpu.requestAdapter = async (...args) => {
      const adapter = await requestAdapter.apply(gpu, args);
      if (adapter) {
        const request = adapter.requestDevice;
        adapter.requestDevice = async (descriptor) => {
          if (!isOn) {
            return request.call(adapter, descriptor);
          }
          const recorder = await wrap(adapter, request, descriptor);
          // In a job of its own, so that what it throws is reported as uncaught, and the program still gets its device.
          queueMicrotask(() => onRecorder(recorder));
          return recorder.device;
        };
      }
      return adapter;
    };
  }
  return () => {
    isOn = false;
  };
}
