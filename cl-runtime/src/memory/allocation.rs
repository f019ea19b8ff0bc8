//! One object of the driver's, and all that is known about it.

use super::mapping::Mappings;
use crate::error::fail;
use crate::ordering::{Access, History};
use crate::{Context, Queue, Result, driver};

/// What a buffer and all its slices share. OpenCL's rules on mapping hold per allocation.
pub(crate) struct Allocation {
    pub history: History,
    pub(super) mappings: Mappings,
    pub raw: driver::Memory,
    /// In bytes.
    pub size: usize,
    pub context: Context,
}

impl Allocation {
    /// Room for `len` elements, with undefined contents.
    pub fn new<T>(queue: &Queue, len: usize) -> Result<Self> {
        Self::buffer::<T>(queue, len, |size| driver::Memory::new(queue.context().raw(), size))
    }

    pub fn with_copy_of<T: Copy>(queue: &Queue, data: &[T]) -> Result<Self> {
        if data.is_empty() {
            return Self::new::<T>(queue, 0);
        }
        Self::buffer::<T>(queue, data.len(), |_| {
            driver::Memory::with_copy_of(queue.context().raw(), data)
        })
    }

    /// Checks that a command on `queue` may use it.
    #[inline]
    pub fn admit(&self, queue: &Queue, access: Access) -> Result<()> {
        if self.context == *queue.context() { self.check_maps(access) } else { self.refuse(queue) }
    }

    #[cold]
    fn refuse(&self, queue: &Queue) -> Result<()> {
        fail!(
            Context,
            "the memory belongs to another context (on {}) than the queue (on {}); \
             make both from one `Context`, or copy the data through the host",
            self.context.devices()[0].name(),
            queue.device().name()
        )
    }

    fn buffer<T>(
        queue: &Queue,
        len: usize,
        create: impl FnOnce(usize) -> Result<driver::Memory>,
    ) -> Result<Self> {
        let (name, each) = (std::any::type_name::<T>(), size_of::<T>());
        let request = || format!("a buffer of {len} `{name}` of {each} bytes each");
        // OpenCL has no empty buffers, and a kernel must be able to tell `Some(&empty)` from `None`.
        Self::create(queue, len.max(1).checked_mul(each), request, create)
    }

    /// Has `create` make the object that `request` describes. `size` is `None` if it overflows.
    pub(super) fn create(
        queue: &Queue,
        size: Option<usize>,
        request: impl Fn() -> String,
        create: impl FnOnce(usize) -> Result<driver::Memory>,
    ) -> Result<Self> {
        let (device, Some(size)) = (queue.device(), size) else {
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
        let raw =
            create(size).map_err(|error| error.during(format_args!("creating {}", request())))?;
        Ok(Self {
            history: History::default(),
            mappings: Mappings::default(),
            raw,
            size,
            context: queue.context().clone(),
        })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // The driver itself keeps the memory until the commands that use it have ended.
        self.reclaim_maps();
    }
}
