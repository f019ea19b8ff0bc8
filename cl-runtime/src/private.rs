//! What the macros' output refers to. None of it is public API, and any release may change it.

#[cfg(feature = "array")]
pub use crate::array::argument::{Axes, argument, argument_mut};
pub use crate::launch::argument::Argument;
pub use crate::launch::check::{check_parameter, check_primitive, check_types};
pub use crate::launch::contract::{Expr, Inputs, Leaf, Operator, Outcome, Quality};
pub use crate::launch::declaration::{
    Declaration, Declared, Define, Describe, InScope, Signature, Source, Supplied,
};
pub use crate::launch::formula::{Formula, size_in_c};
pub use crate::launch::integers::Integers;
pub use crate::launch::launch;
pub use crate::launch::number::{Computable, Integer, Number, Operand};
pub use crate::launch::parameter::{ALIASED, OPAQUE, Parameters};
pub use crate::types::align_to::{Marker, Phantom, widest};
pub use crate::types::derived::{
    Aligned, Alignment, HasGetter, Member, SameAlignment, deny_padding, is_always_initialized,
    require_getter, verified, zeroed,
};
pub use crate::types::layout::{Constant, Field, Name, Record, Scalar};
pub use crate::types::literal::Width;
pub use crate::types::namespace::Defined;
pub use crate::types::typedef::Wanted;
