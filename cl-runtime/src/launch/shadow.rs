//! The step that only a sanitized kernel has: gives it a shadow of the memory that it may write.

use std::sync::Mutex;

use cl_check::{Facts, Reach, ShadowSize};

use super::argument::{Argument, Payload};
use super::enqueue::Launch;
use super::window::Windows;
use crate::kernel::{Parameter, Variant};
use crate::memory::sealed::Read;
use crate::ordering::Access;
use crate::sync::lock;
use crate::{Buffer, DeviceKind, Error, ErrorKind, Queue, Result};

/// One compute unit of a GPU is taken to hold at most so many work-groups, work-items and bytes of local memory.
const RESIDENT: [u64; 3] = [32, 2048, 256 << 10];

/// A queue's shadow, as large as its largest launch has needed. Each launch writes it, which orders them.
#[derive(Default)]
struct Kept(Mutex<Option<Buffer<u64>>>);

fn reaches(launch: Launch, parameters: &[Parameter]) -> Vec<Reach> {
    let reach = |(Argument(payload), parameter): (&Argument, &Parameter)| {
        let size = parameter.layout.size as u64;
        match *payload {
            Payload::Memory(region, access) => Reach {
                buffer: std::ptr::from_ref(region.allocation).addr(),
                bytes: region.start as u64 * size..(region.start + region.len) as u64 * size,
                is_writable: access == Access::Write,
            },
            Payload::Local(len) => {
                Reach { bytes: 0..(len as u64).saturating_mul(size), ..Reach::default() }
            }
            _ => Reach::default(),
        }
    };
    launch.arguments.iter().zip(parameters).map(reach).collect()
}

/// Whether the kernel may write some byte through one argument that it can also reach through another.
pub(super) fn has_aliases(launch: Launch, parameters: &[Parameter]) -> bool {
    let all = reaches(launch, parameters);
    all.iter()
        .enumerate()
        .any(|(index, one)| all[..index].iter().any(|other| one.is_alias_of(other)))
}

impl Launch<'_> {
    /// As [`Launch::submit_with_facts`], for a variant that takes a shadow. This adds the shadow's own facts.
    ///
    /// # Safety
    ///
    /// As for that function.
    #[cold]
    #[track_caller]
    pub(super) unsafe fn submit_with_shadow(
        self,
        variant: &mut Variant,
        facts: &mut Facts,
        windows: Option<&Windows>,
    ) -> Result<()> {
        let (Some(shadow), false) = (&variant.shadow, self.grid.is_empty()) else { return Ok(()) };
        let (queue, parameters) = (self.queue, &variant.object.parameters);
        let size =
            shadow.lay_out(&reaches(self, parameters), |bytes| self.groups_at_once(bytes), facts);
        let mut kept = lock(&queue.attached::<Kept>().0);
        let buffer = zeroed(queue, &mut kept, &size).map_err(|error| shortage(error, &size))?;
        let memory = buffer.region().allocation.object();
        // SAFETY: such a text has a `global` pointer after the facts and the record. The queue keeps the buffer.
        unsafe { variant.object.raw.set_memory(parameters.len() as u32 + 2, memory) }?;
        let arguments = &[self.arguments, &[Argument::write(Some(buffer))]].concat();
        // SAFETY: the shadow has the size that the facts give it, and is zero where the text expects that.
        // The added argument is only there to be ordered. The caller vouches for the rest.
        unsafe { Launch { arguments, ..self }.submit_with_facts(variant, facts, windows) }
    }

    /// About how many work-groups with so many bytes of local memory the device can run at once.
    fn groups_at_once(self, local_bytes: u64) -> u64 {
        let (device, product) =
            (self.queue.device(), |sizes: &[usize]| sizes.iter().product::<usize>() as u64);
        let (items, [groups, most_items, most_bytes]) =
            (self.grid.group_size().map_or(1, product), RESIDENT);
        let each = match device.kind() {
            DeviceKind::Cpu => 1,
            _ => (most_items / items).min(most_bytes / local_bytes.max(1)).clamp(1, groups),
        };
        (each * device.limits().compute_units as u64).min(product(self.grid.global()) / items)
    }
}

/// The kept buffer or a larger one, with the zeros that a launch needs.
#[track_caller]
fn zeroed<'k>(
    queue: &Queue,
    kept: &'k mut Option<Buffer<u64>>,
    size: &ShadowSize,
) -> Result<&'k mut Buffer<u64>> {
    let words = usize::try_from(size.words).unwrap_or(usize::MAX).max(1);
    match kept.take().filter(|buffer| buffer.len() >= words) {
        Some(buffer) => {
            let buffer = kept.insert(buffer);
            buffer.slice_mut(..size.zeroed as usize).fill(queue, 0).map(|()| buffer)
        }
        None => Ok(kept.insert(Buffer::zeroed(queue, words)?)),
    }
}

fn shortage(error: Error, ShadowSize { words, watched, .. }: &ShadowSize) -> Error {
    if error.kind() != ErrorKind::OutOfMemory {
        return error;
    }
    error.during(format_args!(
        "the sanitizer needs a shadow of {} bytes for the {watched} bytes that the kernel may write and for its local memory; \
         pass smaller slices, or leave the kernel out",
        u128::from(*words) * 8
    ))
}
