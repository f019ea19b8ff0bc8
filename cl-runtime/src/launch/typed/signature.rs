//! A kernel's parameters as a Rust type.

use crate::image_kind::ImageKind;
use crate::launch::argument::Argument;
use crate::{ClType, Image, Layout, Local, Readable, Sampler, Writable};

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
    fn describe(wanted: &mut Vec<Wanted>);

    #[doc(hidden)]
    fn collect<'a, 'b>(given: &'a mut Self::Arguments<'b>, arguments: &mut Vec<Argument<'a>>)
    where
        Self: 'b;
}

mod sealed {
    pub trait Sealed {}
}

/// One parameter as Rust has it.
#[derive(Clone, Copy)]
pub enum Wanted {
    Value(&'static Layout),
    Read(&'static Layout),
    Write(&'static Layout),
    Local(&'static Layout),
    /// With its type in C.
    ReadImage(&'static str),
    WriteImage(&'static str),
    Sampler,
}

macro_rules! parameters {
    ($([$($generics:tt)*] $type:ty => $given:ty, $wanted:expr, |$value:ident| $argument:expr;)+) => {$(
        impl<$($generics)*> sealed::Sealed for $type {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> KernelSignature for $type {
            type Arguments<'a> = $given where Self: 'a;

            fn describe(wanted: &mut Vec<Wanted>) {
                wanted.push($wanted);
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
    [T: ClType] T => T, Wanted::Value(T::LAYOUT), |value| Argument::value(value);
    [T: ClType] &[T] => &'a dyn Readable<T>, Wanted::Read(T::LAYOUT), |memory| Argument::read(Some(*memory));
    [T: ClType] &mut [T] => &'a mut dyn Writable<T>, Wanted::Write(T::LAYOUT), |memory| Argument::write(Some(*memory));
    [T: ClType] Option<&[T]> => Option<&'a dyn Readable<T>>, Wanted::Read(T::LAYOUT), |memory| Argument::read(*memory);
    [T: ClType] Option<&mut [T]> => Option<&'a mut dyn Writable<T>>, Wanted::Write(T::LAYOUT), |memory| Argument::write(memory.as_deref_mut());
    [T: ClType] Local<T> => Self, Wanted::Local(T::LAYOUT), |local| Argument::local(*local);
    [K: ImageKind] &Image<K> => &'a Image<K>, Wanted::ReadImage(K::C_NAME), |image| Argument::read_image(*image);
    [K: ImageKind] &mut Image<K> => &'a mut Image<K>, Wanted::WriteImage(K::C_NAME), |image| Argument::write_image(*image);
    [] Sampler => Self, Wanted::Sampler, |sampler| Argument::sampler(*sampler);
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

            fn describe(wanted: &mut Vec<Wanted>) {
                $($member::describe(wanted);)*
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
