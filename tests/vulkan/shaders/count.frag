#version 450
// Under additive blending, the red byte counts the triangles that covered a pixel.
layout(location = 0) out vec4 color;

void main()
{
    color = vec4(1.0 / 255.0, 0, 0, 0);
}
