#version 450
// Built for Vulkan 1.3, where the size is the LocalSizeId execution mode and not the WorkgroupSize built-in.
layout(local_size_y = 2, local_size_x_id = 0, local_size_z_id = 1) in;
layout(set = 0, binding = 0) buffer Results { uint words[]; };

void main()
{
    atomicAdd(words[0], 1);
}
