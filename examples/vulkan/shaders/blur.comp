#version 450
// One direction of a Gaussian blur.
layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const int step_x = 1;
layout(constant_id = 1) const int step_y = 0;
layout(binding = 0, rgba16f) readonly uniform image2D source;
layout(binding = 1, rgba16f) writeonly uniform image2D blurred;

void main()
{
    const int reach = 4;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 last = imageSize(source) - 1;
    vec4 sum = vec4(0.0);
    float total_weight = 0.0;
    for (int i = -reach; i <= reach; i++) {
        float weight = exp(-float(i * i) / float(2 * reach));
        sum += weight * imageLoad(source, clamp(pixel + i * ivec2(step_x, step_y), ivec2(0), last));
        total_weight += weight;
    }
    imageStore(blurred, pixel, sum / total_weight);
}
