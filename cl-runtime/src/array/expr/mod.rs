//! Lazy expressions over arrays, each of which is evaluated by one checked kernel.
//!
//! 1. [`operators`] and [`methods`] build a tree of [`node`]s. Nothing is checked then but the types.
//! 2. An evaluation lists that tree as a [`formula`], and finds its shape.
//! 3. [`walk`] merges the axes that all operands step through alike.
//! 4. [`source`] gives a template its arguments and macros. [`assign`] and [`pass`] each have a template.
//!    [`reduce`] chains passes, and [`folds`] says what each of the [`reductions`] folds with.

pub use reductions::OneAxis;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use ndarray::{DimMax, Dimension, Ix0, Ix1, Order};

use super::{ArrayBase, ArrayView, Data, Geometry, PerAxis};
use crate::kernel::declared::Declared;
use crate::{Buffer, ClType, Queue, Result, Slice, SliceMut};

mod assign;
mod folds;
mod formula;
mod methods;
mod node;
mod operators;
mod pass;
mod reduce;
mod reductions;
mod source;
mod walk;

use formula::Formula;
pub(super) use node::Operation;
use node::{Action, Node, View};

/// Arithmetic on arrays that has not been done yet, with elements of `T` and the dimensions `D`.
///
/// Operators and methods on arrays make one. It borrows its arrays, and is cheap to clone.
/// [`Expr::eval`], [`ArrayBase::assign`] and each reduction evaluate it, without a temporary array.
///
/// ```
/// use cl_runtime::array::Array;
/// use cl_runtime::ndarray::array;
///
/// let queue = cl_runtime::Queue::best()?;
/// let x = Array::from_ndarray(&queue, &array![[1.0f32, 2.0], [3.0, 4.0]])?;
/// let symmetric = 0.5 * (&x + x.t());
/// assert_eq!(symmetric.eval()?.to_ndarray()?, array![[1.0, 2.5], [2.5, 4.0]]);
/// assert_eq!(symmetric.pow2().max()?, 16.0);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[must_use = "an expression computes nothing until it is evaluated, assigned or reduced"]
pub struct Expr<'a, T, D> {
    node: Arc<Node<'a>>,
    types: PhantomData<fn() -> (T, D)>,
}

/// What can be an operand of an expression. It is sealed.
///
/// That is an expression, a borrowed array or buffer, a view, a slice, or a single value of any `ClType`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an operand of an expression",
    note = "an operand is an expression, `&array`, a view, `&buffer`, a slice of a buffer, or a single `ClType`"
)]
pub trait IntoExpr<'a>: sealed::Sealed {
    /// The type of an element.
    type Elem: ClType;
    /// Its dimensions. A single value has none, and a buffer has one.
    type Dim: Dimension;

    /// It as an expression.
    fn into_expr(self) -> Expr<'a, Self::Elem, Self::Dim>;
}

/// What [`ArrayBase::assign`] takes a reference to: an array, an expression, or a pointer to either. It is sealed.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an array or an expression")]
pub trait AsExpr: sealed::Assignable {
    /// The type of an element.
    type Elem: ClType;
    /// Its dimensions.
    type Dim: Dimension;

    /// It as an expression.
    fn as_expr(&self) -> Expr<'_, Self::Elem, Self::Dim>;
}

/// The type that [`#[cl_function]`](crate::cl_function) declares beside the function, under the same name. Only that attribute implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a C function",
    note = "declare one with `#[cl_function]`"
)]
pub trait ClFunction: Declared {
    /// A tuple of the types that it takes.
    type Parameters;
    /// The type that it returns.
    type Output: ClType;
}

mod sealed {
    pub trait Sealed {}
    pub trait Assignable {}
}

impl<'a, T: ClType, D> Expr<'a, T, D> {
    fn new(action: Action<'a>) -> Self {
        Self { node: Node::new(T::LAYOUT, action), types: PhantomData }
    }

    fn apply<const N: usize>(
        operation: impl Into<Operation>,
        operands: [Arc<Node<'a>>; N],
    ) -> Self {
        Self::new(Action::Apply(operation.into(), operands.into()))
    }

    /// The same elements, under dimensions that the caller knows to be theirs.
    fn with_rank<E>(self) -> Expr<'a, T, E> {
        Expr { node: self.node, types: PhantomData }
    }

    /// The shape that its operands are broadcast to.
    ///
    /// # Errors
    ///
    /// If two of them do not fit each other.
    pub fn shape(&self) -> Result<PerAxis<usize>> {
        Formula::of(&self.node).map(|formula| formula.shape)
    }

    fn expr(&self) -> Self {
        self.clone()
    }
}

impl Expr<'_, u64, Ix1> {
    /// The numbers below `len`.
    pub(super) fn counting(queue: &Queue, len: usize) -> Self {
        let (geometry, queue) =
            (Geometry::packed(PerAxis::of([len]), Order::C), Some(queue.clone()));
        let view = geometry.map(|geometry| View { region: None, geometry, queue });
        Self::new(view.map_or_else(Action::Fail, Action::View))
    }
}

