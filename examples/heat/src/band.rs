//! One rank's rows of the plate, and the exchange of their edges with its neighbours.

use std::mem;

use cl_runtime::prelude::*;
use cl_runtime::{Memory, Result};
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Equivalence};

pub const WIDTH: usize = 256;

/// One derive tells OpenCL C of its layout, and the other MPI.
#[derive(Clone, Copy, Default, ClStruct, Equivalence)]
#[repr(C)]
pub struct Cell {
    pub heat: f32,
    /// From 0 to 1.
    pub conductivity: f32,
}

#[cl_kernel("src/heat.cl", requires(band.len() == width * rows, next.len() == band.len()))]
fn diffuse(
    band: &[Cell],
    next: &mut [Cell],
    above: Option<&[Cell]>,
    below: Option<&[Cell]>,
    #[cl(value = grid.end(0))] width: u32,
    #[cl(value = grid.end(1))] rows: u32,
);

pub struct Band {
    pub cells: Buffer<Cell>,
    next: Buffer<Cell>,
    /// The neighbours' nearest rows, where there is a neighbour.
    above: Option<Buffer<Cell>>,
    below: Option<Buffer<Cell>>,
}

impl Band {
    pub fn new(queue: &Queue, world: &SimpleCommunicator, cells: &[Cell]) -> Result<Self> {
        let halo = |is_there: bool| {
            is_there.then(|| Buffer::zeroed_in(queue, WIDTH, Memory::Pinned)).transpose()
        };
        Ok(Self {
            cells: Buffer::from_slice(queue, cells)?,
            next: Buffer::zeroed(queue, cells.len())?,
            above: halo(world.rank() > 0)?,
            below: halo(world.rank() + 1 < world.size())?,
        })
    }

    pub fn step(&mut self, queue: &Queue, world: &SimpleCommunicator) -> Result<()> {
        let Self { cells, next, above, below } = self;
        let rows = cells.len() / WIDTH;
        let mut sides = [(&mut *above, 0, -1), (&mut *below, rows - 1, 1)];
        // Even ranks start downward and odd ones upward, so that all pairs exchange at once.
        if world.rank() % 2 == 0 {
            sides.reverse();
        }
        for (halo, row, direction) in sides {
            let Some(halo) = halo else { continue };
            let neighbour = world.process_at_rank(world.rank() + direction);
            // MPI reads and writes the maps themselves.
            let edge = cells.slice(row * WIDTH..(row + 1) * WIDTH).map(queue)?;
            send_receive_into(&*edge, &neighbour, &mut *halo.map_mut(queue)?, &neighbour);
        }
        let [above, below] = [above, below].map(|halo| halo.as_ref().map(|halo| halo as _));
        launch!(queue, [WIDTH, rows], diffuse(cells, next, above, below))?;
        mem::swap(cells, next);
        Ok(())
    }
}
