#version 450
// One triangle that covers the whole target.
void main()
{
    gl_Position = vec4(gl_VertexIndex % 3 == 1 ? 3 : -1, gl_VertexIndex % 3 == 2 ? 3 : -1, 0, 1);
}
