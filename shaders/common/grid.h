// The host splits a grid that is past the device's limit, and says where each part starts.
uvec3 workgroup_id() { return gl_WorkGroupID + uvec3(p.first_group_x, p.first_group_y, p.first_group_z); }
uint grid_invocation() { return workgroup_id().x * WORKGROUP_SIZE + gl_LocalInvocationIndex; }

uint divide_up(uint value, uint divisor) { return (value + divisor - 1) / divisor; }
