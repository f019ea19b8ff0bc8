//! The kinds of memory, and who may read and write a buffer.

use crate::driver::{Flags, Svm, UsmKind};
use crate::error::fail;
use crate::ordering::Access;
use crate::{Context, Device, Result};

/// Where a [`Buffer`](crate::Buffer) lives. Every kernel and method takes every kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Memory {
    /// The device's own memory.
    #[default]
    Device,
    /// Host memory that cannot be paged out. Transfers from and to a map of it run at the speed of
    /// the bus.
    Pinned,
    /// Host pages that the buffer owns. A device that shares the host's memory uses them without a
    /// copy.
    Host,
    /// Coarse-grained shared virtual memory, which has one address on the host and on the device.
    Svm,
    /// Fine-grained shared virtual memory.
    SvmFine,
    /// Intel's unified shared memory, on the device of the queue that creates it.
    UsmDevice,
    /// Intel's unified shared memory, on the host.
    UsmHost,
    /// Intel's unified shared memory, which moves between the host and the device that creates it.
    UsmShared,
}

impl Memory {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Device,
        Self::Pinned,
        Self::Host,
        Self::Svm,
        Self::SvmFine,
        Self::UsmDevice,
        Self::UsmHost,
        Self::UsmShared,
    ];

    pub(super) fn usm(self) -> Option<UsmKind> {
        match self {
            Self::UsmDevice => Some(UsmKind::Device),
            Self::UsmHost => Some(UsmKind::Host),
            Self::UsmShared => Some(UsmKind::Shared),
            _ => None,
        }
    }

    /// Checks that each device of `context` has this kind of memory.
    pub(super) fn check(self, context: &Context) -> Result<()> {
        if let Some(device) = context.devices().iter().find(|device| !device.supports(self)) {
            let has: Vec<_> = Self::ALL.iter().filter(|&&kind| device.supports(kind)).collect();
            let is_claimed = self.usm().is_none() && device.has_svm(self == Self::SvmFine);
            let why = Svm::check_library().err().filter(|_| is_claimed);
            let why = why.map(|why| format!(" ({why})")).unwrap_or_default();
            fail!(Unsupported, "{device} has no `Memory::{self:?}`{why}; it has {has:?}");
        }
        Ok(())
    }
}

impl Device {
    /// Whether the device has this kind of memory.
    pub fn supports(&self, memory: Memory) -> bool {
        match memory {
            Memory::Svm | Memory::SvmFine => {
                self.has_svm(memory == Memory::SvmFine) && Svm::check_library().is_ok()
            }
            _ => memory.usm().is_none_or(|kind| self.has_usm(kind)),
        }
    }
}

impl Context {
    /// Whether all devices of the context have this kind of memory, so that a buffer of it can be
    /// made.
    pub fn supports(&self, memory: Memory) -> bool {
        self.devices().iter().all(|device| device.supports(memory))
    }
}

/// What kernels may do with a buffer. Fills and copies are always allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum KernelAccess {
    /// The buffer can be passed by `&` and by `&mut`.
    #[default]
    ReadWrite,
    /// The buffer can be passed only by `&`.
    ReadOnly,
    /// The buffer can be passed only by `&mut`.
    WriteOnly,
}

/// What the host may do with a buffer once it is made. Fills and copies are always allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum HostAccess {
    /// Anything.
    #[default]
    ReadWrite,
    /// Only reads and `map`.
    ReadOnly,
    /// Only writes and `map_uninit`.
    WriteOnly,
    /// Nothing.
    NoAccess,
}

/// A kind of memory with access flags. A function that takes these options also takes a plain
/// [`Memory`].
///
/// ```
/// use cl_runtime::{BufferOptions, HostAccess, KernelAccess, Memory, prelude::*};
///
/// let queue = Queue::best()?;
/// let table = BufferOptions::new(Memory::Device).kernel(KernelAccess::ReadOnly).host(HostAccess::NoAccess);
/// let weights = Buffer::from_slice_in(&queue, &[0.25, 0.5, 0.25], table)?;
/// assert!(weights.to_vec(&queue).unwrap_err().to_string().contains("HostAccess::NoAccess"));
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BufferOptions {
    pub(crate) memory: Memory,
    kernel: KernelAccess,
    host: HostAccess,
}

/// What a command does to a buffer, as far as the access flags go.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Usage {
    KernelRead,
    KernelWrite,
    HostRead,
    HostWrite,
    /// The host both reads and writes, as through `map_mut`.
    HostUpdate,
    CopyFrom,
    /// The buffer is the target of a copy or of a fill.
    CopyTo,
}

impl BufferOptions {
    /// This kind of memory, with no restrictions.
    pub const fn new(memory: Memory) -> Self {
        Self { memory, kernel: KernelAccess::ReadWrite, host: HostAccess::ReadWrite }
    }

    /// Restricts kernels.
    #[must_use]
    pub const fn kernel(self, kernel: KernelAccess) -> Self {
        Self { kernel, ..self }
    }

    /// Restricts the host.
    #[must_use]
    pub const fn host(self, host: HostAccess) -> Self {
        Self { host, ..self }
    }

    #[inline]
    pub(crate) fn allows(self, usage: Usage) -> bool {
        match usage {
            Usage::KernelRead => self.kernel != KernelAccess::WriteOnly,
            Usage::KernelWrite => self.kernel != KernelAccess::ReadOnly,
            Usage::HostRead => matches!(self.host, HostAccess::ReadWrite | HostAccess::ReadOnly),
            Usage::HostWrite => matches!(self.host, HostAccess::ReadWrite | HostAccess::WriteOnly),
            Usage::HostUpdate => self.host == HostAccess::ReadWrite,
            Usage::CopyFrom | Usage::CopyTo => true,
        }
    }

    pub(super) fn check(self, usage: Usage) -> Result<()> {
        let action = match usage {
            _ if self.allows(usage) => return Ok(()),
            Usage::KernelRead => "a kernel cannot take it by `&`",
            Usage::KernelWrite => "a kernel cannot take it by `&mut`",
            Usage::HostRead => "the host cannot read it",
            Usage::HostWrite => "the host cannot write it",
            _ => "the host cannot both read and write it",
        };
        let flag = match usage {
            Usage::KernelRead | Usage::KernelWrite => format!("KernelAccess::{:?}", self.kernel),
            _ => format!("HostAccess::{:?}", self.host),
        };
        fail!(
            Access,
            "the buffer was made with `{flag}`, so {action}; copy it to or from one without that flag"
        )
    }

    /// The flags for the driver, which learns of no restriction but `KernelAccess::ReadOnly`.
    ///
    /// `WriteOnly` is left out because a kernel that takes `&mut` is free to read. The host's
    /// restrictions are left out because the driver takes a copy to or from USM for a host
    /// transfer.
    pub(super) fn flags(self) -> Flags {
        let flags = if self.allows(Usage::KernelWrite) { Flags::PLAIN } else { Flags::READ_ONLY };
        if self.memory == Memory::Pinned { flags.pinned() } else { flags }
    }
}

impl From<Memory> for BufferOptions {
    fn from(memory: Memory) -> Self {
        Self::new(memory)
    }
}

impl Usage {
    #[inline]
    pub fn of_kernel(access: Access) -> Self {
        if access == Access::Read { Self::KernelRead } else { Self::KernelWrite }
    }

    #[inline]
    pub fn access(self) -> Access {
        match self {
            Self::KernelRead | Self::HostRead | Self::CopyFrom => Access::Read,
            _ => Access::Write,
        }
    }
}
