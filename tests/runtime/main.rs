//! Devices, grids, programs that are made at run time, and profiling.

mod api;
mod build_errors;
mod devices;
mod driver_text;
mod grids;
mod groups;
mod includes;
mod profiling;
mod programs;
mod saved_programs;
mod spirv;
mod tuning;
mod work_items;
