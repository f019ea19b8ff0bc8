//! Maps, which lend a region's elements to the host as a Rust slice.
//!
//! `elements` enqueues the map command and points to the mapped elements. `guards` wraps that
//! pointer in `Map` and `MapMut`, which borrow the allocation and unmap when they are dropped.
//!
//! A guard can be forgotten, so the record of each map, and undoing it, belong to `allocation`.

mod elements;
mod guards;

pub(super) use elements::Elements;
pub use guards::{Map, MapMut};
