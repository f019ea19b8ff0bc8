//! Copies and fills, which run on the device while the host goes on.

use std::iter;

use super::route::Route;
use crate::driver::Command;
use crate::memory::allocation::{Allocation, Bytes, Memory, Region, Usage};
use crate::ordering::Access;
use crate::profile::{CommandKind, Label};
use crate::{Queue, Result};

/// The bytes of the largest pattern that OpenCL's fill command takes.
const MAX_PATTERN: usize = 128;
/// From this many bytes on, a fill gains more from a wider pattern than making that costs.
const LONG_FILL: usize = 16 << 10;
/// Where the fill command cannot be used, this many bytes are uploaded, and copies double them.
const SEED_BYTES: usize = 64 << 10;

impl Region<'_> {
    #[track_caller]
    pub(crate) fn copy_from<T>(self, queue: &Queue, source: Region) -> Result<()> {
        self.matching::<T>("the source", source.len)?.copy_from(queue, source.bytes::<T>())
    }
}

impl Bytes<'_> {
    /// Copies `source`, which has the same size and does not overlap these bytes.
    #[track_caller]
    pub(super) fn copy_from(self, queue: &Queue, source: Bytes) -> Result<()> {
        let to = Route::admit(self, queue, Usage::CopyTo)?;
        let (to, from) = match to.zip(Route::admit(source, queue, Usage::CopyFrom)?) {
            None => return Ok(()),
            // Sub-buffers start at aligned offsets, so two of one allocation could overlap.
            Some(_) if std::ptr::eq(self.allocation, source.allocation) => {
                (Route::direct(self), Route::direct(source))
            }
            Some(routes) => routes,
        };
        let is_device_usm = |bytes: Bytes| bytes.allocation.options.memory == Memory::UsmDevice;
        let is_object = |bytes: Bytes| bytes.allocation.object().is_some();
        if is_device_usm(self) && is_object(source) || is_device_usm(source) && is_object(self) {
            // No command takes both a buffer object and device USM, so the bytes go through host
            // USM.
            let between = Allocation::new::<u8>(queue, Memory::UsmHost.into(), self.size)?;
            between.bytes(0, self.size).copy_from(queue, source)?;
            return self.copy_from(queue, between.bytes(0, self.size));
        }
        let touched = [from.touch(Access::Read), to.touch(Access::Write)].into_iter();
        // SAFETY: the target is borrowed mutably or is new, so it does not overlap the source. The
        // pair of device USM and a buffer object has been dealt with above.
        let copy = |command: Command| unsafe { command.copy(from.place(), to.place(), self.size) };
        queue.timeline().submit(Label::new(CommandKind::Copy, self.size), touched, copy)
    }

    /// Writes `data`, which has the same size. It goes through a new allocation, so nothing waits.
    #[track_caller]
    pub fn upload<T: Copy>(self, queue: &Queue, data: &[T]) -> Result<()> {
        let kind = self.allocation.object().map_or(Memory::UsmHost, |_| Memory::Device);
        let copy = Allocation::with_copy_of(queue, kind.into(), 1, data)?;
        self.copy_from(queue, copy.bytes(0, self.size))
    }

    #[track_caller]
    pub fn zero(self, queue: &Queue) -> Result<()> {
        if queue.device().quirks().loses_track_of_fills && self.size > 0 {
            // After a fill, this driver takes all bytes but those of one pattern for uninitialized.
            let (route, zeros) = (Route::direct(self), vec![0u8; self.size]);
            let label = Label::new(CommandKind::Fill, self.size);
            return queue.timeline().block_on(label, route.touch(Access::Write), |command| {
                // SAFETY: `zeros` has `self.size` bytes, and `block_on` waits for the command.
                unsafe { command.write(route.place(), zeros.as_ptr(), self.size) }
            });
        }
        self.fill(queue, &[0u8; 16][..self.widest_pattern()])
    }

    /// The longest pattern of up to 16 bytes that fits. Some drivers store one pattern at a time.
    fn widest_pattern(self) -> usize {
        1 << (self.offset | self.size | 16).trailing_zeros()
    }

    /// Repeats `pattern` over the bytes. Their offset and their size are multiples of its size.
    #[track_caller]
    pub fn fill<T: Copy>(self, queue: &Queue, pattern: &[T]) -> Result<()> {
        let Some(route) = Route::admit(self, queue, Usage::CopyTo)? else { return Ok(()) };
        let (place, touched) = (route.place(), iter::once(route.touch(Access::Write)));
        let period = size_of_val(pattern);
        if period.is_power_of_two()
            && period <= MAX_PATTERN
            && ((self.offset + self.size) / period <= 1 << 30
                || !queue.device().quirks().overflows_in_long_fills)
        {
            let is_widened = self.size >= LONG_FILL && period < self.widest_pattern();
            let widened = is_widened.then(|| pattern.repeat(self.widest_pattern() / period));
            let fill = |command: Command| {
                command.fill(place, self.size, widened.as_deref().unwrap_or(pattern))
            };
            let label = Label::new(CommandKind::Fill, self.size);
            return queue.timeline().submit(label, touched, fill);
        }
        let seed = pattern.repeat((SEED_BYTES.min(self.size) / period).max(1));
        let mut filled = size_of_val(&*seed);
        Self { size: filled, ..self }.upload(queue, &seed)?;
        while filled < self.size {
            let more = filled.min(self.size - filled);
            // SAFETY: both ends are in one allocation, so they are of one kind of memory. They do
            // not overlap, because `more` is at most `filled`.
            let copy = |command: Command| unsafe { command.copy(place, place.plus(filled), more) };
            queue.timeline().submit(Label::new(CommandKind::Copy, more), touched.clone(), copy)?;
            filled += more;
        }
        Ok(())
    }
}
