#version 450
// One triangle around each body.
layout(binding = 0) readonly buffer Bodies { vec4 bodies[]; };
layout(push_constant) uniform Push { vec3 colour; float radius; };
layout(location = 0) out vec2 offset;
layout(location = 1) flat out vec3 light;

void main()
{
    const vec2 corners[3] = vec2[](vec2(0.0, -2.0), vec2(1.732, 1.0), vec2(-1.732, 1.0));
    offset = corners[gl_VertexIndex];
    light = colour;
    gl_Position = vec4(bodies[gl_InstanceIndex].xy + offset * radius, 0.0, 1.0);
}
