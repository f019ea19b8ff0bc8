//! The arguments of one launch, and how each reaches the driver.

use std::fmt;
use std::marker::PhantomData;

use super::bound::{Bound, Qualifier};
use super::contract::Quality;
use super::macro_value::MacroValue;
use super::number::{Computable, Integer, Number};
use super::parameter::Parameters;
use super::pointer;
use crate::error::fail;
use crate::image_kind::ImageKind;
use crate::memory::image::Pixels;
use crate::memory::{Region, Usage};
use crate::ordering::{Access, Span, Touch};
use crate::types::layout::{Kind, Scalar};
use crate::{ChannelType, ClType, Image, Layout, Queue, Readable, Result, Sampler, Writable};

/// Local memory for each work-group: the argument of a `local T*` parameter.
///
/// It is only a length. The memory starts undefined, and the host cannot reach it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Local<T> {
    len: usize,
    elements: PhantomData<T>,
}

impl<T: ClType> Local<T> {
    /// Room for this many elements.
    pub const fn new(elements: usize) -> Self {
        Self { len: elements, elements: PhantomData }
    }

    /// The number of elements.
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<T: ClType> fmt::Debug for Local<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Local([{:?}; {}])", T::LAYOUT, self.len)
    }
}

/// One argument, with its type erased. The declaration has the type.
pub struct Argument<'a>(Form<'a>);

enum Form<'a> {
    /// A pointer and not a slice, because a padded value has bytes that may not be read.
    Value(*const u8, PhantomData<&'a u8>),
    Memory(Region<'a>, Access),
    Null,
    Image(Pixels<'a>, Access),
    Sampler(Sampler),
    Local(usize),
    /// A number, and its bytes in the parameter's type.
    Number(Number, [u8; 8]),
    /// The text of a macro.
    Text(&'a str),
}

impl<'a> Argument<'a> {
    /// A parameter by value.
    #[inline]
    pub fn value<T: ClType>(value: &'a T) -> Self {
        Self(Form::Value(std::ptr::from_ref(value).cast(), PhantomData))
    }

    /// A `&[T]` parameter.
    #[inline]
    pub fn read<T: ClType>(memory: Option<&'a (dyn Readable<T> + '_)>) -> Self {
        Self(memory.map_or(Form::Null, |memory| Form::Memory(memory.region(), Access::Read)))
    }

    /// A `&mut [T]` parameter.
    #[inline]
    pub fn write<T: ClType>(memory: Option<&'a mut (dyn Writable<T> + '_)>) -> Self {
        Self(memory.map_or(Form::Null, |memory| Form::Memory(memory.region_mut(), Access::Write)))
    }

    /// A `read_only` image.
    pub fn read_image<K: ImageKind>(image: &'a Image<K>) -> Self {
        Self(Form::Image(image.pixels(), Access::Read))
    }

    /// A `write_only` or `read_write` image.
    pub fn write_image<K: ImageKind>(image: &'a mut Image<K>) -> Self {
        Self(Form::Image(image.pixels(), Access::Write))
    }

    /// A `sampler_t`.
    pub fn sampler(sampler: Sampler) -> Self {
        Self(Form::Sampler(sampler))
    }

    /// A `Local<T>` parameter.
    #[inline]
    pub fn local<T: ClType>(local: Local<T>) -> Self {
        Self(Form::Local(local.len))
    }

    /// A parameter that becomes a macro.
    #[inline]
    pub fn define<T: Integer>(value: T) -> Self {
        Self(Form::Number(value.number(), [0; 8]))
    }

    /// A `&str` that becomes a macro.
    #[inline]
    pub fn text(text: &'a str) -> Self {
        Self(Form::Text(text))
    }

    /// A number that is still to be computed.
    #[inline]
    pub fn computed<T: Computable>() -> Self {
        Self(Form::Number(Number::Integer(0), [0; 8]))
    }

    /// Gives a computed argument its value, and says whether that fits.
    #[inline]
    pub(super) fn complete(&mut self, number: Number, layout: &Layout) -> bool {
        let form = match (&self.0, layout.kind) {
            (Form::Local(_), _) => {
                let len = number
                    .convert(Scalar::Ulong)
                    .and_then(|bytes| u64::from_ne_bytes(bytes).try_into().ok());
                len.map(Form::Local)
            }
            (_, Kind::Scalar(scalar)) => number.convert(scalar).map(|bytes| {
                // Other contracts must see what the kernel will.
                let exact = match (scalar, number) {
                    (Scalar::Float, _) => Number::Single(number.float() as f32),
                    (Scalar::Double, _) => Number::Double(number.float()),
                    (_, Number::Integer(_)) => number,
                    _ => Number::Integer(number.float() as i128),
                };
                Form::Number(exact, bytes)
            }),
            _ => None,
        };
        form.map(|form| self.0 = form).is_some()
    }

    #[inline]
    pub(super) fn region(&self) -> Option<Region<'a>> {
        match self.0 {
            Form::Memory(region, _) => Some(region),
            _ => None,
        }
    }

    pub(super) fn written(&self) -> Option<Region<'a>> {
        self.region().filter(|_| matches!(self.0, Form::Memory(_, Access::Write)))
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match self.0 {
            Form::Memory(region, _) => region.len,
            Form::Local(len) => len,
            _ => 0,
        }
    }

    /// An image's size along one axis.
    #[inline]
    pub(super) fn extent(&self, axis: usize) -> usize {
        match self.0 {
            Form::Image(pixels, _) => pixels.description.size[axis],
            _ => 0,
        }
    }

    #[inline]
    pub(super) fn has(&self, quality: Quality) -> bool {
        use ChannelType::{I8, I16, I32, U8, U16, U32};
        match (&self.0, quality) {
            (Form::Sampler(sampler), Quality::Linear) => sampler.is_linear,
            (Form::Sampler(sampler), Quality::Normalized) => sampler.is_normalized,
            (Form::Image(pixels, _), _) => {
                quality
                    == match pixels.description.format.data {
                        I8 | I16 | I32 => Quality::Int,
                        U8 | U16 | U32 => Quality::Uint,
                        _ => Quality::Float,
                    }
            }
            _ => false,
        }
    }

    #[inline]
    pub(super) fn number(&self) -> Number {
        match self.0 {
            Form::Number(number, _) => number,
            _ => Number::Integer(0),
        }
    }

    #[inline]
    pub(super) fn macro_value(&self) -> MacroValue<'a> {
        match self.0 {
            Form::Text(text) => MacroValue::Text(text.into()),
            Form::Number(Number::Integer(value), _) => MacroValue::Integer(value),
            _ => MacroValue::Integer(0),
        }
    }

    #[inline]
    pub(super) fn touch(&self) -> Option<Touch<'a>> {
        match self.0 {
            Form::Memory(Region { allocation, .. }, access)
            | Form::Image(Pixels { allocation, .. }, access) => {
                Some(allocation.history.touch(access))
            }
            _ => None,
        }
    }
}

