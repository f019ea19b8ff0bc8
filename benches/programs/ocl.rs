//! The README's program, on `ocl`.

use ocl::prm::Float3;

const SOURCE: &str = concat!(
    "typedef struct { uchar alive; float3 velocity; float mass; } Particle;",
    include_str!("../kernels/particles.cl")
);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
struct Particle {
    alive: u8,
    before: [u8; 15],
    velocity: Float3,
    mass: f32,
    after: [u8; 12],
}

// SAFETY: it is plain data.
unsafe impl ocl::OclPrm for Particle {}

fn main() -> ocl::Result<()> {
    let queue = ocl::ProQue::builder().src(SOURCE).dims(1000).build()?;
    let at_rest = Particle { alive: 1, mass: 2.0, ..Particle::default() };
    let particles = queue.buffer_builder().copy_host_slice(&[at_rest; 1000]).build()?;
    let force =
        queue.buffer_builder().copy_host_slice(&[Float3::new(0.0, -9.8, 0.0); 1000]).build()?;
    let kernel = queue
        .kernel_builder("advance")
        .arg(&particles)
        .arg(&force)
        .arg(0.01f32)
        .arg(1000u32)
        .build()?;
    // SAFETY: each work-item touches only its own elements.
    unsafe { kernel.enq() }?;
    let mut first = [Particle::default()];
    particles.read(&mut first[..]).enq()?;
    println!("{}", first[0].velocity[1]);
    Ok(())
}
