#version 450
// Before SPIR-V 1.6 this is the WorkgroupSize built-in, and from then on LocalSizeId.
layout(local_size_x = 16, local_size_x_id = 7, local_size_y = 3, local_size_z_id = 9) in;
layout(constant_id = 1) const float scale = 2.0;
layout(binding = 0) buffer Values { float values[]; };

void main() {
    values[gl_LocalInvocationIndex] *= scale;
}
