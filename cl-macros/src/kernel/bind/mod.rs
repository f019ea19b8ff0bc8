//! The second stage: matches the Rust declaration with a kernel of the source. It writes no code.
//!
//! [`binding`] finds the kernel in each reading of the source, and keeps the forms that fit the
//! declaration. [`compare`] decides whether one form fits, and words the error if it does not.
//! [`forms`] works out which `#if` conditions select each form. [`supplied`] finds the Rust type
//! for each type that the C uses and does not define. [`body`] reads the body of a checked kernel.

pub mod binding;
pub mod body;
mod compare;
pub mod forms;
pub mod supplied;
