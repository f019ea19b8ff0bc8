//! The types that can live on a device, and their layout. Nothing here needs a device.

pub(crate) mod align_to;
mod checked;
mod cl_type;
pub(crate) mod compare;
#[cfg(feature = "num-complex")]
mod complex;
pub(crate) mod constant;
pub(crate) mod derived;
pub(crate) mod enums;
mod fingerprint;
pub(crate) mod layout;
pub(crate) mod literal;
pub(crate) mod message;
pub(crate) mod namespace;
pub(crate) mod number;
mod unaligned;
pub mod vector;

pub use align_to::AlignTo;
pub use checked::{Bool, ClEnum, Enum};
pub use cl_type::ClType;
pub use layout::Layout;

pub use unaligned::Unaligned;
