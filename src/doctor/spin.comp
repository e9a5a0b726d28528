#version 450
// One workgroup, whose time grows with `rounds` on any device. A round is long, because llvmpipe ends every loop after
// 65,535 turns.
layout(local_size_x = 128) in;
layout(set = 0, binding = 0) buffer Results { uint words[]; };
layout(push_constant) uniform Job { uint rounds; };

#define STEP state = (state ^ (state >> 13)) * 747796405u + i;
#define FOUR_STEPS STEP STEP STEP STEP
#define SIXTEEN_STEPS FOUR_STEPS FOUR_STEPS FOUR_STEPS FOUR_STEPS

void main()
{
    uint state = gl_LocalInvocationIndex + 1;
    for (uint i = 0; i < rounds; i++) {
        SIXTEEN_STEPS SIXTEEN_STEPS
    }
    atomicAdd(words[gl_LocalInvocationIndex], state);
}
