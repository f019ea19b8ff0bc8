// Sparks that fall, bounce on the floor and burn out. Particle, World and the Phase constants
// come from Rust.

kernel void simulate(global Particle *particles, World world, float dt, uint n) {
    size_t i = get_global_id(0);
    if (i >= n || particles[i].phase == Phase_Spent) return;

    Particle p = particles[i];
    p.velocity += (world.gravity - world.drag / p.mass * p.velocity) * dt;
    p.position += p.velocity * dt;
    if (p.position.y < 0.0f) {
        p.position.y = -p.position.y;
        p.velocity.y *= -world.bounce;
    }
    if (--p.steps_left == 0) p.phase = Phase_Spent;
    particles[i] = p;
}
