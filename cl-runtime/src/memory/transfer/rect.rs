//! Boxes of elements in buffers that hold rows and planes.

use crate::error::fail;
use crate::memory::allocation::{Allocation, Memory, Region, Usage};
use crate::ordering::Access;
use crate::profile::{CommandKind, Label};
use crate::{ClType, Queue, Result};

/// A box of elements in a buffer that holds rows, or planes of rows, with x counting fastest.
///
/// ```
/// use cl_runtime::{Rect, prelude::*};
///
/// let queue = Queue::best()?;
/// let table = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6, 7, 8, 9])?;
/// let mut corner = [0; 4];
/// table.read_rect(&queue, Rect::new([1, 1], [2, 2], [3, 3]), &mut corner)?;
/// assert_eq!(corner, [5, 6, 8, 9]);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    origin: [usize; 3],
    size: [usize; 3],
    shape: [usize; 3],
}

impl Rect {
    /// The box of `size` at `origin`, in a buffer whose elements make up `shape`. `N` is 2 or 3.
    pub fn new<const N: usize>(origin: [usize; N], size: [usize; N], shape: [usize; N]) -> Self {
        const { assert!(N == 2 || N == 3, "a `Rect` has 2 or 3 dimensions") };
        Self { origin: padded(&origin, 0), size: padded(&size, 1), shape: padded(&shape, 1) }
    }

    /// A box of the same size, in a buffer that holds nothing else.
    fn packed(self) -> Self {
        Self { origin: [0; 3], shape: self.size, ..self }
    }

    /// The number of elements in the box, after checking that the box lies within its shape, and
    /// that the shape fits in a buffer of `len` elements.
    fn count(self, len: usize) -> Result<usize> {
        let Self { origin, size, shape } = self;
        if !fits(origin, size, shape) {
            fail!(
                InvalidInput,
                "a box of {size:?} at {origin:?} does not fit in the shape {shape:?}"
            );
        }
        if shape.into_iter().try_fold(1, usize::checked_mul).is_none_or(|needed| needed > len) {
            fail!(InvalidInput, "the shape {shape:?} does not fit in {len} elements");
        }
        Ok(if size.contains(&0) { 0 } else { size.iter().product() })
    }

    /// The index in the buffer at which row `y` of plane `z` of the box starts.
    fn row(self, y: usize, z: usize) -> usize {
        let Self { origin, shape, .. } = self;
        ((origin[2] + z) * shape[1] + origin[1] + y) * shape[0] + origin[0]
    }
}

/// All three axes, with `neutral` for those that are not given.
pub(in crate::memory) fn padded(axes: &[usize], neutral: usize) -> [usize; 3] {
    std::array::from_fn(|axis| axes.get(axis).copied().unwrap_or(neutral))
}

/// Whether the box of `size` at `origin` lies within `shape`.
pub(in crate::memory) fn fits(origin: [usize; 3], size: [usize; 3], shape: [usize; 3]) -> bool {
    (0..3).all(|axis| origin[axis].checked_add(size[axis]).is_some_and(|end| end <= shape[axis]))
}

impl Region<'_> {
    #[track_caller]
    pub(crate) fn copy_rect_from<T: ClType>(
        self,
        queue: &Queue,
        to: Rect,
        source: Region,
        from: Rect,
    ) -> Result<()> {
        let (count, _) = (to.count(self.len)?, from.count(source.len)?);
        if to.size != from.size {
            let (from, to) = (from.size, to.size);
            fail!(InvalidInput, "a box of {from:?} cannot be copied to one of {to:?}");
        }
        self.admit(queue, Usage::CopyTo)?;
        source.admit(queue, Usage::CopyFrom)?;
        if count == 0 {
            return Ok(());
        }
        let ([width, height, depth], each) = (to.size, size_of::<T>());
        let objects = self.allocation.object().zip(source.allocation.object());
        // USM has no command that copies a box, and within one buffer OpenCL wants both boxes to
        // have one shape. So in those two cases each row is copied by a command of its own.
        let Some((target, origin)) =
            objects.filter(|_| !std::ptr::eq(self.allocation, source.allocation))
        else {
            for row in 0..height * depth {
                let [to, from] = [to, from].map(|rect| rect.row(row % height, row / height));
                self.slice(to..to + width)
                    .copy_from::<T>(queue, source.slice(from..from + width))?;
            }
            return Ok(());
        };
        let strided = |object, region: Region, rect: Rect| {
            let row = rect.shape[0] * each;
            (object, (region.start + rect.row(0, 0)) * each, [row, row * rect.shape[1]])
        };
        let (from, to) = (strided(origin, source, from), strided(target, self, to));
        let read = source.allocation.history.touch(Access::Read);
        let touched = [read, self.allocation.history.touch(Access::Write)].into_iter();
        queue.timeline().submit(Label::new(CommandKind::Copy, count * each), touched, |command| {
            command.copy_box(from, to, [width * each, height, depth])
        })
    }

    /// Packs the box into a new buffer on the device first, so that the bus carries one run of
    /// bytes.
    #[track_caller]
    pub(crate) fn read_rect<T: ClType>(
        self,
        queue: &Queue,
        from: Rect,
        out: &mut [T],
    ) -> Result<()> {
        self.admit(queue, Usage::HostRead)?;
        let len = self.packed_len(from, out.len())?;
        let allocation = Allocation::new::<T>(queue, Memory::Device.into(), len)?;
        let packed = allocation.region(len);
        packed.copy_rect_from::<T>(queue, from.packed(), self, from)?;
        packed.read(queue, out)
    }

    #[track_caller]
    pub(crate) fn write_rect<T: ClType>(self, queue: &Queue, to: Rect, data: &[T]) -> Result<()> {
        self.admit(queue, Usage::HostWrite)?;
        let len = self.packed_len(to, data.len())?;
        let allocation = Allocation::with_copy_of(queue, Memory::Device.into(), 1, data)?;
        self.copy_rect_from::<T>(queue, to, allocation.region(len), to.packed())
    }

    /// The number of elements in `rect`, after checking that the host's slice has as many: `given`.
    fn packed_len(self, rect: Rect, given: usize) -> Result<usize> {
        let (count, size) = (rect.count(self.len)?, rect.size);
        if count != given {
            fail!(
                InvalidInput,
                "a box of {size:?} has {count} elements, but the slice has {given}"
            );
        }
        Ok(count)
    }
}
