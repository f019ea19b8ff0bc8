//! N-dimensional arrays: a buffer with a shape, strides and an offset, which knows its queue.
//!
//! Kernels take them, and arithmetic on them builds an [`Expr`]. They follow the names of [`ndarray`], whose
//! dimensions and [`s![]`](ndarray::s) they take.
//!
//! ```
//! use cl_runtime::array::Array;
//! use cl_runtime::ndarray::{array, s};
//!
//! let queue = cl_runtime::Queue::best()?;
//! let mut a = Array::from_ndarray(&queue, &array![[1, 2, 3], [4, 5, 6]])?;
//! a.slice_mut(s![.., ..;2]).fill(0)?;
//! assert_eq!(a.t().cast::<f32>()?.to_ndarray()?, array![[0.0, 0.0], [2.0, 5.0], [0.0, 0.0]]);
//! # Ok::<(), cl_runtime::Error>(())
//! ```

use std::marker::PhantomData;

use ndarray::{Axis, Dimension, Ix0, Ix1, Ix2, Ix3, Ix4, Ix5, Ix6, IxDyn};

use crate::{Buffer, Queue, Readable, Slice, SliceMut};

pub(crate) mod argument;
mod cast;
mod copy;
mod create;
mod data;
mod element;
pub(crate) mod expr;
mod geometry;
mod host;
mod per_axis;
mod print;
mod random;
mod ranges;
mod reshape;
mod update;
mod views;

pub use cast::Cast;
pub use data::{Cow, Data, DataMut};
pub use element::{
    Bits, Composite, Floating, Fractional, Integral, Mix, Numeric, Ordered, Real, Truth,
};
pub use expr::{AsExpr, ClFunction, Expr, IntoExpr, OneAxis};
pub use host::{ArrayMap, ArrayMapMut};
pub use per_axis::{MAX_RANK, PerAxis};
pub use random::Random;
pub use reshape::INFER;

use geometry::Geometry;

/// An array in device memory, with the storage `S` and the dimensions `D`.
///
/// It is usually named as [`Array`], [`ArrayView`] or [`ArrayViewMut`]. No element of one that can
/// be written is reached by two indices.
#[derive(Clone)]
pub struct ArrayBase<S, D> {
    data: S,
    /// It stays inside `data`, and has the rank of `D`.
    geometry: Geometry,
    queue: Queue,
    dimension: PhantomData<D>,
}

/// An array that owns its buffer.
pub type Array<T, D> = ArrayBase<Buffer<T>, D>;
/// An array that borrows its elements for reading.
pub type ArrayView<'a, T, D> = ArrayBase<Slice<'a, T>, D>;
/// An array that borrows its elements for writing.
pub type ArrayViewMut<'a, T, D> = ArrayBase<SliceMut<'a, T>, D>;
/// A view, or a copy where there could be none. From [`ArrayBase::to_shape`].
pub type CowArray<'a, T, D> = ArrayBase<Cow<'a, T>, D>;

macro_rules! ranks {
    ($($alias:ident = $dimension:ident, $axes:literal;)+) => {$(
        #[doc = concat!("An [`Array`] with ", $axes, ".")]
        pub type $alias<T> = Array<T, $dimension>;
    )+};
}

ranks! {
    Array0 = Ix0, "no axis, and so one element";
    Array1 = Ix1, "one axis";
    Array2 = Ix2, "two axes";
    Array3 = Ix3, "three axes";
    Array4 = Ix4, "four axes";
    Array5 = Ix5, "five axes";
    Array6 = Ix6, "six axes";
    ArrayD = IxDyn, "a rank that is known only at run time";
}

impl<S: Data, D: Dimension> ArrayBase<S, D> {
    fn new(queue: &Queue, data: S, geometry: Geometry) -> Self {
        Self { data, geometry, queue: queue.clone(), dimension: PhantomData }
    }

    /// The length of each axis. With up to three it is also a [`Grid`](crate::Grid).
    pub fn shape(&self) -> PerAxis<usize> {
        self.geometry.shape
    }

    /// The elements from one index to the next, along each axis.
    pub fn strides(&self) -> PerAxis<isize> {
        self.geometry.strides
    }

    /// Where in its buffer or slice the element lies whose indices are all 0.
    pub fn offset(&self) -> usize {
        self.geometry.offset
    }

    /// The shape as a tuple. That is no grid: a pair is a global size and a work-group size.
    pub fn dim(&self) -> D::Pattern {
        self.raw_dim().into_pattern()
    }

    /// The shape as `ndarray` has it.
    pub fn raw_dim(&self) -> D {
        self.shape().to_dimension(|len| len)
    }

    /// The number of axes.
    pub fn ndim(&self) -> usize {
        self.geometry.shape.len()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.geometry.len()
    }

    /// The length of one axis.
    ///
    /// # Panics
    ///
    /// If it has no such axis.
    pub fn len_of(&self, axis: Axis) -> usize {
        self.geometry.shape[axis.0]
    }

    /// Whether some axis has the length 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether its elements lie one after the other in C order. Then it can stand for a buffer.
    pub fn is_standard_layout(&self) -> bool {
        self.geometry.is_standard()
    }

    /// The queue that its operations go to.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// Its kind of memory, which its copies have too.
    pub fn memory(&self) -> crate::Memory {
        Readable::memory(self.data.elements())
    }

    /// The whole buffer or slice that it lies in.
    pub fn into_buffer(self) -> S {
        self.data
    }
}
