//! One piece of the driver's memory, and all that is known about it.

use std::mem::MaybeUninit;
use std::slice;
use std::sync::Arc;

use super::block::Block;
use super::mapping::Mappings;
use super::options::{BufferOptions, Memory, Usage};
use super::parts::Parts;
use crate::driver::{self, Place, Svm, Usm};
use crate::error::fail;
use crate::ordering::History;
use crate::profile::{self, CommandKind, Label};
use crate::{Context, Device, Queue, Result};

/// What drivers want of host memory in order to use it in place.
const PAGE: usize = 4096;

/// What a buffer and all its slices share. OpenCL's rules on mapping hold per allocation.
pub(crate) struct Allocation {
    pub history: History,
    pub(super) mappings: Mappings,
    pub(super) parts: Parts,
    /// Then it may have, or have had, sub-buffers that are not among its parts.
    pub(super) is_adopted: bool,
    pub(super) raw: Raw,
    pub(super) options: BufferOptions,
    /// The only device that can use it, if there is one.
    home: Option<Device>,
    /// In bytes.
    pub size: usize,
    /// Each device has it at a multiple of this many bytes, as well as of its `slice_alignment`.
    pub(super) alignment: usize,
    pub context: Context,
}

pub(super) enum Raw {
    /// The driver keeps it until the commands that use it have ended.
    Object(driver::Memory),
    /// The same, which the context keeps for another buffer afterwards.
    Spare(Arc<driver::Memory>),
    /// The driver shares the block until it destroys the object. NVIDIA's does that too early if a
    /// map is still to run, so the object is kept until its commands have ended, as SVM is.
    Host(Arc<(driver::Memory, Arc<Block>, Option<driver::Tether>)>),
    /// OpenCL lets a buffer object have SVM as its storage, so every command works on it.
    Svm(Arc<(driver::Memory, Svm)>),
    Usm(Arc<Usm>),
}

impl Raw {
    /// Its first byte.
    #[inline]
    pub fn place(&self) -> Place<'_> {
        match self {
            Self::Object(object) => Place::Object(object, 0),
            Self::Spare(object) => Place::Object(object, 0),
            Self::Host(host) => Place::Object(&host.0, 0),
            Self::Svm(svm) => Place::Object(&svm.0, 0),
            Self::Usm(usm) => Place::Usm(usm, 0),
        }
    }

    /// # Safety
    ///
    /// The block has `size` bytes, which nothing else uses while the driver shares it.
    pub unsafe fn over(
        context: &Context,
        options: BufferOptions,
        block: Arc<Block>,
        size: usize,
    ) -> Result<Self> {
        // SAFETY: the object keeps the block from now on. If that fails, the block leaks.
        let object = unsafe {
            driver::Memory::over(context.raw(), options.flags(), block.bytes.as_ptr(), size)
        }?;
        object.keep(block.clone()).map(|tether| Self::Host(Arc::new((object, block, tether))))
    }

    /// Starts with a copy of `data`, unless that is empty. The host can reach memory that is given some.
    ///
    /// Memory that has an address on the host gets one that is a multiple of `align`.
    pub fn new<T: Copy>(
        queue: &Queue,
        options: BufferOptions,
        size: usize,
        align: usize,
        data: &[T],
    ) -> Result<Self> {
        match Self::allocate(queue, options, size, align, data) {
            Err(error) if queue.context().has_made_room(&error) => {
                Self::allocate(queue, options, size, align, data)
            }
            outcome => outcome,
        }
    }

    fn allocate<T: Copy>(
        queue: &Queue,
        options: BufferOptions,
        size: usize,
        align: usize,
        data: &[T],
    ) -> Result<Self> {
        let (context, flags) = (queue.context().raw(), options.flags());
        // SAFETY: each caller has just allocated `size` bytes there, which hold `data`.
        let fill = |bytes: *mut u8| unsafe {
            bytes.copy_from_nonoverlapping(data.as_ptr().cast(), size_of_val(data))
        };
        match options.memory {
            memory if let Some(kind) = memory.usm() => {
                // SAFETY: `Allocation::create` has asked the device, and the drop retires it.
                let usm = unsafe { Usm::new(context, queue.device().id(), kind, size, align) }?;
                fill(usm.at(0, size));
                Ok(Self::Usm(Arc::new(usm)))
            }
            Memory::Svm | Memory::SvmFine => {
                // SAFETY: as above, for each device.
                let svm =
                    unsafe { Svm::new(context, size, align, options.memory == Memory::SvmFine) }?;
                fill(svm.bytes.as_ptr());
                // SAFETY: the SVM is freed after the object and its commands, and used only through it.
                let object =
                    unsafe { driver::Memory::over(context, flags, svm.bytes.as_ptr(), size) }?;
                Ok(Self::Svm(Arc::new((object, svm))))
            }
            Memory::Host => {
                let block = Block::new(size.next_multiple_of(PAGE), PAGE.max(align))?;
                fill(block.bytes.as_ptr());
                // SAFETY: the block is fresh, and large enough.
                unsafe { Self::over(queue.context(), options, Arc::new(block), size) }
            }
            _ if data.is_empty() => driver::Memory::new(context, flags, size).map(Self::Object),
            _ if size > size_of_val(data) => {
                let padded = Block::new(size, 1)?;
                fill(padded.bytes.as_ptr());
                let first = padded.bytes.as_ptr().cast::<MaybeUninit<u8>>();
                // SAFETY: the block has that many bytes, which need not be initialized.
                let bytes = unsafe { slice::from_raw_parts(first, size) };
                driver::Memory::with_copy_of(context, flags, bytes).map(Self::Object)
            }
            _ => driver::Memory::with_copy_of(context, flags, data).map(Self::Object),
        }
    }
}

