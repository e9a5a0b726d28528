/** The bytes of the module that build.js was given. */
declare module 'inspector.wasm' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

/** engine/worker.ts, bundled. */
declare const WORKER_SOURCE: string;
