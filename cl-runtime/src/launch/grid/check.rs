//! Whether a kernel and its device accept a grid.

use super::{Flaw, Grid};
use crate::error::fail;
use crate::{Device, Error, KernelLimits, Result};

/// NVIDIA's driver silently runs too few work-groups when their number nears 2^32.
pub(super) const MAX_GROUPS: usize = i32::MAX as usize;
/// If each of a grid's three sizes is at most this, their product cannot overflow a `usize`.
const SURELY_SMALL: usize = 1 << (usize::BITS / 3);

impl Grid {
    /// The checks that need no device, for a kernel that takes these dimensions, and perhaps an offset.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::launch) fn check_shape(
        &self,
        (least, most): (usize, usize),
        takes_offset: bool,
    ) -> Result<()> {
        let (dims, global) = (self.dims, self.global());
        match self.flaw {
            None => {}
            Some(Flaw::Negative(size)) => {
                fail!(Grid, "the grid has a negative size or offset, {size}")
            }
            Some(Flaw::Overflow) => fail!(Grid, "the size of the grid overflows a `usize`"),
            Some(Flaw::Rank(rank)) => fail!(
                Grid,
                "a shape of {rank} axes is no grid, which has at most 3; launch over its `len()`"
            ),
            Some(Flaw::Dimensions(other)) => {
                fail!(
                    Grid,
                    "the grid {global:?} has {dims} dimensions, but its work-group size or offset has {other}"
                )
            }
        }
        if dims < least || dims > most {
            let accepted =
                if least == most { least.to_string() } else { format!("{least} to {most}") };
            fail!(
                Grid,
                "the grid {global:?} has {dims} dimensions, and the kernel is declared for {accepted}; \
                 if it is right for this one too, say so with `dims = …`"
            );
        }
        if let Some(offset) = &self.offset {
            let offset = &offset[..dims];
            if !takes_offset {
                fail!(
                    Grid,
                    "the grid has the offset {offset:?}, and the kernel is declared for none; if it is right with one, add `offset`"
                );
            }
            if offset.iter().zip(global).any(|(start, size)| start.checked_add(*size).is_none()) {
                fail!(Grid, "the grid {global:?} at the offset {offset:?} overflows a `usize`");
            }
        }
        match self.group_size() {
            Some(local) if local.contains(&0) => {
                fail!(Grid, "the work-group size {local:?} has a 0 in it")
            }
            _ => Ok(()),
        }
    }

    /// Takes on the kernel's own work-group size if it has one, and checks against the limits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::launch) fn fit(&mut self, device: &Device, kernel: &KernelLimits) -> Result<()> {
        let (dims, limits) = (self.dims, device.limits());
        if let Some(required) = kernel.required_group_size {
            if self.local.is_some_and(|local| local != required)
                || required[dims..].iter().any(|&size| size != 1)
            {
                let given = self
                    .group_size()
                    .map_or(format!("a grid of {dims} dimensions"), |local| format!("{local:?}"));
                fail!(
                    Grid,
                    "its `reqd_work_group_size` is {required:?}, which contradicts {given}; give that size, or none"
                );
            }
            self.local = Some(required);
        }

        if self.offset.is_some() || self.global.iter().any(|&size| size > SURELY_SMALL) {
            self.fit_large(device, kernel)?;
        }
        let (global, Some(local)) = (self.global(), self.group_size()) else { return Ok(()) };
        let mut group = 1usize;
        for dim in 0..dims {
            let (size, limit) = (local[dim], limits.max_group_extent[dim]);
            if size > limit {
                fail!(
                    Grid,
                    "the work-group size {local:?} exceeds {limit}, the most that {device} allows in dimension {dim}"
                );
            }
            if !global[dim].is_multiple_of(size) {
                fail!(
                    Grid,
                    "the work-group size {local:?} does not divide the grid {global:?} in dimension {dim}; \
                     `Grid::covering` rounds a grid up"
                );
            }
            group = group.saturating_mul(size);
        }
        if group > kernel.max_group_size {
            let limit = match device.quirks().understates_group_size {
                true if group <= limits.max_group_size => return Ok(()),
                true => limits.max_group_size,
                false => kernel.max_group_size,
            };
            fail!(
                Grid,
                "the work-group size {local:?} has {group} work-items, and on {device} this kernel allows {limit}"
            );
        }
        Ok(())
    }

    /// The checks that only a large grid can fail.
    fn fit_large(&mut self, device: &Device, kernel: &KernelLimits) -> Result<()> {
        let limits = device.limits();
        let items = self.global.iter().try_fold(1usize, |items, &size| items.checked_mul(size));
        if items.is_none() && !self.is_empty()
            || (0..3).any(|dim| self.end(dim) > limits.max_global_id)
        {
            let (global, limit) = (self.global(), limits.max_global_id);
            fail!(
                Grid,
                "the grid {global:?} is too large: {device} counts work-items up to {limit}"
            );
        }
        let longest = (0..3).max_by_key(|&dim| self.global[dim]).unwrap_or(0);
        if self.local.is_none() && self.global[longest] > MAX_GROUPS {
            // The driver might pick a size that makes too many groups.
            let most = kernel.max_group_size.min(limits.max_group_extent[longest]);
            self.local.insert([1; 3])[longest] = largest_divisor(self.global[longest], most);
        }
        if !self.is_empty() && (0..3).any(|dim| self.groups_along(dim) > Some(MAX_GROUPS)) {
            fail!(
                Grid,
                "the grid {:?} has more than {MAX_GROUPS} work-groups in one dimension; \
                 `Grid::covering` rounds it up to larger groups",
                self.global()
            );
        }
        Ok(())
    }

    /// Names the work-group size in a refusal that it may have caused. The driver's status does not say.
    #[cold]
    pub(in crate::launch) fn blame(&self, error: Error, kernel: &KernelLimits) -> Error {
        let sure = kernel.max_group_size;
        match self.group_size() {
            Some(local) if local.iter().product::<usize>() > sure && error.may_lack_registers() => {
                error.during(format_args!(
                    "the work-group size {local:?} may need more registers than the device has, \
                     and this kernel is sure to run with {sure} work-items"
                ))
            }
            _ => error,
        }
    }
}

pub(super) fn largest_divisor(number: usize, most: usize) -> usize {
    (1..=most.min(number)).rfind(|&size| number.is_multiple_of(size)).unwrap_or(1)
}