impl<S: Data, D: Dimension> ArrayBase<S, D> {
    /// Its elements as an expression. Only [`Expr::cast`] needs that, since an array has all other methods of one.
    pub fn expr(&self) -> Expr<'_, S::Elem, D> {
        let (region, queue) = (Some(self.data.elements().region()), Some(self.queue.clone()));
        Expr::new(Action::View(View { region, geometry: self.geometry, queue }))
    }
}

impl<T, D> Clone for Expr<'_, T, D> {
    fn clone(&self) -> Self {
        Self { node: self.node.clone(), types: PhantomData }
    }
}

impl<T: ClType, D> fmt::Debug for Expr<'_, T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape() {
            Ok(shape) => write!(f, "Expr({:?}, shape {shape:?})", T::LAYOUT),
            Err(error) => write!(f, "Expr({:?}: {error})", T::LAYOUT),
        }
    }
}

macro_rules! operands {
    ($([$($generics:tt)*] $type:ty: $elem:ty, $dim:ty, |$given:ident| $expr:expr;)+) => {$(
        impl<'a, $($generics)*> sealed::Sealed for $type {}

        #[diagnostic::do_not_recommend]
        impl<'a, $($generics)*> IntoExpr<'a> for $type {
            type Elem = $elem;
            type Dim = $dim;

            fn into_expr(self) -> Expr<'a, $elem, $dim> {
                let $given = self;
                $expr
            }
        }
    )+};
}

operands! {
    [T: ClType] T: T, Ix0, |value| Expr::new(Action::Value(Box::new(value)));
    [T: ClType, D: Dimension] Expr<'a, T, D>: T, D, |expr| expr;
    [T: ClType, D: Dimension] &Expr<'a, T, D>: T, D, |expr| expr.clone();
    [S: Data, D: Dimension] &'a ArrayBase<S, D>: S::Elem, D, |array| array.expr();
    [T: ClType, D: Dimension] ArrayView<'a, T, D>: T, D, |view| {
        let (region, queue) = (Some(view.data.long_lived_region()), Some(view.queue));
        Expr::new(Action::View(View { region, geometry: view.geometry, queue }))
    };
    [T: ClType] Slice<'a, T>: T, Ix1, |slice| {
        let (region, geometry) = (Some(slice.long_lived_region()), Geometry::line(slice.len()));
        Expr::new(Action::View(View { region, geometry, queue: None }))
    };
    [T: ClType] &Slice<'a, T>: T, Ix1, |slice| (*slice).into_expr();
    [T: ClType] &'a SliceMut<'_, T>: T, Ix1, |slice| slice.slice(..).into_expr();
    [T: ClType] &'a Buffer<T>: T, Ix1, |buffer| buffer.slice(..).into_expr();
}

macro_rules! assignable {
    ($([$($generics:tt)*] $type:ty: $elem:ty, $dim:ty, $expr:expr;)+) => {$(
        impl<$($generics)*> sealed::Assignable for $type {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> AsExpr for $type {
            type Elem = $elem;
            type Dim = $dim;

            fn as_expr(&self) -> Expr<'_, $elem, $dim> {
                $expr(self)
            }
        }
    )+};
}

assignable! {
    [S: Data, D: Dimension] ArrayBase<S, D>: S::Elem, D, Self::expr;
    [T: ClType, D: Dimension] Expr<'_, T, D>: T, D, Self::expr;
    [P: std::ops::Deref<Target: AsExpr>] P:
        <P::Target as AsExpr>::Elem, <P::Target as AsExpr>::Dim, P::Target::as_expr;
}

/// The arguments of a call of a `#[cl_function]`, which are broadcast to the dimensions `D`.
///
/// The declared function has checked their element types.
pub struct Operands<'a, D>(Vec<Arc<Node<'a>>>, PhantomData<D>);

impl Operands<'_, Ix0> {
    /// Those of a function without parameters.
    pub const NONE: Self = Self(Vec::new(), PhantomData);
}

impl<'a, D: Dimension> Operands<'a, D> {
    /// The first alone.
    pub fn of(first: impl IntoExpr<'a, Dim = D>) -> Self {
        Self(vec![first.into_expr().node], PhantomData)
    }

    /// These and one more.
    pub fn and<R: IntoExpr<'a>>(mut self, next: R) -> Operands<'a, <D as DimMax<R::Dim>>::Output>
    where
        D: DimMax<R::Dim>,
    {
        self.0.push(next.into_expr().node);
        Operands(self.0, PhantomData)
    }

    /// The expression that calls `F`.
    pub fn call<F: ClFunction>(self) -> Expr<'a, F::Output, D> {
        Expr::new(Action::Apply(Operation::Function(F::DECLARATION), self.0))
    }
}