impl Allocation {
    /// Room for `len` elements, with undefined contents.
    pub fn new<T: Copy>(queue: &Queue, options: BufferOptions, len: usize) -> Result<Self> {
        Self::aligned::<T>(queue, options, len, align_of::<T>())
    }

    /// As [`Allocation::new`], at a multiple of `align` on each device.
    pub(super) fn aligned<T: Copy>(
        queue: &Queue,
        options: BufferOptions,
        len: usize,
        align: usize,
    ) -> Result<Self> {
        let mut allocation = Self::buffer::<T>(queue, options, len, |size| {
            Raw::placed::<T>(queue, options, size, align, &[])
        })?;
        allocation.alignment = align;
        Ok(allocation)
    }

    /// A copy of `data`, at a multiple of `align` on each device.
    ///
    /// # Panics
    ///
    /// If the memory is of a kind that the host cannot fill by itself.
    #[track_caller]
    pub fn with_copy_of<T: Copy>(
        queue: &Queue,
        options: BufferOptions,
        align: usize,
        data: &[T],
    ) -> Result<Self> {
        assert!(!matches!(options.memory, Memory::Svm | Memory::UsmDevice));
        let timing = queue.timeline().recorder().map(|recorder| (recorder, profile::now()));
        let mut allocation = Self::buffer::<T>(queue, options, data.len(), |size| {
            Raw::placed(queue, options, size, align, data)
        })?;
        allocation.alignment = align;
        if let Some((recorder, start)) = timing {
            recorder.add(Label::new(CommandKind::Create, size_of_val(data)), start, None);
        }
        Ok(allocation)
    }

    pub(super) fn buffer<T>(
        queue: &Queue,
        options: BufferOptions,
        len: usize,
        create: impl FnOnce(usize) -> Result<Raw>,
    ) -> Result<Self> {
        let (name, each) = (std::any::type_name::<T>(), size_of::<T>());
        let request = || format!("a buffer of {len} `{name}` of {each} bytes each");
        // OpenCL has no empty buffers, and a kernel must be able to tell `Some(&empty)` from `None`.
        Self::create(queue, options, len.max(1).checked_mul(each), request, create)
    }

    /// Has `create` make the memory that `request` describes. `size` is `None` if it overflows.
    pub(super) fn create(
        queue: &Queue,
        options: BufferOptions,
        size: Option<usize>,
        request: impl Fn() -> String,
        create: impl FnOnce(usize) -> Result<Raw>,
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
            raw: create(size)
                .map_err(|error| error.during(format_args!("creating {}", request())))?,
            history: History::default(),
            mappings: Mappings::default(),
            parts: Parts::default(),
            is_adopted: false,
            options,
            home: matches!(options.memory, Memory::UsmDevice | Memory::UsmShared)
                .then(|| device.clone()),
            size,
            alignment: 1,
            context: context.clone(),
        })
    }

    /// Its first byte.
    #[inline]
    pub fn place(&self) -> Place<'_> {
        self.raw.place()
    }

    /// The driver's object, which USM does not have.
    pub fn object(&self) -> Option<&driver::Memory> {
        if let Place::Object(object, _) = self.place() { Some(object) } else { None }
    }

    /// Checks that a command on `queue` may use it.
    #[inline]
    pub fn admit(&self, queue: &Queue, usage: Usage) -> Result<()> {
        if self.context != *queue.context() || self.home.is_some() || !self.options.allows(usage) {
            self.check_rights(queue, usage)?;
        }
        self.history.check_maps(usage.access())
    }

    #[cold]
    fn check_rights(&self, queue: &Queue, usage: Usage) -> Result<()> {
        if self.context != *queue.context() {
            fail!(
                Context,
                "the memory belongs to another context (on {}) than the queue (on {}); \
                 make both from one `Context`, or copy the data through the host",
                self.context.devices()[0].name(),
                queue.device().name()
            );
        }
        if let Some(home) = self.home.as_ref().filter(|home| *home != queue.device()) {
            let (memory, device) = (self.options.memory, queue.device());
            fail!(
                Context,
                "this `Memory::{memory:?}` belongs to {home}, and the queue to another device, {device}; use `Memory::UsmHost`"
            );
        }
        self.options.check(usage)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if driver::is_forked() {
            return;
        }
        self.reclaim_maps();
        // The sub-buffers go before the memory that they lie over.
        let kept: Box<dyn Send> = match (self.take_parts(), &self.raw) {
            // With sub-buffers it is no spare: they would be destroyed under its next user's commands.
            (None, Raw::Spare(object)) => return self.spare(object.clone()),
            (None, Raw::Object(_)) => {
                return self.context.schedule().count_released(self.footprint(), &self.history);
            }
            (parts, Raw::Object(_) | Raw::Spare(_)) => Box::new(parts),
            (parts, Raw::Host(host)) => Box::new((parts, host.clone())),
            (parts, Raw::Svm(svm)) => Box::new((parts, svm.clone())),
            (_, Raw::Usm(usm)) => Box::new(usm.clone()),
        };
        self.context.schedule().retire(self.footprint(), kept);
    }
}
