#version 450
// Takes a time in proportion to `iterations`, which goes on arithmetic or on reading memory.
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint reads_memory = 0;
layout(binding = 0) readonly buffer Inputs { uint inputs[1 << 20]; };
layout(binding = 1) writeonly buffer Results { uint results[]; };
layout(push_constant) uniform Push { uint iterations; };

void main()
{
    uint value = gl_GlobalInvocationID.x;
    for (uint i = 0; i < iterations; i++) {
        if (reads_memory != 0) {
            value = (value + inputs[value] + 4160) & ((1 << 20) - 1);
        } else {
            value = value * value + i;
        }
    }
    results[gl_GlobalInvocationID.x] = value;
}
