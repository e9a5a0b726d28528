#version 450
layout(location = 0) in vec2 offset;
layout(location = 1) flat in vec3 light;
layout(location = 0) out vec4 colour;

void main()
{
    colour = vec4(light * max(1.0 - dot(offset, offset), 0.0), 1.0);
}
