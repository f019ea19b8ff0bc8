//! One piece of the driver's memory, from its creation to its release. A buffer and all its slices
//! share one `Allocation`, and an image has one too.
//!
//! Each file imports only from those before it. The first seven do not know `Allocation`.
//!
//! - `options`: the kinds of memory, and the access flags.
//! - `block`: plain bytes on the host.
//! - `pool`: the memory of dropped temporaries, which a context keeps for reuse.
//! - `backing`: the driver's object or pointer for each kind of memory.
//! - `placement`: backing for elements that need more alignment than a device promises.
//! - `sub_buffers`, `maps`: the records of an allocation's sub-buffers, and of its maps.
//! - `state`: `Allocation` itself, and the check that a command may use it.
//! - `create`, `release`: making an allocation; undoing its maps, and dropping it.
//! - `region`: a range of an allocation, in elements or in bytes.
//! - `access`: the traits by which buffers, slices and arrays hand out their region.

mod access;
mod backing;
mod block;
mod create;
mod maps;
mod options;
mod placement;
mod pool;
mod region;
mod release;
mod state;
mod sub_buffers;

pub(crate) use access::sealed;
pub use access::{Readable, Writable};
pub(super) use backing::Backing;
pub(super) use block::{Block, Owner};
pub(super) use maps::{MapId, Mapping};
pub(crate) use options::Usage;
pub use options::{BufferOptions, HostAccess, KernelAccess, Memory};
pub(crate) use region::{Bytes, Region, slice_step};
pub(super) use state::Allocation;
