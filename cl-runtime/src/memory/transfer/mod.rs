//! The commands that move an allocation's bytes: reads, writes, copies and fills.
//!
//! Each file imports only from those before it.
//!
//! - `route`: the two ends of a command, which are a pointer on the host and a route to the bytes.
//! - `ring`: moves one large transfer through pinned slabs, on several threads.
//! - `staging`: decides which transfers go through the ring, and owns the slabs.
//! - `read_write`: transfers between the host and a device.
//! - `copy`: copies and fills, which run on the device.
//! - `rect`: reads, writes and copies of a box of elements.
//! - `stand_in`: the sub-buffer or the copy that a kernel is given for a slice.
//! - `pending`, `scope`: transfers that do not wait, and so own or borrow their host memory.

mod copy;
mod pending;
mod read_write;
mod rect;
mod ring;
mod route;
mod scope;
mod staging;
mod stand_in;

pub(super) use pending::sealed::Sealed;
pub use pending::{HostMemory, Pending};
pub(super) use read_write::reserve;
pub use rect::Rect;
pub(super) use rect::{fits, padded};
pub use scope::{Scope, scope};
pub(crate) use stand_in::StandIn;
