//! The kinds of [`Image`](crate::Image). Each has an alias, such as [`Image2d`](crate::Image2d).

#![expect(private_interfaces, reason = "no other crate can name the sealed traits")]

use std::fmt::{self, Debug};
use std::sync::Arc;

use crate::driver::{self, ImageType};
use crate::memory::allocation::Allocation;
use crate::memory::transfer::padded;

/// One of OpenCL's six types of image. It is sealed.
pub trait ImageKind: sealed::Storage + Send + Sync {
    /// A size or a position: x, then y and z as far as there are any, and then an array's layer.
    type Size: sealed::Axes + Copy + Debug;
}

/// A kind of image that has memory of its own, which is all but [`Dim1Buffer`].
pub trait OwningKind: ImageKind + sealed::Owner {}

pub(super) mod sealed {
    use super::{Allocation, ImageType, driver, padded};

    pub trait Storage {
        const TYPE: ImageType;
        const C_NAME: &'static str;

        /// The memory that holds the pixels, and the image object.
        fn memory(&self) -> (&Allocation, &driver::Memory);
    }

    pub trait Owner {
        fn new(allocation: Allocation) -> Self;
    }

    pub trait Axes {
        /// All three axes, with `neutral` for each axis that the kind of image lacks.
        fn padded(self, neutral: usize) -> [usize; 3];
        /// Only the axes that the kind of image has.
        fn cut(axes: [usize; 3]) -> Self;
    }

    impl Axes for usize {
        fn padded(self, neutral: usize) -> [usize; 3] {
            [self].padded(neutral)
        }

        fn cut(axes: [usize; 3]) -> Self {
            axes[0]
        }
    }

    impl<const N: usize> Axes for [usize; N] {
        fn padded(self, neutral: usize) -> [usize; 3] {
            padded(&self, neutral)
        }

        fn cut(axes: [usize; 3]) -> Self {
            std::array::from_fn(|axis| axes[axis])
        }
    }
}

macro_rules! owning_kinds {
    ($($name:ident $c_name:literal $size:ty;)+) => {$(
        #[doc = concat!("`", $c_name, "`.")]
        pub struct $name(Box<Allocation>);

        impl Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str($c_name)
            }
        }

        impl ImageKind for $name {
            type Size = $size;
        }

        impl OwningKind for $name {}

        impl sealed::Storage for $name {
            const TYPE: ImageType = ImageType::$name;
            const C_NAME: &'static str = $c_name;

            fn memory(&self) -> (&Allocation, &driver::Memory) {
                (&self.0, self.0.object().expect("an image is an object"))
            }
        }

        impl sealed::Owner for $name {
            fn new(allocation: Allocation) -> Self {
                Self(Box::new(allocation))
            }
        }
    )+};
}

owning_kinds! {
    Dim1 "image1d_t" usize;
    Dim1Array "image1d_array_t" [usize; 2];
    Dim2 "image2d_t" [usize; 2];
    Dim2Array "image2d_array_t" [usize; 3];
    Dim3 "image3d_t" [usize; 3];
}

/// `image1d_buffer_t`, which borrows its buffer for `'a`.
pub struct Dim1Buffer<'a> {
    pub(super) buffer: &'a Allocation,
    pub(super) image: Arc<driver::Memory>,
}

impl Drop for Dim1Buffer<'_> {
    fn drop(&mut self) {
        // PoCL's commands retain only the buffer, and would read the image after it is freed.
        self.buffer.context.schedule().retire(0, Box::new(self.image.clone()));
    }
}

impl ImageKind for Dim1Buffer<'_> {
    type Size = usize;
}

impl sealed::Storage for Dim1Buffer<'_> {
    const TYPE: ImageType = ImageType::Dim1Buffer;
    const C_NAME: &'static str = "image1d_buffer_t";

    fn memory(&self) -> (&Allocation, &driver::Memory) {
        (self.buffer, &self.image)
    }
}

impl Debug for Dim1Buffer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("image1d_buffer_t")
    }
}
