struct Plan { @size(16) edges: array<vec2i, 2>, depth: f32, }
const plan = Plan(array(vec2(3, 4), vec2i(5)), 0x1.8p1);
const list = array<u32, 3>(1, 2, 3);
@compute @workgroup_size(plan.edges[1].yx.x % 3, i32(plan.depth), i32(list[2] ^ ~0xfffffffeu)) fn main() {}
