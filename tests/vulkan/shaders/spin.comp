#version 450
// Each invocation steps a generator `rounds` times, and adds the outcome to its own word.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Results { uint words[]; };
layout(push_constant) uniform Job { uint rounds; };

void main()
{
    uint state = gl_LocalInvocationIndex + 1;
    for (uint i = 0; i < rounds; i++) {
        state = (state ^ (state >> 15)) * 1664525u + 1013904223u;
    }
    atomicAdd(words[gl_LocalInvocationIndex], state);
}
