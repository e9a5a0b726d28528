#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) readonly uniform image2D scene;
layout(binding = 1, rgba16f) readonly uniform image2D glow;
layout(binding = 2, rgba8) writeonly uniform image2D picture;

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec3 light = imageLoad(scene, pixel).rgb + imageLoad(glow, pixel).rgb;
    imageStore(picture, pixel, vec4(light / (1.0 + light), 1.0));
}
