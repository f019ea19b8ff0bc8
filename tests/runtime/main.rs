//! Devices, grids, programs that are made at run time, and profiling.

mod api;
mod devices;
mod grids;
mod profiling;
mod programs;
mod saved_programs;