/// Checks each argument and gives it to the kernel. `runs` says whether the grid has work-items.
///
/// # Safety
///
/// Each argument has the form and the type of its parameter, in `parameters` and in the kernel.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn set_all(
    bound: &mut Bound,
    parameters: &Parameters,
    arguments: &[Argument],
    queue: &Queue,
    runs: bool,
) -> Result<()> {
    let mut local_memory = bound.limits.local_memory as u128;
    for (index, (Argument(form), layout)) in (0..).zip(arguments.iter().zip(parameters.layouts)) {
        let Layout { size, align, .. } = **layout;
        // SAFETY: the form is the parameter's, and a value has the parameter's size. Values and
        // memory are borrowed, and a sampler lives as long as the context.
        let outcome = unsafe {
            match form {
                Form::Value(value, _) => bound.kernel.set_value(index, *value, size),
                Form::Number(_, bytes) => bound.kernel.set_value(index, bytes.as_ptr(), size),
                Form::Text(_) => unreachable!("a macro is not set on the kernel"),
                Form::Null => bound.kernel.set_memory(index, None),
                Form::Memory(region, access) => region
                    .admit(queue, Usage::of_kernel(*access))
                    .and_then(|()| pointer::set(bound, index as usize, layout, *region, queue)),
                Form::Image(pixels, access) => pixels
                    .admit_to_kernel(queue, *access, runs)
                    .and_then(|()| match bound.qualifiers[index as usize] {
                        Qualifier::ReadWrite => pixels.check_read_write(queue),
                        _ => Ok(()),
                    })
                    .and_then(|()| bound.kernel.set_memory(index, Some(pixels.raw))),
                Form::Sampler(sampler) => sampler
                    .object(queue.context())
                    .and_then(|object| bound.kernel.set_sampler(index, object)),
                Form::Local(len) => {
                    // A size of 0 is an error to OpenCL.
                    let bytes = (*len).max(1) as u128 * size as u128;
                    local_memory = local_memory.next_multiple_of(align as u128) + bytes;
                    check_local(queue, *len, bytes, local_memory)
                        .and_then(|()| bound.kernel.set_local(index, bytes as usize))
                }
            }
        };
        outcome.map_err(|error| parameters.blame(index as usize, error))?;
    }
    if bound.parts.is_empty() { Ok(()) } else { check_parts(bound, parameters, arguments) }
}

/// PoCL aborts on too much local memory, or runs on with it.
fn check_local(queue: &Queue, len: usize, bytes: u128, total: u128) -> Result<()> {
    let (device, limit) = (queue.device(), queue.device().limits().local_memory);
    if total > limit as u128 {
        fail!(
            OutOfMemory,
            "{len} elements take {bytes} bytes of local memory, which brings the kernel to {total}, \
             and {device} has {limit}; use fewer, with smaller work-groups if need be"
        );
    }
    Ok(())
}

/// Refuses a buffer beside a sub-buffer of it, unless both are only read. OpenCL leaves that undefined.
#[cold]
fn check_parts(bound: &Bound, parameters: &Parameters, arguments: &[Argument]) -> Result<()> {
    let objects = arguments.iter().enumerate().filter_map(|(index, Argument(form))| match form {
        Form::Memory(region, access) if region.len > 0 && region.allocation.history.is_split() => {
            region
                .allocation
                .object()
                .map(|object| (index, object, *access, pointer::span(&bound.parts, index)))
        }
        _ => None,
    });
    for (a, object, _, span) in objects.clone().filter(|(.., access, _)| *access == Access::Write) {
        let clashes = |(_, other, _, theirs): &(_, &_, _, Span)| {
            std::ptr::eq(*other, object) && *theirs != span && theirs.overlaps(span)
        };
        if let Some((b, ..)) = objects.clone().find(clashes) {
            let [a, b] = [a, b].map(|index| parameters.in_rust(index).name);
            fail!(
                InvalidInput,
                "`{a}` and `{b}` are parts of one buffer, so both or neither must be `#[cl(offset)]`"
            );
        }
    }
    Ok(())
}
