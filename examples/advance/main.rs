//! The README's program: one struct, one kernel, one launch.

#![forbid(unsafe_code)]

use cl_runtime::prelude::*;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Particle {
    alive: u8,
    velocity: Float3,
    mass: f32,
} // padding needs no fields

#[cl_kernel("kernels/particles.cl")]
fn advance(
    particles: &mut [Particle],
    force: &[Float3],
    dt: f32,
    #[cl(value = particles.len())] n: u32,
);

fn main() -> cl_runtime::Result<()> {
    let queue = Queue::best()?;
    let at_rest = Particle { alive: 1, velocity: Float3::new(0.0, 0.0, 0.0), mass: 2.0 };
    let mut particles = Buffer::from_slice(&queue, &[at_rest; 1000])?;
    let force = Buffer::from_slice(&queue, &[Float3::new(0.0, -9.8, 0.0); 1000])?;
    launch!(queue, particles.len(), advance(&mut particles, &force, 0.01))?;
    println!("{}", particles.map(&queue)?[0].velocity.y);
    Ok(())
}

#[test]
fn it_runs() -> cl_runtime::Result<()> {
    main()
}
