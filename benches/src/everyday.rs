//! The everyday kernels of `kernels/guards.cl`, with their inputs and their grids.

use cl_runtime::prelude::*;
use cl_runtime::{DeviceKind, Program};

use crate::Result;

/// What each of the kernels takes.
pub type Parameters = (&'static mut [f32], &'static [f32], &'static [f32], &'static [u32], i32);

/// How large the work is.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// The buffers have the square of this many elements.
    pub side: usize,
    /// The rows of a matrix.
    pub matrix: usize,
    /// How many bodies attract each other.
    pub bodies: usize,
}

impl Sizes {
    /// As large as suits the device.
    pub fn of(device: &Device) -> Self {
        match device.kind() {
            DeviceKind::Gpu => Self { side: 8192, matrix: 2048, bodies: 1 << 16 },
            _ => Self { side: 2048, matrix: 256, bodies: 1 << 12 },
        }
    }

    /// The elements of each buffer.
    pub fn elements(self) -> usize {
        self.side * self.side
    }

    /// The ten kernels that a mean is taken over, each with its grid and its `n`.
    pub fn launches(self) -> [(&'static str, Grid, usize); 10] {
        let (Self { side, matrix, bodies }, len, tile) = (self, self.elements(), [16, 16]);
        [
            ("saxpy", (len, 256).into(), 0),
            ("stencil", ([side; 2], [64, 4]).into(), side),
            ("blur", ([side / 4; 2], tile).into(), side / 4),
            ("plain_product", ([matrix; 2], tile).into(), matrix),
            ("tiled_product", ([matrix; 2], tile).into(), matrix),
            ("transpose", ([side; 2], tile).into(), side),
            ("n_body", (bodies, 256).into(), bodies),
            ("gather", (len, 256).into(), 0),
            ("sparse_product", (len / 16, 256).into(), 16),
            ("histogram", (len / 4, 256).into(), 256),
        ]
    }
}

/// The kernels and their inputs, in one context.
pub struct Everyday {
    /// Where they run.
    pub queue: Queue,
    /// All the kernels.
    pub program: Program,
    /// Small whole numbers.
    pub a: Buffer<f32>,
    /// Other such numbers.
    pub b: Buffer<f32>,
    /// Scattered indices into those.
    pub index: Buffer<u32>,
}

impl Everyday {
    /// With `len` elements in each input.
    pub fn new(queue: Queue, len: usize) -> Result<Self> {
        let source = include_str!("../kernels/guards.cl");
        let program = Program::builder(queue.context()).source("guards.cl", source).build()?;
        let scrambled = |salt: u32| {
            (0..len as u32).map(move |i| (i ^ salt).wrapping_mul(0x9e37_79b1).rotate_left(13))
        };
        let floats = |salt| {
            Buffer::from_slice(
                &queue,
                &Vec::from_iter(scrambled(salt).map(|bits| (bits % 16) as f32)),
            )
        };
        let index = Buffer::from_slice(
            &queue,
            &Vec::from_iter(scrambled(3).map(|bits| bits % len as u32)),
        )?;
        Ok(Self { a: floats(1)?, b: floats(2)?, index, program, queue })
    }
}

/// Whether two sides have written the same, and something.
pub fn agree(own: &[f32], other: &[f32]) -> bool {
    // A compiler may fuse other products on each side. The histogram's counts are not floats at all.
    let is_near = |(a, b): (&f32, &f32)| {
        a.to_bits() == b.to_bits() || a.is_normal() && (a - b).abs() <= 1e-2 * a.abs().max(1.0)
    };
    own.iter().zip(other).all(is_near) && other.iter().any(|value| value.to_bits() != 0)
}
