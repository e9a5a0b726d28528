enable f16;
/* A /* nested */ comment */
alias Size = vec3<u32>;
override tile: u32 = 8u;
@id(7) override deep = true;
override scale = 1.5f;
const größe = Size(0x10u, 2, 1);
@compute @workgroup_size(tile * u32(scale), größe.y << 1u, select(1u, größe[2], deep && !false),) fn main() {}
@workgroup_size(1) @compute fn other() {} // to the end of the line
