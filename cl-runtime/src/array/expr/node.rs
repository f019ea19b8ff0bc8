//! The tree of an expression, without its Rust types.

use std::sync::Arc;

use crate::array::Geometry;
use crate::kernel::declared::Declaration;
use crate::launch::generated::Value;
use crate::memory::Region;
use crate::{Error, ErrorKind, Layout, Queue};

/// Listing a tree and dropping it recurse. A `Drop` that did not would make an expression borrow its
/// arrays until the end of its scope.
const MAX_DEPTH: usize = 2048;

pub(super) struct Node<'a> {
    pub layout: &'static Layout,
    pub action: Action<'a>,
    depth: usize,
}

#[expect(clippy::large_enum_variant, reason = "a box would be one more allocation for each array")]
pub(super) enum Action<'a> {
    View(View<'a>),
    Value(Box<dyn Value>),
    Apply(Operation, Vec<Arc<Node<'a>>>),
    /// Building cannot fail, so the evaluation reports this.
    Fail(Error),
}

pub(super) struct View<'a> {
    /// The storage of the elements. Without one, each element is its own position, as a `u64`.
    pub region: Option<Region<'a>>,
    pub geometry: Geometry,
    /// A buffer has none.
    pub queue: Option<Queue>,
}

/// What makes a value of its operands.
#[derive(Clone, Copy)]
pub(in crate::array) enum Operation {
    /// An expression in C. `$0`, `$1` and `$2` are variables with the operands. `$T` is the type of the result, `$L` that
    /// of its lanes, and `$A` that of the first operand.
    Text(&'static str),
    /// Writes such a text, which is only needed for a new kernel.
    Written(fn() -> String),
    Function(&'static Declaration),
}

impl From<&'static str> for Operation {
    fn from(text: &'static str) -> Self {
        Self::Text(text)
    }
}

impl Operation {
    /// Numbers that no different operation has. An equal one can have others.
    pub(super) fn key(self) -> [u64; 2] {
        match self {
            Self::Text(text) => [text.as_ptr().addr(), text.len()],
            Self::Written(write) => [write as usize, 0],
            Self::Function(declaration) => [std::ptr::from_ref(declaration).addr(), 0],
        }
        .map(|word| word as u64)
    }
}

impl<'a> Node<'a> {
    pub fn new(layout: &'static Layout, mut action: Action<'a>) -> Arc<Self> {
        let mut depth = 0;
        if let Action::Apply(_, operands) = &action {
            depth = operands.iter().map(|operand| operand.depth + 1).max().unwrap_or(0);
        }
        if depth > MAX_DEPTH {
            let message = format!(
                "an expression can be {MAX_DEPTH} operations deep; evaluate a part of it first"
            );
            action = Action::Fail(Error::new(ErrorKind::InvalidInput, message));
        }
        Arc::new(Self { layout, action, depth })
    }
}
