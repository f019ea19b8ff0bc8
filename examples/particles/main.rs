//! A particle simulation: derive the structs, bind the kernel, launch it, map the result.
//!
//! It prints the device, the typedef that the kernel was given and the offsets that the device
//! measured, and checks the result against the same simulation in Rust.

#![forbid(unsafe_code)]

use cl_runtime::Enum;
use cl_runtime::prelude::*;

const PARTICLES: usize = 10_000;
const STEPS: usize = 200;
const DT: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, ClEnum)]
#[repr(u8)]
enum Phase {
    Burning,
    Spent,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Particle {
    phase: Enum<Phase>,
    steps_left: u16,
    position: Float3,
    velocity: Float3,
    mass: f32,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct World {
    gravity: Float3,
    drag: f32,
    bounce: f32,
}

#[cl_kernel("examples/particles/particles.cl", requires(dt > 0.0))]
fn simulate(
    particles: &mut [Particle],
    world: World,
    dt: f32,
    #[cl(value = particles.len())] n: u32,
);

fn spark(index: usize) -> Particle {
    let angle = index as f32 * 2.399_963;
    let speed = 1.0 + (index % 97) as f32 / 20.0;
    Particle {
        phase: Phase::Burning.into(),
        steps_left: 50 + (index % 250) as u16,
        position: Float3::new(0.0, 1.0, 0.0),
        velocity: speed * Float3::new(angle.cos(), 1.5, angle.sin()),
        mass: 0.5 + (index % 7) as f32 / 4.0,
    }
}

/// What the kernel does to one particle.
fn simulate_in_rust(p: &mut Particle, world: World) {
    if p.phase == Phase::Spent.into() {
        return;
    }
    p.velocity += (world.gravity - world.drag / p.mass * p.velocity) * DT;
    p.position += p.velocity * DT;
    if p.position.y < 0.0 {
        p.position.y = -p.position.y;
        p.velocity.y *= -world.bounce;
    }
    p.steps_left -= 1;
    if p.steps_left == 0 {
        p.phase = Phase::Spent.into();
    }
}

fn main() -> cl_runtime::Result<()> {
    let queue = Queue::best()?;
    println!("Device: {}\n", queue.device());
    println!("The kernel's typedef:\n{}", cl_runtime::typedef::<Particle>());
    println!(
        "Offsets that the device measured:\n{}\n",
        cl_runtime::verify_layout::<Particle>(&queue)?
    );

    let world = World { gravity: Float3::new(0.0, -9.8, 0.0), drag: 0.2, bounce: 0.6 };
    let mut expected: Vec<Particle> = (0..PARTICLES).map(spark).collect();
    let mut particles = Buffer::from_slice(&queue, &expected)?;
    for _ in 0..STEPS {
        launch!(queue, Grid::covering(PARTICLES, 64), simulate(&mut particles, world, DT))?;
        expected.iter_mut().for_each(|particle| simulate_in_rust(particle, world));
    }

    let mut burning = 0;
    let mut worst: f32 = 0.0;
    for (actual, expected) in particles.map(&queue)?.iter().zip(&expected) {
        assert_eq!(actual.phase.get()?, expected.phase.get()?);
        burning += usize::from(actual.phase.get()? == Phase::Burning);
        let apart = actual.position - expected.position;
        let distance = apart.dot(apart).sqrt();
        // A device may round differently, which can move a bounce by one step.
        assert!(distance < 0.1, "a particle is {distance} away from where Rust has it");
        worst = worst.max(distance);
    }
    println!("After {STEPS} steps, {burning} of {PARTICLES} particles still burn.");
    println!("All agree with Rust, to within {worst:.1e}.");
    Ok(())
}

#[test]
fn the_demo_agrees_with_rust() -> cl_runtime::Result<()> {
    main()
}
