//! Runs seeded random commands on several queues, and the same on plain vectors.

use std::ops::Range;

use cl_runtime::prelude::*;
use cl_runtime::{Gate, Memory, Pending, Result};
use fastrand::Rng;

use crate::memory::kernels::*;

/// A multiple of every device's alignment for slices, in elements.
const CHUNK: usize = 256;
const LEN: usize = 4 * CHUNK;

struct Model<'a> {
    rng: Rng,
    queues: &'a [Queue],
    buffers: Vec<(Buffer<u32>, Vec<u32>)>,
    /// Reads that are under way, with what each must give.
    reads: Vec<(Pending<Vec<u32>>, Vec<u32>)>,
    /// A queue behind a gate falls behind the others, which shows up any order that is missing.
    gates: Vec<Gate>,
}

/// There is a buffer of each of `kinds` that the context has.
pub fn run(
    seed: u64,
    steps: u64,
    queues: &[Queue],
    kinds: &[Memory],
    with_gates: bool,
) -> Result<()> {
    let mut rng = Rng::with_seed(seed);
    let mut buffers = Vec::new();
    for &kind in kinds.iter().filter(|&&kind| queues[0].context().supports(kind)) {
        let data: Vec<u32> = (0..LEN).map(|_| rng.u32(..)).collect();
        buffers
            .push((Buffer::from_slice_in(&queues[rng.usize(..queues.len())], &data, kind)?, data));
    }
    let mut model = Model { rng, queues, buffers, reads: Vec::new(), gates: Vec::new() };
    for _ in 0..steps {
        let queue = &queues[model.rng.usize(..queues.len())];
        match model.rng.u8(..20) {
            0 | 1 if with_gates => {
                queue.wait_for(model.gates.push_mut(Gate::new(queue.context())?).event())?
            }
            2 => model.blocking_step(queue)?,
            _ => model.step(queue)?,
        }
    }
    model.gates.clear();
    for (read, expected) in model.reads {
        assert!(read.wait()? == expected, "seed {seed}: a read that did not wait is wrong");
    }
    for (buffer, expected) in &model.buffers {
        assert!(
            buffer.to_vec(&queues[0])? == *expected,
            "seed {seed}: {:?} is wrong",
            buffer.memory()
        );
    }
    Ok(())
}

impl Model<'_> {
    /// Two ranges of one length, each of which starts at a multiple of `step`.
    fn ranges(&mut self, step: usize) -> [Range<usize>; 2] {
        let len = if self.rng.u8(..4) == 0 { LEN } else { self.rng.usize(..=2 * CHUNK) };
        [(); 2].map(|()| self.rng.usize(..=LEN - len) / step * step).map(|start| start..start + len)
    }

    fn step(&mut self, queue: &Queue) -> Result<()> {
        let ([a, b], [aligned_a, aligned_b]) = (self.ranges(1), self.ranges(CHUNK));
        let (command, salt) = (self.rng.u8(..9), self.rng.u32(..));
        let (other_queue, count) =
            (&self.queues[self.rng.usize(..self.queues.len())], self.buffers.len());
        let first = self.rng.usize(..count);
        let pair = [first, (first + self.rng.usize(1..count)) % count];
        let [(to, to_model), (from, from_model)] = self.buffers.get_disjoint_mut(pair).unwrap();
        let stirred = |to: &mut [u32], from: &[u32]| {
            to.iter_mut().zip(from).for_each(|(to, from)| {
                *to = to.wrapping_mul(31).wrapping_add(*from).wrapping_add(salt)
            });
        };
        // PoCL compiles a kernel anew for each work-group size, so that is fixed.
        match command {
            0 => {
                to_model[a.clone()].fill(salt);
                to.slice_mut(a).fill(queue, salt)
            }
            1 => {
                to_model[a.clone()].copy_from_slice(&from_model[b.clone()]);
                to.slice_mut(a).copy_from(queue, &from.slice(b))
            }
            2 => {
                stirred(&mut to_model[aligned_a.clone()], &from_model[aligned_b.clone()]);
                launch!(
                    queue,
                    (aligned_a.len(), 1),
                    stir(&mut to.slice_mut(aligned_a), &from.slice(aligned_b), salt)
                )
            }
            3 => {
                to_model[a.clone()].iter_mut().for_each(|x| *x = x.wrapping_add(1));
                launch!(queue, (a.len(), 1), bump_anywhere(&mut to.slice_mut(a)))
            }
            4 => {
                let data: Vec<u32> = (0..a.len() as u32).map(|index| index ^ salt).collect();
                to_model[a.clone()].copy_from_slice(&data);
                Ok(to.slice_mut(a).start_write(queue, data).map(drop)?)
            }
            5 => {
                let read = from.slice(b.clone()).start_read(queue, vec![0; b.len()])?;
                self.reads.push((read, from_model[b].to_vec()));
                Ok(())
            }
            6 => {
                let (low, high) = to_model.split_at_mut(2 * CHUNK);
                stirred(low, high);
                high.fill(salt);
                let (mut low, mut high) = to.split_at_mut(2 * CHUNK);
                launch!(queue, low.len(), stir(&mut low, &high, salt))?;
                high.fill(other_queue, salt)
            }
            7 => from.slice(b).start_map(queue).map(drop),
            // This drops a buffer that commands still use.
            _ => to.try_clone(queue).map(|clone| *to = clone),
        }
    }

    fn blocking_step(&mut self, queue: &Queue) -> Result<()> {
        // The latest first, so that later commands get the chance to overtake.
        while self.gates.pop().is_some() {}
        let ([range, _], salt, index) =
            (self.ranges(1), self.rng.u32(..), self.rng.usize(..self.buffers.len()));
        let (buffer, model) = &mut self.buffers[index];
        let (kind, mut slice, model) =
            (buffer.memory(), buffer.slice_mut(range.clone()), &mut model[range]);
        match self.rng.u8(..4) {
            0 => assert!(slice.to_vec(queue)? == model, "a read of {kind:?} is wrong"),
            1 => assert!(*slice.map(queue)? == *model, "a map of {kind:?} is wrong"),
            2 => slice.map_mut(queue)?.iter_mut().chain(model).for_each(|x| *x ^= salt),
            _ => {
                model.fill(salt);
                slice.write(queue, model)?;
            }
        }
        Ok(())
    }
}
