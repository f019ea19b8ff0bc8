//! Places the elements of a type that asks for more alignment than a device gives its buffers.
//!
//! A kernel's compiler counts on the type's alignment, and OpenCL has no way to ask for it, or to
//! learn where a buffer lies. So memory is allocated in ways that tend to be aligned, and a kernel
//! then reports its address. Memory that was made for another type, such as a slice that has been
//! cast, is copied for each launch instead, by `transfer::stand_in`.

use super::backing::Backing;
use super::options::{BufferOptions, Memory};
use crate::driver::{self, Command, Flags, Place};
use crate::error::fail;
use crate::program::Recipe;
use crate::{Context, Device, Queue, Result};

/// If a buffer's size is a multiple of 2 MiB, NVIDIA's driver starts the buffer at a multiple of
/// 2 MiB.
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

    /// The most bytes that a device spends on `size` bytes that were placed at a multiple of
    /// `align`.
    pub(super) fn footprint(&self, size: usize, align: usize) -> usize {
        size.next_multiple_of(if self.can_misplace(align) { LARGE_PAGE } else { 1 })
    }

    /// Whether each device has `backing` at a multiple of `align`.
    ///
    /// NVIDIA's driver can wait for all commands while it loads a kernel, which never ends if one
    /// of them is behind a closed gate. So in that case no kernel is asked, and the answer is
    /// `guess`.
    pub(super) fn has_placed(&self, backing: &Backing, align: usize, guess: bool) -> Result<bool> {
        let object = match (backing, backing.place()) {
            (Backing::Object(_) | Backing::Host(_), Place::Object(object, _)) => object,
            // A device has SVM and USM at the host's address, which was chosen to be aligned.
            _ => return Ok(true),
        };
        if self.devices()[0].quirks().waits_to_load_kernels && self.raw().gates().any_is_closed() {
            return Ok(guess);
        }
        self.devices().iter().try_fold(true, |all, device| {
            Ok(all && self.locate(object, device)?.is_multiple_of(align as u64))
        })
    }

    /// The address of `object` on `device`. The kernel runs on a new queue, so no command holds it
    /// up.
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
        // SAFETY: both parameters of `LOCATE` are global pointers. Its one work-item writes one
        // `ulong` to `answer`, and those 8 bytes are read into `address`. `run` waits for each
        // command.
        unsafe {
            kernel.set_memory(0, Some(object))?;
            kernel.set_memory(1, Some(&answer))?;
            run(&|command| command.launch(&kernel, 1, None, &[1; 3], None))?;
            run(&|command| command.blocking().read(Place::Object(&answer, 0), to, 8))?;
        }
        Ok(address)
    }
}

impl Backing {
    /// As [`Backing::new`], but each device has the memory at a multiple of `align`.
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
        let mut in_place = (options, size);
        if let Memory::Device | Memory::Pinned = options.memory {
            in_place.0.memory = Memory::Host;
        }
        let is_object = matches!(options.memory, Memory::Device | Memory::Pinned | Memory::Host);
        let ways =
            if device.is_discrete() && is_object { [padded, in_place] } else { [in_place, padded] };
        for (options, size) in ways {
            let backing = Self::new(queue, options, size, align, data)?;
            if context.has_placed(&backing, align, true)? {
                return Ok(backing);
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
