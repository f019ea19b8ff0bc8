//! Heat spreads through a plate whose rows are split over MPI ranks, each with a device.
//!
//! `mpirun -n 2 heat result.bin` saves each cell's heat as an `f32`. The bytes are the same for any
//! number of ranks on devices of one model.

use std::error::Error;
use std::{env, fs};

use cl_runtime::prelude::*;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

mod band;
use band::{Band, Cell, WIDTH};

const HEIGHT: usize = 250;
const STEPS: usize = 400;

/// A hot disc just above the middle, beside a wall that conducts badly.
fn start(index: usize) -> Cell {
    let (x, y) = (index % WIDTH, index / WIDTH);
    let is_hot = x.abs_diff(120).pow(2) + y.abs_diff(100).pow(2) < 400;
    Cell {
        heat: if is_hot { 100.0 } else { 0.0 },
        conductivity: if (145..150).contains(&x) { 0.05 } else { 0.9 },
    }
}

/// The ranks of one machine take turns among the devices that are like its best.
fn device(world: &SimpleCommunicator) -> cl_runtime::Result<Device> {
    let (local_rank, best) = (world.split_shared(0).rank() as usize, Device::best()?);
    let mut devices = Device::all()?;
    devices.retain(|device| device.platform() == best.platform() && device.kind() == best.kind());
    Ok(devices.swap_remove(local_rank % devices.len()))
}

fn run(world: &SimpleCommunicator) -> Result<(), Box<dyn Error>> {
    let (rank, ranks) = (world.rank() as usize, world.size() as usize);
    if ranks > HEIGHT {
        return Err(format!("{HEIGHT} rows are too few for {ranks} ranks").into());
    }
    let queue = Queue::new(&Context::new(&device(world)?)?)?;
    let [first, end] = [rank, rank + 1].map(|rank| HEIGHT * rank / ranks);
    println!(
        "Rank {rank} has rows {first}..{end} on {}, {}",
        queue.device().filter(),
        queue.device()
    );

    let mut band =
        Band::new(&queue, world, &Vec::from_iter((first * WIDTH..end * WIDTH).map(start)))?;
    for _ in 0..STEPS {
        band.step(&queue, world)?;
    }
    if rank > 0 {
        world.process_at_rank(0).send(&*band.cells.map(&queue)?);
        return Ok(());
    }

    let mut plate = band.cells.to_vec(&queue)?;
    for other in 1..world.size() {
        plate.extend(world.process_at_rank(other).receive_vec::<Cell>().0);
    }
    let total = |cells: &[Cell]| cells.iter().map(|cell| f64::from(cell.heat)).sum::<f64>();
    let (before, after) = (total(&Vec::from_iter((0..WIDTH * HEIGHT).map(start))), total(&plate));
    let lower = total(&plate[WIDTH * HEIGHT / 2..]);
    println!(
        "Of {before:.0} units of heat, {after:.0} are left, and {lower:.0} have reached the lower half."
    );
    if (after - before).abs() > 1e-5 * before || lower == 0.0 {
        return Err("heat was lost, or has not spread".into());
    }
    if let Some(path) = env::args_os().nth(1) {
        fs::write(path, Vec::from_iter(plate.iter().flat_map(|cell| cell.heat.to_le_bytes())))?;
    }
    Ok(())
}

fn main() {
    let universe = mpi::initialize().expect("MPI is initialized only here");
    let world = universe.world();
    if let Err(error) = run(&world) {
        eprintln!("Rank {}: {error}", world.rank());
        // The others would wait for this one for good.
        world.abort(1);
    }
}
