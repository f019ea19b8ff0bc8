//! Reads the body of a checked kernel, and reports what is wrong in it or cannot be checked.
//!
//! This is for the author's comfort. Safety rests on the runtime, which reads the body again when all
//! macros and types are known.

use std::ops::RangeInclusive;
use std::sync::Arc;

use cl_syntax::tree::{Flaw, Tree};
use cl_syntax::{Error, OPEN};

use super::binding::Binding;
use crate::errors::{Errors, fail};
use crate::kernel::input::{Function, LaunchArgument, ParameterKind, ParsedSource};
use crate::spelling::tidy;

/// How many conditions on open macros are also read the other way.
const FLIPS: usize = 8;

const WAYS_OUT: &str =
    "to launch it unchecked, declare it `unsafe fn`, or vouch for it with `unsafe(in_bounds)`";

/// What a kernel's body tells its declaration.
pub struct Body {
    /// The dimensions that it is written for.
    pub dimensions: RangeInclusive<usize>,
    /// For each C parameter, a write through it.
    pub writes: Vec<Option<Error>>,
    /// The names that only Rust's types can resolve, each with the error if they do not.
    pub doubts: Vec<(Vec<Arc<str>>, Error)>,
}

/// Why a kernel cannot be a checked one.
pub enum Refusal {
    /// Its C is wrong.
    Mistake(Error),
    Unsupported(Error),
}

impl Refusal {
    pub fn error(&self) -> &Error {
        let (Self::Mistake(error) | Self::Unsupported(error)) = self;
        error
    }
}

/// The body of the kernel `name`, which the source has in the reading with this index.
///
/// A condition on an open macro can go either way, so a body is refused only if it is on both sides.
pub fn examine(source: &ParsedSource, reading: usize, name: &str) -> Result<Body, Refusal> {
    let usual = source.tree(reading, None);
    let is_open = |(question, _): &(String, bool)| {
        question.contains(OPEN) && !question.contains("__OPENCL_VERSION__") || usual.tree.is_err()
    };
    let flips =
        (0..usual.answers.len()).filter(|&index| is_open(&usual.answers[index])).take(FLIPS);
    let others = flips.map(|index| source.tree(reading, Some(index)));
    let bodies = [usual.clone()].into_iter().chain(others).filter_map(|read| match &read.tree {
        Ok(tree) => cl_syntax::with_deep_stack(|| in_tree(tree, name)),
        Err(error) => Some(Err(Refusal::Mistake(error.clone()))),
    });
    let either = bodies.reduce(|first, next| match (first, next) {
        (Ok(first), Ok(next)) => Ok(first.or(next)),
        (Err(_), Ok(only)) => Ok(only),
        (first, Err(_)) => first,
    });
    either.unwrap_or(Ok(Body::UNKNOWN))
}

/// It is `None` if the tree has no such kernel.
fn in_tree(tree: &Tree, name: &str) -> Option<Result<Body, Refusal>> {
    let kernel = tree.kernel(name)?;
    let is_mistake = |flaw: &Flaw| {
        tree.functions().any(|id| matches!(&tree[id].body, Some(Err(own)) if own.span == flaw.span))
    };
    Some(match cl_check::examine(tree, kernel) {
        Ok(report) => {
            let write = |index| {
                report
                    .write_to(index)
                    .map(|span| tree.point_at(span, "the kernel may write it here"))
            };
            let mut doubts: Vec<(Vec<Arc<str>>, Error)> = Vec::new();
            for doubt in report.doubts() {
                if doubts.iter().all(|(path, _)| *path != doubt.path) {
                    doubts.push((doubt.path.clone(), tree.explain(&doubt.flaw)));
                }
            }
            let writes = (0..tree[kernel].signature.parameters.len()).map(write).collect();
            Ok(Body { dimensions: report.outline.dimensions.clone(), writes, doubts })
        }
        Err(flaw) if is_mistake(&flaw) => Err(Refusal::Mistake(tree.explain(&flaw))),
        Err(flaw) => Err(Refusal::Unsupported(tree.explain(&flaw))),
    })
}

impl Body {
    /// For a body that can be read only at the launch.
    const UNKNOWN: Self = Self { dimensions: 1..=3, writes: Vec::new(), doubts: Vec::new() };

    /// What holds of a body that is either of the two.
    fn or(mut self, other: Self) -> Self {
        let (ours, theirs) = (&self.dimensions, &other.dimensions);
        self.dimensions = *ours.start().min(theirs.start())..=*ours.end().max(theirs.end());
        self.writes
            .iter_mut()
            .zip(other.writes)
            .for_each(|(ours, theirs)| *ours = ours.take().or(theirs));
        self.doubts.retain(|(path, _)| other.doubts.iter().any(|(theirs, _)| theirs == path));
        self
    }

    /// The body of the kernel that `function` declares as checked, unless it does not suit that declaration.
    pub fn of(function: &Function, binding: &Binding) -> syn::Result<Self> {
        // A caller's C text can be any part of a body.
        if function.defines().any(|one| one.is_text()) {
            return Ok(Self::UNKNOWN);
        }
        let body = match examine(&binding.loaded.parsed, binding.reading(), &binding.kernel().name)
        {
            Ok(body) => body,
            Err(Refusal::Mistake(error)) => fail!(&function.ident, "{error}"),
            Err(Refusal::Unsupported(error)) if function.has_result => {
                fail!(&function.ident, "this function cannot be checked: {error}")
            }
            Err(Refusal::Unsupported(error)) => {
                fail!(&function.ident, "this kernel cannot be checked: {error}\n{WAYS_OUT}")
            }
        };
        let mut errors = Errors::default();
        for (argument, write) in function.c_arguments().into_iter().zip(&body.writes) {
            if let (LaunchArgument::Declared(rust), Some(write)) = (argument, write)
                && let ParameterKind::Memory { mutable: false, .. } = rust.kind
            {
                errors.at(
                    &rust.ty,
                    format!("`{}` is declared `{}`: {write}", rust.ident, tidy(&rust.ty)),
                );
            }
        }
        errors.finish().map(|()| body)
    }
}
