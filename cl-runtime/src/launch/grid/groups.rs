//! Chooses the work-groups of a grid that has none.

use super::Grid;
use super::check::{MAX_GROUPS, largest_divisor};
use crate::error::fail;
use crate::kernel::{Grouping, KernelObject};
use crate::{Device, Queue, Result, driver};

/// The size of a chosen work-group, on a driver that does not run each on one thread.
const GROUP: usize = 256;
/// The sizes along one dimension on a driver that does. It compiles a kernel anew for each, so they are few.
const THREAD_GROUPS: [usize; 4] = [512, 64, 8, 1];
/// On such a driver, a grid of at most this many work-items is not worth the build of a padded twin.
const FEW_ITEMS: usize = 4096;

impl Grid {
    /// Whether the grid can go to the driver as it is. If not, [`Grid::grouped`] decides.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::launch) fn suits_driver(&self, device: &Device, grouping: &Grouping) -> bool {
        !device.quirks().runs_groups_on_threads
            && (self.local.is_some() || self.is_round() || grouping.paddable == 0)
    }

    /// Whether a checked kernel should be ready for padding.
    pub(in crate::launch) fn may_need_padding(&self, device: &Device) -> bool {
        let [x, y, z] = self.global;
        self.local.is_none()
            && match device.quirks().runs_groups_on_threads {
                // In a small grid that costs nothing, and saves a slow build.
                true => {
                    !x.is_multiple_of(THREAD_GROUPS[0])
                        || x.saturating_mul(y).saturating_mul(z) <= FEW_ITEMS
                }
                false => !self.is_round(),
            }
    }

    /// Whether a driver that does not run groups on threads finds good ones by itself.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_round(&self) -> bool {
        let [x, y, z] = self.global;
        x.is_multiple_of(GROUP) || x <= GROUP && y == 1 && z == 1
    }

    /// The grid to give the driver, and whether it is for the kernel's padded twin.
    #[inline]
    pub(in crate::launch) fn grouped(
        &self,
        queue: &Queue,
        kernel: &mut KernelObject,
    ) -> Result<(Self, bool)> {
        match self.is_empty() || self.suits_driver(queue.device(), &kernel.grouping) {
            true => Ok((*self, false)),
            false => self.regrouped(queue, kernel),
        }
    }

    fn regrouped(&self, queue: &Queue, kernel: &mut KernelObject) -> Result<(Self, bool)> {
        let device = queue.device();
        let (items, is_threaded) =
            (self.global.iter().product::<usize>(), device.quirks().runs_groups_on_threads);
        let most = if is_threaded { self.stack_room(kernel)? } else { GROUP }
            .min(kernel.limits.max_group_size);
        let (mut grid, mut is_for_twin) = (*self, false);
        if self.local.is_none() && (kernel.grouping.paddable > 0 || kernel.grouping.needs_no_twin())
        {
            // Each core should have a few groups.
            let room = if is_threaded {
                most.min(items / (2 * device.limits().compute_units).max(1))
            } else {
                most
            };
            let padded = self.padded(device, room, kernel.grouping.paddable);
            let is_whole = padded.global == self.global;
            if kernel.grouping.needs_no_twin() || is_whole && is_threaded {
                grid = padded;
            } else if !is_whole
                && self.offset.is_none()
                && (!is_threaded || items > FEW_ITEMS)
                && kernel.grouping.has_twin(queue.context(), most)?
            {
                // The twin may know of fewer dimensions.
                let padded = self.padded(device, room, kernel.grouping.paddable);
                let padding = std::array::from_fn(|dim| padded.global[dim] - self.global[dim]);
                (grid, is_for_twin) = (Self { offset: Some(padding), ..padded }, true);
            } else if is_threaded && items <= FEW_ITEMS {
                grid = self.padded(device, room, 0);
            }
        }
        if is_threaded {
            grid = grid.for_threads(most)?;
        }
        Ok((grid, is_for_twin))
    }

    /// The grid in groups of at most `room`, with its first `paddable` dimensions rounded up to whole groups.
    fn padded(mut self, device: &Device, mut room: usize, paddable: usize) -> Self {
        let (limits, is_threaded) = (device.limits(), device.quirks().runs_groups_on_threads);
        let mut local = [1; 3];
        for (dim, local) in local.iter_mut().enumerate().take(self.dims) {
            let (size, most) = (self.global[dim], room.min(limits.max_group_extent[dim]).max(1));
            // The ids of a twin go as far again past the padded size.
            let has_room = limits.max_global_id.saturating_sub(self.end(dim)) >= 2 * most;
            let waste = if dim < paddable && has_room {
                size / if is_threaded { 4 } else { 16 }
            } else {
                0
            };
            let fits = |&group: &usize| group <= most && (group - size % group) % group <= waste;
            *local = match is_threaded {
                true => THREAD_GROUPS.into_iter().find(fits),
                // A short row is one group wide, so that neighbours in memory stay in one group.
                false if size <= most => Some(size),
                false => (0..=most.ilog2()).rev().map(|power| 1 << power).find(fits),
            }
            .unwrap_or(1);
            self.global[dim] = size.next_multiple_of(*local);
            room /= *local;
        }
        Self { local: Some(local), ..self }
    }

    /// The most work-items whose private arrays surely fit one thread's stack. It fails if those of the
    /// given work-group, or of one work-item, cannot fit.
    fn stack_room(&self, kernel: &KernelObject) -> Result<usize> {
        let (bytes, stack) = (&kernel.grouping.private_bytes, driver::thread_stack());
        let group = self.local.map_or(1, |local| local.iter().product::<usize>()) as u64;
        // The driver's own frames need a little of it too.
        let fitting = (stack - stack / 64) / bytes.start().max(&1);
        if group > fitting {
            let advice = if fitting > 0 {
                format!("use at most {fitting}, or give no size")
            } else {
                "keep them in a buffer".into()
            };
            fail!(
                Grid,
                "its private arrays take {} bytes for each work-item, and PoCL keeps those of a work-group of {group} \
                 on one stack of {stack} bytes; {advice}",
                bytes.start()
            );
        }
        Ok((stack / 2 / bytes.end().max(&1)).clamp(1, THREAD_GROUPS[0] as u64) as usize)
    }

    /// The same work-items, in work-groups of at most `room` unless it has some.
    ///
    /// PoCL by itself picks groups of up to 4,096. It also counts all groups in 32 bits.
    fn for_threads(mut self, mut room: usize) -> Result<Self> {
        let items = self.global.iter().product::<usize>();
        if self.local.is_none() && items > room {
            self.local = Some(self.global.map(|global| {
                let size = largest_divisor(global, room);
                room /= size;
                size
            }));
        }
        let groups = items / self.local.map_or(1, |local| local.iter().product());
        if groups > MAX_GROUPS {
            fail!(
                Grid,
                "the grid {:?} has {groups} work-groups in all, and PoCL runs up to {MAX_GROUPS}; use larger groups",
                self.global()
            );
        }
        Ok(self)
    }
}
