#version 450
// Takes a time in proportion to `iterations`. Overlapping dispatches all write the same values.
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Results { float results[]; };
layout(push_constant) uniform Push { uint iterations; };

void main()
{
    float value = float(gl_GlobalInvocationID.x);
    for (uint i = 0; i < iterations; i++) {
        value = value * 0.999 + 1.0;
    }
    results[gl_GlobalInvocationID.x] = value;
}
