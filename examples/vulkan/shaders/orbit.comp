#version 450
// Moves bodies around a unit mass at the origin, with leapfrog steps.
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint step_count = 1;
layout(binding = 0) buffer Bodies { vec4 bodies[]; }; // position, velocity
layout(push_constant) uniform Push { float frame_time; };

void main()
{
    vec4 body = bodies[gl_GlobalInvocationID.x];
    float step_time = frame_time / float(step_count);
    for (uint i = 0; i < step_count; i++) {
        body.xy += body.zw * (0.5 * step_time);
        float radius = length(body.xy);
        body.zw -= body.xy * (step_time / (radius * radius * radius));
        body.xy += body.zw * (0.5 * step_time);
    }
    bodies[gl_GlobalInvocationID.x] = body;
}
