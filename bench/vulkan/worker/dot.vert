#version 450
// A triangle of no area: these draws are there to be recorded.
void main()
{
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
}
