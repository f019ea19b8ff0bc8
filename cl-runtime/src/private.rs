//! What the macros' output refers to. None of it is public API, and any release may change it.

pub use cl_syntax::Passing;

#[cfg(feature = "array")]
pub use crate::array::argument::{Axes, argument, argument_mut};
#[cfg(feature = "array")]
pub use crate::array::expr::Operands;
pub use crate::kernel::OPAQUE;
pub use crate::kernel::declared::check::{check_parameter, check_primitive, check_types};
pub use crate::kernel::declared::declaration::{
    Declaration, Declared, DeclaredSource, Define, Describe, InScope, Signature, Supplied,
};
pub use crate::kernel::declared::integers::Integers;
pub use crate::kernel::declared::names::check_name;
pub use crate::launch::argument::{Argument, Quality};
pub use crate::launch::contract::{
    Contract, Expr, Formula, Inputs, Leaf, Operator, Outcome, size_in_c,
};
pub use crate::launch::declared::launch;
pub use crate::launch::named::Parameters;
pub use crate::source::Wanted;
pub use crate::types::align_to::{Marker, Phantom, widest};
pub use crate::types::derived::{
    Aligned, Alignment, HasGetter, Member, SameAlignment, deny_padding, is_always_initialized,
    require_getter, verified, zeroed,
};
pub use crate::types::layout::{Constant, Field, Name, Record, Scalar};
pub use crate::types::literal::Width;
pub use crate::types::namespace::Defined;
pub use crate::types::number::{Computable, Definable, Number, Operand};
