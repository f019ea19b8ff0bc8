//! The work-items of a launch.

use crate::Result;
use crate::driver::{self, Command};

mod check;
mod groups;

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
/// assert_eq!((line.global(), line.group_size(), line.with_offset(24).offset()), (&[1000][..], None, &[24][..]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    dims: usize,
    /// Each extent has neutral entries past `dims`.
    global: [usize; 3],
    local: Option<[usize; 3]>,
    offset: Option<[usize; 3]>,
    flaw: Option<Flaw>,
}

/// What was wrong with the numbers that a grid was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    pub fn group_size(&self) -> Option<&[usize]> {
        self.local.as_ref().map(|local| &local[..self.dims])
    }

    /// The first global id in each dimension.
    pub fn offset(&self) -> &[usize] {
        &self.offset.as_ref().unwrap_or(&[0; 3])[..self.dims]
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

    /// All that a grid without a flaw consists of. A work-group size or an offset that is not given is zeros.
    #[inline]
    pub(super) fn words(&self) -> [usize; 10] {
        let ([a, b, c], [[d, e, f], [g, h, i]]) =
            (self.global, [self.local, self.offset].map(Option::unwrap_or_default));
        [self.dims, a, b, c, d, e, f, g, h, i]
    }

    #[inline]
    pub(super) fn of_words(&[dims, a, b, c, d, e, f, g, h, i]: &[usize; 10]) -> Self {
        let [local, offset] =
            [[d, e, f], [g, h, i]].map(|sizes| Some(sizes).filter(|_| sizes != [0; 3]));
        Self { dims, global: [a, b, c], local, offset, flaw: None }
    }

    /// Its global size, and whether it has an offset.
    pub(super) fn shape(&self) -> ([usize; 3], bool) {
        (self.global, self.offset.is_some())
    }

    /// The sum cannot overflow in a grid that has passed [`Grid::check_shape`].
    #[inline]
    pub(super) fn end(&self, dim: usize) -> usize {
        self.offset.map_or(0, |offset| offset[dim]) + self.global[dim]
    }

    #[inline]
    pub(super) fn group_size_along(&self, dim: usize) -> Option<usize> {
        Some(self.local?[dim])
    }

    #[inline]
    pub(super) fn groups_along(&self, dim: usize) -> Option<usize> {
        Some(self.global[dim] / self.group_size_along(dim)?)
    }

    /// # Safety
    ///
    /// As for [`Command::launch`].
    #[inline]
    pub(crate) unsafe fn launch(&self, command: Command, kernel: &driver::Kernel) -> Result<()> {
        // SAFETY: the caller vouches for the kernel's arguments on this grid. `dims` comes from an
        // `Extent`, and every `Extent` has 1 to 3 dimensions.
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
