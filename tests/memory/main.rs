//! Buffers of every kind, their slices and maps, and images.

mod buffers;
mod images;
mod maps;
mod memory_kinds;
mod placement;
mod pool;
mod slices;
