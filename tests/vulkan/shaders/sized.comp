#version 450
// Counts its invocations. The workgroup is 4 x 2 x 1 unless it is specialized.
layout(local_size_x = 4, local_size_y = 2, local_size_x_id = 0, local_size_y_id = 1) in;
layout(set = 0, binding = 0) buffer Results { uint words[]; };

void main()
{
    atomicAdd(words[0], 1);
}
