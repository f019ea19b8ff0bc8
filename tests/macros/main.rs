//! What `#[cl_kernel]`, `#[cl_module]` and the derives declare, and the values that then cross to a device.

mod by_value;
mod contract_macros;
mod contracts;
mod device_checks;
mod enum_constants;
mod floats;
mod generated_layouts;
mod generic_modules;
mod generics;
mod hygiene;
mod macro_widths;
mod modules;
mod named;
mod nullable;
mod other_crates;
mod parameters;
mod sources;
mod structs;
mod supplied_types;
mod vectors;
