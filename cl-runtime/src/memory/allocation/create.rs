//! Makes allocations, after checking what the devices allow.

use std::sync::{Arc, Mutex};

use super::backing::Backing;
use super::options::{BufferOptions, Memory};
use super::pool::MIN_POOLED_SIZE;
use super::state::Allocation;
use crate::error::fail;
use crate::ordering::History;
use crate::profile::{self, CommandKind, Label};
use crate::{Queue, Result};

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

    /// Device memory for `len` undefined elements, at a multiple of `align` on each device.
    ///
    /// It comes from the context's pool and goes back there, unless it is small or needs placement.
    pub fn temporary<T: Copy>(queue: &Queue, len: usize, align: usize) -> Result<Self> {
        let (options, mut history) = (Memory::Device.into(), History::default());
        if queue.context().can_misplace(align) {
            return Self::aligned::<T>(queue, options, len, align, &[]);
        }
        let mut allocation = Self::buffer::<T>(queue, options, len, |size| {
            if let Some(pooled) = queue.context().take_from_pool(size) {
                history = pooled.history;
                return Ok(Backing::Pooled(pooled.object));
            }
            Ok(match Backing::new::<u8>(queue, options, size, 1, &[])? {
                Backing::Object(new) if size >= MIN_POOLED_SIZE => Backing::Pooled(Arc::new(new)),
                backing => backing,
            })
        })?;
        allocation.history = history;
        Ok(allocation)
    }

    /// Room for `len` elements that start with `data`, at a multiple of `align` on each device.
    fn aligned<T: Copy>(
        queue: &Queue,
        options: BufferOptions,
        len: usize,
        align: usize,
        data: &[T],
    ) -> Result<Self> {
        let allocate = |size| Backing::placed(queue, options, size, align, data);
        let mut allocation = Self::buffer::<T>(queue, options, len, allocate)?;
        allocation.alignment = align;
        Ok(allocation)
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
        Ok(Self {
            backing: allocate(size)
                .map_err(|error| error.during(format_args!("creating {}", request())))?,
            history: History::default(),
            maps: Mutex::default(),
            sub_buffers: Default::default(),
            is_adopted: false,
            options,
            only_device: matches!(options.memory, Memory::UsmDevice | Memory::UsmShared)
                .then(|| device.clone()),
            size,
            alignment: 1,
            context: context.clone(),
        })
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
