// kernels/particles.cl: no typedef here, the derive supplies it
kernel void advance(global Particle *particles, global const float3 *force, float dt, uint n) {
    size_t i = get_global_id(0);
    if (i < n) particles[i].velocity += force[i] * dt / particles[i].mass;
}
