//! The work-items of a launch.

use super::KernelLimits;

use crate::driver::{self, Command};
use crate::error::fail;
use crate::{Device, Error, ErrorKind, Result};

/// NVIDIA's driver silently runs too few work-groups when their number nears 2^32.
const MAX_GROUPS: usize = i32::MAX as usize;
/// No limit is near if each of three sizes is at most this.
const SURELY_SMALL: usize = 1 << (usize::BITS / 3);

/// How many work-items a launch has in each of one to three dimensions, and how they are grouped.
///
/// Wherever a grid is wanted, its short forms do too. One that makes no sense, such as a negative
/// size, is an error at the launch. An empty one launches nothing.
///
/// ```
/// use cl_runtime::Grid;
///
/// let line = Grid::from(1000);                 // the driver picks the work-group size
/// let image = Grid::from(([64, 48], [8, 8]));  // global size and work-group size
/// assert_eq!(image, Grid::of_groups([8, 6], [8, 8]));
/// assert_eq!(Grid::covering(1000, 64), Grid::from((1024, 64)));
/// assert_eq!(line.with_offset(24).global(), [1000]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    dims: usize,
    /// Each extent has neutral entries past `dims`.
    global: [usize; 3],
    local: Option<[usize; 3]>,
    offset: Option<[usize; 3]>,
    flaw: Option<Flaw>,
}

/// What was wrong with the numbers that a grid was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flaw {
    Negative(i64),
    Overflow,
    /// Another extent has this many dimensions.
    Dimensions(u8),
    /// A shape has this many axes.
    Rank(usize),
}

/// A size in one to three dimensions: an integer of any usual type, or an array of up to three.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the size of a grid",
    note = "a grid is `n`, `[w, h]`, `[x, y, z]`, `(global, local)` or a `Grid`"
)]
pub trait Extent: sealed::Sizes {}

mod sealed {
    pub trait Sizes {
        const DIMS: usize;

        fn size(&self, dim: usize) -> i128;
    }
}

macro_rules! extents {
    ($($integer:ty),+) => {$(
        impl Extent for $integer {}

        impl sealed::Sizes for $integer {
            const DIMS: usize = 1;

            #[inline]
            fn size(&self, _: usize) -> i128 {
                *self as i128
            }
        }

        extents!($integer: 1 2 3);
    )+};
    ($integer:ty: $($dims:literal)+) => {$(
        impl Extent for [$integer; $dims] {}

        impl sealed::Sizes for [$integer; $dims] {
            const DIMS: usize = $dims;

            #[inline]
            fn size(&self, dim: usize) -> i128 {
                self[dim] as i128
            }
        }
    )+};
}

extents!(usize, u8, u16, u32, u64, isize, i8, i16, i32, i64);

impl<E: Extent> From<E> for Grid {
    #[inline]
    fn from(global: E) -> Self {
        let mut grid =
            Self { dims: E::DIMS, global: [1; 3], local: None, offset: None, flaw: None };
        grid.global = grid.sizes(global, 1);
        grid
    }
}

/// A work-item for each element of a shape with up to three axes. Axis `d` is `get_global_id(d)`.
impl From<&[usize]> for Grid {
    fn from(shape: &[usize]) -> Self {
        match *shape {
            [] => 1.into(),
            [x] => x.into(),
            [x, y] => [x, y].into(),
            [x, y, z] => [x, y, z].into(),
            _ => Self { flaw: Some(Flaw::Rank(shape.len())), ..0.into() },
        }
    }
}

impl<G: Extent, L: Extent> From<(G, L)> for Grid {
    #[inline]
    fn from((global, local): (G, L)) -> Self {
        let mut grid = Self::from(global);
        grid.local = Some(grid.sizes(local, 1));
        grid
    }
}

impl Grid {
    /// `count` work-groups of `size` work-items.
    pub fn of_groups(count: impl Extent, size: impl Extent) -> Self {
        Self::from((count, size)).resized(usize::checked_mul)
    }

    /// The fewest work-groups of `size` that have at least `items` work-items.
    pub fn covering(items: impl Extent, size: impl Extent) -> Self {
        Self::from((items, size)).resized(|items, size| items.checked_next_multiple_of(size.max(1)))
    }

    /// The same grid with its global ids starting at `offset`.
    #[must_use]
    pub fn with_offset(mut self, offset: impl Extent) -> Self {
        self.offset = Some(self.sizes(offset, 0)).filter(|offset| *offset != [0; 3]);
        self
    }

