const WIDTH = 4000;
const KERNEL = 21;
const GROUP = 64;
@group(0) @binding(0) var<storage, read> image: array<f32>;
@group(0) @binding(2) var<storage, read_write> result: array<f32>;
fn convolve(x: i32, y: i32) {
    if (x >= WIDTH) { return; }
    var sum = 0.0;
    for (var i = 0; i < KERNEL; i++) { sum += image[clamp(x + i - KERNEL / 2, 0, WIDTH - 1)]; }
    result[y * WIDTH + x] = sum;
}
@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3u) { convolve(i32(id.x), i32(id.y)); }
