//! Places the elements of a type that asks for more alignment than a device gives its buffers.
//!
//! A kernel's compiler counts on the type's alignment, and OpenCL has no way to ask for it, or to
//! learn where a buffer lies. So memory is allocated in ways that tend to be aligned, and a kernel
//! then reports its address. Memory that was made for another type, such as a slice that has been
//! cast, is copied for each launch instead: see [`Proxy`](super::Proxy).

use super::allocation::{Allocation, Raw};
use super::options::{BufferOptions, Memory};
use crate::driver::{self, Command, Flags, Place};
use crate::error::fail;
use crate::program::Recipe;
use crate::{Context, Device, Queue, Result};

/// NVIDIA's driver starts a buffer of a multiple of this size at a multiple of it.
const LARGE_PAGE: usize = 2 << 20;

const LOCATE: Recipe = Recipe {
    name: "the address of a buffer",
    text: "kernel void __cl_locate(global const char *buffer, global ulong *address) {
    *address = (size_t)buffer;
}",
    options: "-cl-std=CL1.2",
};

impl Context {
    /// Whether some device can start a buffer at an address that is not a multiple of `align`.
    pub(super) fn can_misplace(&self, align: usize) -> bool {
        self.devices().iter().any(|device| align > device.limits().slice_alignment)
    }

    /// Whether each device has `raw` at a multiple of `align`.
    ///
    /// NVIDIA's driver can wait for all commands while it loads a kernel. So there, while a gate is
    /// closed, the answer is the one that is `expected` of that driver.
    fn has_placed(&self, raw: &Raw, align: usize, expected: bool) -> Result<bool> {
        // A device has SVM and USM at the host's address, which was chosen to be aligned.
        let (Place::Object(object, _), Raw::Object(_) | Raw::Host(_)) = (raw.place(), raw) else {
            return Ok(true);
        };
        if self.devices()[0].quirks().waits_to_load_kernels && self.raw().gates().any_is_closed() {
            return Ok(expected);
        }
        self.devices().iter().try_fold(true, |all, device| {
            Ok(all && self.locate(object, device)?.is_multiple_of(align as u64))
        })
    }

    /// The address of `object` on `device`. It uses a queue that no other command holds up.
    fn locate(&self, object: &driver::Memory, device: &Device) -> Result<u64> {
        let program = self.program(device, LOCATE).map_err(|rejection| rejection.error)?;
        let (mut kernel, mut address) = (program.kernel("__cl_locate")?, 0u64);
        let answer = driver::Memory::new(self.raw(), Flags::PLAIN, size_of_val(&address))?;
        let queue = driver::Queue::new(self.raw(), device.id(), true, false)?;
        let run = |enqueue: &dyn Fn(Command) -> Result<()>| {
            let (_busy, mut event) = (driver::Busy::start(), None);
            enqueue(Command::new(&queue, &[], Some(&mut event)))?;
            event.map_or(Ok(()), |event| event.wait())
        };
        let to = (&raw mut address).cast();
        // SAFETY: both parameters are global pointers. One work-item writes one `ulong`, which is
        // read into a `u64`, and each command has ended before the next line.
        unsafe {
            kernel.set_memory(0, Some(object))?;
            kernel.set_memory(1, Some(&answer))?;
            run(&|command| command.launch(&kernel, 1, None, &[1; 3], None))?;
            run(&|command| command.blocking().read(Place::Object(&answer, 0), to, 8))?;
        }
        Ok(address)
    }
}

impl Raw {
    /// As [`Raw::new`], but each device has it at a multiple of `align`.
    pub(super) fn placed<T: Copy>(
        queue: &Queue,
        options: BufferOptions,
        size: usize,
        align: usize,
        data: &[T],
    ) -> Result<Self> {
        let (context, device) = (queue.context(), queue.device());
        if !context.can_misplace(align) {
            return Self::new(queue, options, size, 1, data);
        }
        let padded = (options, size.next_multiple_of(LARGE_PAGE.max(align)));
        // A device that shares the host's memory uses aligned host pages in place.
        let in_place = match options.memory {
            Memory::Device | Memory::Pinned => (options.with_memory(Memory::Host), size),
            _ => (options, size),
        };
        let is_object = matches!(options.memory, Memory::Device | Memory::Pinned | Memory::Host);
        let ways =
            if device.is_discrete() && is_object { [padded, in_place] } else { [in_place, padded] };
        for (options, size) in ways {
            let raw = Self::new(queue, options, size, align, data)?;
            if context.has_placed(&raw, align, true)? {
                return Ok(raw);
            }
        }
        fail!(
            Unsupported,
            "its elements are aligned to {align} bytes, and {device} aligns a buffer only to {}; \
             use a smaller `repr(align)`",
            device.limits().slice_alignment
        )
    }
}

impl Allocation {
    /// Notes whether memory that was brought along happens to suit elements aligned to `align`.
    pub(super) fn check_placement(&mut self, align: usize) -> Result<()> {
        let context = &self.context;
        if context.can_misplace(align) && context.has_placed(&self.raw, align, false)? {
            self.alignment = align;
        }
        Ok(())
    }

    /// The most bytes that it takes on the device.
    pub(super) fn footprint(&self) -> usize {
        let may_be_padded = self.context.can_misplace(self.alignment);
        self.size.next_multiple_of(if may_be_padded { LARGE_PAGE } else { 1 })
    }

    /// Whether `device` may have it at an address that does not suit elements aligned to `align`.
    #[inline]
    pub fn is_misplaced(&self, device: &Device, align: usize) -> bool {
        // No device promises less than this, so the usual types cost a launch nothing.
        align > 64 && align > self.alignment.max(device.limits().slice_alignment)
    }
}
