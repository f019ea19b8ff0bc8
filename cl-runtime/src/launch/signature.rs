//! A kernel's parameters as a Rust type.

use cl_syntax::Passing;

use super::argument::Argument;
use super::local::Local;
use crate::image_kind::ImageKind;
use crate::kernel::{OPAQUE, Parameter};
use crate::{ClType, Image, Readable, Sampler, Writable};

/// A kernel's parameters, spelled as in [`#[cl_kernel]`](crate::cl_kernel). It is sealed.
///
/// One parameter is a `T` by value, `&[T]`, `&mut [T]`, an `Option` of either, `Local<T>`, a reference
/// to an image, or `Sampler`. Several are a tuple of up to 16, and tuples can nest. In a struct's
/// field, write the references with `'static`: a launch still takes any borrow.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel's parameter, or a tuple of them",
    note = "write `(&mut [T], &[T], T, Local<T>, &Image2d, Sampler)`, where `T` is a `ClType`",
    note = "a tuple has up to 16 members, which can be tuples"
)]
pub trait KernelSignature: sealed::Sealed {
    /// What a launch takes: the same, with any buffer or slice of one for each Rust slice.
    type Arguments<'a>
    where
        Self: 'a;

    #[doc(hidden)]
    fn describe(parameters: &mut Vec<Parameter>);

    #[doc(hidden)]
    fn collect<'a, 'b>(given: &'a mut Self::Arguments<'b>, arguments: &mut Vec<Argument<'a>>)
    where
        Self: 'b;
}

mod sealed {
    pub trait Sealed {}
}

/// A parameter with values or elements of `T`. Rust's type has `before` and `after` around `T`.
fn data<T: ClType>(passing: Passing, before: &str, after: &str) -> Parameter {
    Parameter::new(passing, T::LAYOUT, format!("{before}{:?}{after}", T::LAYOUT))
}

/// An image or a sampler.
fn opaque(passing: Passing, c_type: &str, rust_type: String) -> Parameter {
    Parameter { c_type: c_type.into(), ..Parameter::new(passing, OPAQUE, rust_type) }
}

macro_rules! parameters {
    ($([$($generics:tt)*] $type:ty => $given:ty, $parameter:expr, |$value:ident| $argument:expr;)+) => {$(
        impl<$($generics)*> sealed::Sealed for $type {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> KernelSignature for $type {
            type Arguments<'a> = $given where Self: 'a;

            fn describe(parameters: &mut Vec<Parameter>) {
                parameters.push($parameter);
            }

            fn collect<'a, 'b>($value: &'a mut Self::Arguments<'b>, arguments: &mut Vec<Argument<'a>>)
            where
                Self: 'b,
            {
                arguments.push($argument);
            }
        }
    )+};
}

parameters! {
    [T: ClType] T => T,
        data::<T>(Passing::Value, "", ""),
        |value| Argument::value(value);
    [T: ClType] &[T] => &'a dyn Readable<T>,
        data::<T>(Passing::GlobalConst, "&[", "]"),
        |memory| Argument::read(Some(*memory));
    [T: ClType] &mut [T] => &'a mut dyn Writable<T>,
        data::<T>(Passing::Global, "&mut [", "]"),
        |memory| Argument::write(Some(*memory));
    [T: ClType] Option<&[T]> => Option<&'a dyn Readable<T>>,
        data::<T>(Passing::GlobalConst, "&[", "]"),
        |memory| Argument::read(*memory);
    [T: ClType] Option<&mut [T]> => Option<&'a mut dyn Writable<T>>,
        data::<T>(Passing::Global, "&mut [", "]"),
        |memory| Argument::write(memory.as_deref_mut());
    [T: ClType] Local<T> => Self,
        data::<T>(Passing::Local, "Local<", ">"),
        |local| Argument::local(*local);
    [K: ImageKind] &Image<K> => &'a Image<K>,
        opaque(Passing::ReadOnly, K::C_NAME, format!("&Image<{}>", K::C_NAME)),
        |image| Argument::read_image(*image);
    [K: ImageKind] &mut Image<K> => &'a mut Image<K>,
        opaque(Passing::WriteOnly, K::C_NAME, format!("&mut Image<{}>", K::C_NAME)),
        |image| Argument::write_image(*image);
    [] Sampler => Self,
        opaque(Passing::Sampler, "sampler_t", "Sampler".into()),
        |sampler| Argument::sampler(*sampler);
}

/// Implements it for a tuple of these members, and for each shorter one.
macro_rules! tuples {
    ($($first:ident $($rest:ident)*)?) => {
        tuples!(@ $($first $($rest)*)?);
        $(tuples!($($rest)*);)?
    };
    (@ $($member:ident)*) => {
        impl<$($member),*> sealed::Sealed for ($($member,)*) {}

        #[allow(non_snake_case, unused_variables)]
        impl<$($member: KernelSignature),*> KernelSignature for ($($member,)*) {
            type Arguments<'a> = ($($member::Arguments<'a>,)*) where Self: 'a;

            fn describe(parameters: &mut Vec<Parameter>) {
                $($member::describe(parameters);)*
            }

            fn collect<'a, 'b>(($($member,)*): &'a mut Self::Arguments<'b>, arguments: &mut Vec<Argument<'a>>)
            where
                Self: 'b,
            {
                $($member::collect($member, arguments);)*
            }
        }
    };
}

tuples!(A B C D E F G H I J K L M N O P);
