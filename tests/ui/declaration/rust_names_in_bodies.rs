use cl_runtime::Enum;
use cl_runtime::prelude::*;

#[derive(Clone, Copy, ClEnum)]
#[repr(u32)]
enum Phase {
    Solid,
    Liquid,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Particle {
    velocity: Float3,
    phase: Enum<Phase>,
}

#[cl_kernel(source = "kernel void field(global Particle *all) { all[0].velocty.x = 1; }")]
fn field(all: &mut [Particle]);

#[cl_kernel(source = "kernel void melt(global Particle *all) { all->phase = Phase_Liqid; }")]
fn melt(all: &mut [Particle]);

#[cl_kernel(source = "kernel void copy(global Particle *all) { Partikel first = all[0]; }")]
fn copy(all: &mut [Particle]);

fn main() {}
