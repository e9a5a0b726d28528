/** build.js puts the module's bytes here. */
declare module 'recorder.wasm' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
