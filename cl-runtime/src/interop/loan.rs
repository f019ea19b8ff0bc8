//! Lends buffers to other code, whose commands are then ordered as a launch is.

use std::ffi::c_void;
use std::sync::atomic::Ordering;
use std::{fmt, mem};

use crate::error::fail;
use crate::memory::{Region, Usage};
use crate::ordering::{Access, Touch};
use crate::profile::{CommandKind, Label};
use crate::{ClType, Queue, Readable, Result, Writable};

/// Gives out the handles of buffers, which stay borrowed until it ends. From [`Queue::lend`].
pub struct Loan<'a> {
    queue: &'a Queue,
    label: Label<'static>,
    touched: Vec<Touch<'a>>,
}

/// A buffer or a slice as other code sees it, from a [`Loan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LentBuffer {
    /// The `cl_mem` of the whole buffer. Its `CL_MEM_SIZE` can be larger than the buffer.
    pub handle: *mut c_void,
    /// The elements of it that lie before those that are lent.
    pub offset: usize,
    /// The number of elements that are lent.
    pub len: usize,
}

impl Queue {
    /// Runs `work`, in which other code can enqueue commands on our buffers to [this queue](Queue::handle).
    ///
    /// Those commands are ordered as one launch with these borrows would be. This does not wait for
    /// them. Commands on another queue count too, if they wait for a [mark](Queue::mark) that is made
    /// once the buffers are lent, and this queue [waits for](Queue::wait_for) them before `work` returns.
    ///
    /// ```
    /// use cl_runtime::prelude::*;
    ///
    /// let queue = Queue::best()?;
    /// let mut numbers = Buffer::from_slice(&queue, &[1, 2, 3])?;
    /// let mut tail = numbers.slice_mut(1..);
    /// queue.lend(|loan| {
    ///     let lent = loan.write(&mut tail)?;
    ///     // Here a C library gets `queue.handle()`, `lent.handle` and `lent.offset`.
    ///     assert_eq!((lent.offset, lent.len), (1, 2));
    ///     Ok(())
    /// })?;
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The error of `work`, or else that of a command that has failed.
    #[track_caller]
    pub fn lend<'a, R>(&'a self, work: impl FnOnce(&mut Loan<'a>) -> Result<R>) -> Result<R> {
        let mut loan =
            Loan { queue: self, label: Label::new(CommandKind::Marker, 0), touched: Vec::new() };
        let outcome = work(&mut loan);
        let ended = loan.end();
        outcome.and_then(|value| ended.map(|()| value))
    }
}

impl<'a> Loan<'a> {
    /// Lends `memory` for reading, once the commands that write it have ended.
    ///
    /// # Errors
    ///
    /// If a kernel could not take it by `&`, or it is USM, which has no `cl_mem`.
    pub fn read<T: ClType>(&mut self, memory: &'a dyn Readable<T>) -> Result<LentBuffer> {
        self.add(memory.region(), Access::Read)
    }

    /// Lends `memory` for reading and writing, once the commands that use it have ended.
    ///
    /// # Errors
    ///
    /// If a kernel could not take it by `&mut`, or it is USM, which has no `cl_mem`.
    pub fn write<T: ClType>(&mut self, memory: &'a mut dyn Writable<T>) -> Result<LentBuffer> {
        self.add(memory.region_mut(), Access::Write)
    }

    fn add(&mut self, region: Region<'a>, access: Access) -> Result<LentBuffer> {
        region.admit(self.queue, Usage::of_kernel(access))?;
        let Some(object) = region.allocation.object() else {
            fail!(Unsupported, "USM has no `cl_mem` to lend; copy it to `Memory::Device`");
        };
        region.allocation.is_exposed.store(true, Ordering::Relaxed);
        let touch = region.allocation.history.touch(access);
        self.queue.timeline().start_loan(self.label, touch)?;
        self.touched.push(touch);
        Ok(LentBuffer { handle: object.handle(), offset: region.start, len: region.len })
    }

    fn end(&mut self) -> Result<()> {
        match &mem::take(&mut self.touched)[..] {
            [] => Ok(()),
            touched => self.queue.timeline().end_loan(self.label, touched),
        }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        // It has ended already, unless `work` has panicked. A failure is reported by the next command.
        let _ = self.end();
    }
}

impl fmt::Debug for Loan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loan").field("queue", self.queue).finish_non_exhaustive()
    }
}
