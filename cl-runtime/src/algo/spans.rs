//! How the portable kernels divide their elements.
//!
//! Each work-group takes one span. On a CPU it is a single work-item, which runs through the span.
//! Elsewhere it goes tile by tile, and each work-item has a run of each tile.

use crate::{Device, Grid, Kernel, Queue, Result, group_size};

/// The work-items of a work-group, where the device and the kernel allow as many.
const LARGEST_GROUP: usize = 128;
/// The elements that are worth a thread's while.
const CPU_SPAN: usize = 1 << 14;
/// The bytes of a work-item's run.
const RUN_BYTES: usize = 60;
/// The kernels count a span's elements in 32 bits.
const LONGEST_SPAN: usize = 1 << 30;

#[derive(Clone, Copy)]
pub(super) struct Spans {
    /// The work-items of a work-group.
    pub group: usize,
    pub run: usize,
    /// The elements of each span but the last.
    pub len: usize,
    /// There is at least one.
    pub count: usize,
}

impl Spans {
    /// The spans of `n` elements, with a tile of `T` in local memory.
    pub fn of<T>(device: &Device, n: usize) -> Self {
        let (limits, size) = (device.limits(), size_of::<T>());
        // With an odd length, the runs start in different banks of local memory.
        let run = ((RUN_BYTES / size).clamp(1, 15) - 1) | 1;
        let fitting = limits.local_memory / 3 / ((run + 1) * size);
        let (group, shortest, per_unit) = match group_size::is_serial(device) {
            // PoCL hands out work-groups in batches, so a few would not reach all its threads.
            true => (1, CPU_SPAN, 32),
            false => {
                let group = group_size::for_device(device, fitting.min(LARGEST_GROUP));
                (group, group * run, 16)
            }
        };
        Self::new(n, [group, run], shortest, per_unit * limits.compute_units)
    }

    /// About as many spans as are `wanted`, each a multiple of `shortest`.
    pub fn new(n: usize, [group, run]: [usize; 2], shortest: usize, wanted: usize) -> Self {
        let len = n.div_ceil(wanted.max(1)).clamp(1, LONGEST_SPAN).next_multiple_of(shortest);
        Self { group, run, len, count: n.div_ceil(len).max(1) }
    }

    /// All of `n` elements as one span.
    pub fn one<T>(device: &Device, n: usize) -> Self {
        Self { len: n, count: 1, ..Self::of::<T>(device, n) }
    }

    /// The same spans, with work-groups that `kernel` allows. Its last two macros, `GROUP` and
    /// `RUN`, are still to be given.
    ///
    /// Work-groups of any size can take a span, so kernels that share spans need not share a size.
    pub fn fit(self, queue: &Queue, kernel: impl Fn() -> Kernel) -> Result<Self> {
        let build = |group| kernel().with_defines([group, self.run]);
        Ok(Self { group: group_size::for_builds(queue, self.group, build)?, ..self })
    }

    pub fn grid(self) -> Grid {
        Grid::of_groups(self.count, self.group)
    }
}

/// A grid for `kernel`, with at least a work-item for each of `n` elements.
pub(super) fn covering(queue: &Queue, kernel: &Kernel, n: usize) -> Result<Grid> {
    Ok(Grid::covering(n, group_size::for_kernel(queue, LARGEST_GROUP, kernel)?))
}