    /// The number of work-items in each dimension.
    #[inline]
    pub fn global(&self) -> &[usize] {
        &self.global[..self.dims]
    }

    /// The work-group size in each dimension, if it is given.
    #[inline]
    pub fn local(&self) -> Option<&[usize]> {
        self.local.as_ref().map(|local| &local[..self.dims])
    }

    #[inline]
    fn sizes<E: Extent>(&mut self, extent: E, neutral: usize) -> [usize; 3] {
        if E::DIMS != self.dims {
            self.flaw = Some(Flaw::Dimensions(E::DIMS as u8));
        }
        std::array::from_fn(|dim| {
            let size = if dim < E::DIMS { extent.size(dim) } else { neutral as i128 };
            usize::try_from(size).unwrap_or_else(|_| {
                self.flaw =
                    Some(if size < 0 { Flaw::Negative(size as i64) } else { Flaw::Overflow });
                neutral
            })
        })
    }

    fn resized(mut self, resize: impl Fn(usize, usize) -> Option<usize>) -> Self {
        for (global, local) in self.global.iter_mut().zip(self.local.unwrap_or([1; 3])) {
            match resize(*global, local) {
                Some(size) => *global = size,
                None => self.flaw = Some(Flaw::Overflow),
            }
        }
        self
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        matches!(self.global, [0, _, _] | [_, 0, _] | [_, _, 0])
    }

    /// The sum cannot overflow in a grid that has passed [`Grid::check_shape`].
    #[inline]
    pub(super) fn end(&self, dim: usize) -> usize {
        self.offset.map_or(0, |offset| offset[dim]) + self.global[dim]
    }

    #[inline]
    pub(super) fn group_size(&self, dim: usize) -> Option<usize> {
        Some(self.local?[dim])
    }

    #[inline]
    pub(super) fn groups(&self, dim: usize) -> Option<usize> {
        Some(self.global[dim] / self.group_size(dim)?)
    }

    /// The checks that need no device, for a kernel that takes these dimensions, and perhaps an offset.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn check_shape(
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
        match self.local() {
            Some(local) if local.contains(&0) => {
                fail!(Grid, "the work-group size {local:?} has a 0 in it")
            }
            _ => Ok(()),
        }
    }

    /// Takes on the kernel's own work-group size if it has one, and checks against the limits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn fit(&mut self, device: &Device, kernel: &KernelLimits) -> Result<()> {
        let (dims, limits) = (self.dims, device.limits());
        if let Some(required) = kernel.required_group_size {
            if self.local.is_some_and(|local| local != required)
                || required[dims..].iter().any(|&size| size != 1)
            {
                let given = self
                    .local()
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
        let (global, Some(local)) = (self.global(), self.local()) else { return Ok(()) };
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
            let limit = match device.understates_group_size() {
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
            let size = (1..=most).rfind(|&size| self.global[longest].is_multiple_of(size));
            self.local.insert([1; 3])[longest] = size.unwrap_or(1);
        }
        if !self.is_empty() && (0..3).any(|dim| self.groups(dim) > Some(MAX_GROUPS)) {
            fail!(
                Grid,
                "the grid {:?} has more than {MAX_GROUPS} work-groups in one dimension; \
                 `Grid::covering` rounds it up to larger groups",
                self.global()
            );
        }
        Ok(())
    }

    /// Names the work-group size as the likely cause of a refusal, if it was not sure to fit.
    #[cold]
    pub(super) fn blame(&self, error: Error, kernel: &KernelLimits) -> Error {
        let sure = kernel.max_group_size;
        match self.local() {
            Some(local) if local.iter().product::<usize>() > sure => {
                let message = format!(
                    "the work-group size {local:?} needs more registers than the device has; \
                     this kernel is sure to run with {sure} work-items ({error})"
                );
                Error::new(ErrorKind::Grid, message).with_code(error.code())
            }
            _ => error,
        }
    }

    /// # Safety
    ///
    /// As for [`Command::launch`].
    #[inline]
    pub(super) unsafe fn launch(&self, command: Command, kernel: &driver::Kernel) -> Result<()> {
        // SAFETY: the caller's promise is the same, and every `Extent` has 1 to 3 dimensions.
        unsafe {
            command.launch(
                kernel,
                self.dims,
                self.offset.as_ref(),
                &self.global,
                self.local.as_ref(),
            )
        }
    }
}
