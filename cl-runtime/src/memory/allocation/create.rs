//! Makes allocations, after checking what the devices allow.

use std::sync::{Arc, Mutex};

use super::backing::Backing;
use super::options::{BufferOptions, Memory};
use super::pool::{Pooled, Spare};
use super::state::Allocation;
use crate::error::fail;
use crate::ordering::History;
use crate::profile::{self, CommandKind, Label};
use crate::{Error, ErrorKind, Queue, Result, driver};

impl Allocation {
    /// Room for `len` elements, with undefined contents.
    pub fn new<T: Copy>(queue: &Queue, options: BufferOptions, len: usize) -> Result<Self> {
        Self::aligned::<T>(queue, options, len, align_of::<T>(), &[])
    }

    /// A copy of `data`, at a multiple of `align` on each device.
    ///
    /// # Panics
    ///
    /// If the memory is `Svm` or `UsmDevice`, which the host can write only through a command.
    #[track_caller]
    pub fn with_copy_of<T: Copy>(
        queue: &Queue,
        options: BufferOptions,
        align: usize,
        data: &[T],
    ) -> Result<Self> {
        assert!(!matches!(options.memory, Memory::Svm | Memory::UsmDevice));
        let timing = queue.timeline().recorder().map(|recorder| (recorder, profile::now()));
        let allocation = Self::aligned(queue, options, data.len(), align, data)?;
        if let Some((recorder, start)) = timing {
            recorder.add(Label::new(CommandKind::Create, size_of_val(data)), start, None);
        }
        Ok(allocation)
    }

    /// Room for `len` elements that start with `data`, at a multiple of `align` on each device.
    ///
    /// Device memory goes to the context's pool when it is dropped, unless it needs placement. Without `data`, it also comes from there.
    pub fn aligned<T: Copy>(
        queue: &Queue,
        options: BufferOptions,
        len: usize,
        align: usize,
        data: &[T],
    ) -> Result<Self> {
        driver::check_process()?;
        let context = queue.context();
        let is_pooled = options.memory == Memory::Device && !context.can_misplace(align);
        if data.is_empty()
            && let Some(spare) = Self::spare::<T>(queue, options, len, align)
        {
            return Ok(spare);
        }
        let mut allocation = Self::buffer::<T>(queue, options, len, |size| {
            let Some(rounded) = context.capacity_for(size).filter(|_| is_pooled) else {
                return Backing::placed(queue, options, size, align, data);
            };
            let pooled = |capacity| match Backing::new(queue, options, capacity, 1, data)? {
                Backing::Object(new) => {
                    Ok(Backing::Pooled(Pooled { object: Arc::new(new), capacity }))
                }
                other => Ok(other),
            };
            // The driver copies as many bytes from the host as the object has.
            let capacity = if data.is_empty() { rounded } else { size };
            pooled(capacity).or_else(|error: Error| match error.kind() {
                ErrorKind::OutOfMemory if capacity > size => pooled(size),
                _ => Err(error),
            })
        })?;
        allocation.alignment = align;
        Ok(allocation)
    }

    /// Room for `len` elements from the context's pool, if that has a spare which suits.
    pub fn spare<T>(
        queue: &Queue,
        options: BufferOptions,
        len: usize,
        align: usize,
    ) -> Option<Self> {
        let context = queue.context();
        let size =
            len.max(1).checked_mul(size_of::<T>()).filter(|_| !context.can_misplace(align))?;
        let Spare { memory, history, .. } = context.take_spare(queue, options, size)?;
        let mut allocation = Self::around(queue, options, size, Backing::Pooled(memory));
        allocation.history = history;
        Some(allocation)
    }

    /// Room for `size` bytes that a kernel writes across the bus, so that the host reads them without a transfer.
    ///
    /// It is `None` unless the context's one device has NVIDIA's extension for that.
    #[cfg(feature = "algo")]
    pub fn beside_host(queue: &Queue, size: usize) -> Result<Option<Self>> {
        let (context, options) = (queue.context(), BufferOptions::default());
        let [device] = context.devices() else { return Ok(None) };
        if !device.has_extension("cl_nv_create_buffer") {
            return Ok(None);
        }
        let create =
            |size| driver::Memory::on_host(context.raw(), device.id(), size).map(Backing::Object);
        let mut allocation = Self::buffer::<u8>(queue, options, size, create)?;
        allocation.is_beside_host = true;
        Ok(Some(allocation))
    }

    /// As [`Allocation::create`], for a buffer of `len` elements.
    pub(in crate::memory) fn buffer<T>(
        queue: &Queue,
        options: BufferOptions,
        len: usize,
        allocate: impl FnOnce(usize) -> Result<Backing>,
    ) -> Result<Self> {
        let (name, each) = (std::any::type_name::<T>(), size_of::<T>());
        let request = || format!("a buffer of {len} `{name}` of {each} bytes each");
        // An empty buffer gets one element. OpenCL has no empty buffers, and a null pointer would
        // keep a kernel from telling `Some(&empty)` from `None`.
        Self::create(queue, options, len.max(1).checked_mul(each), request, allocate)
    }

    /// Checks the kind of memory and the size, and then calls `allocate` with the size in bytes.
    ///
    /// `size` is `None` if computing it has overflowed. `request` describes the memory for errors.
    pub(in crate::memory) fn create(
        queue: &Queue,
        options: BufferOptions,
        size: Option<usize>,
        request: impl Fn() -> String,
        allocate: impl FnOnce(usize) -> Result<Backing>,
    ) -> Result<Self> {
        let (context, device) = (queue.context(), queue.device());
        options.memory.check(context)?;
        let Some(size) = size else {
            fail!(OutOfMemory, "the size of {} overflows", request());
        };
        let limit = device.limits().max_allocation;
        if size > limit {
            fail!(
                OutOfMemory,
                "{} takes {size} bytes, and the largest that {device} allows is {limit}; split the data",
                request()
            );
        }
        context.schedule().make_room()?;
        let backing =
            allocate(size).map_err(|error| error.during(format_args!("creating {}", request())))?;
        Ok(Self::around(queue, options, size, backing))
    }

    fn around(queue: &Queue, options: BufferOptions, size: usize, backing: Backing) -> Self {
        Self {
            backing,
            history: History::default(),
            maps: Mutex::default(),
            sub_buffers: Default::default(),
            is_adopted: false,
            is_beside_host: false,
            is_exposed: false.into(),
            options,
            only_device: matches!(options.memory, Memory::UsmDevice | Memory::UsmShared)
                .then(|| queue.device().clone()),
            size,
            alignment: 1,
            context: queue.context().clone(),
        }
    }

    /// Records whether the caller's own host memory happens to lie at a multiple of `align` on each
    /// device.
    pub fn note_placement(&mut self, align: usize) -> Result<()> {
        let context = &self.context;
        if context.can_misplace(align) && context.has_placed(&self.backing, align, false)? {
            self.alignment = align;
        }
        Ok(())
    }
}
