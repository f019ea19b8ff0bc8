//! What the derives check at compile time.

use super::constant::each;
use super::layout::{Kind, Layout};
use super::message::Message;
use super::namespace::Namespace;

/// Returns `layout` if C puts everything where Rust has it, and stops the compilation otherwise.
#[track_caller]
pub const fn verified<T>(layout: Layout, rust_offsets: &[usize]) -> Layout {
    if let Kind::Record(record) = layout.kind {
        let (mut index, mut end) = (0, 0);
        each!(field in record.fields => {
            let offset = record.place(field, end);
            if offset != rust_offsets[index] {
                let mut message = Message::new();
                message.text("the field ").code(field.name).text(" of ").code(record.name.text);
                differs(message.text(" is at offset "), rust_offsets[index], offset);
            }
            if field.name.is_empty() && !matches!(field.layout.kind, Kind::Record(_)) {
                let mut message = Message::new();
                message.text("`#[cl(anonymous)]` needs a struct or a union, and `").rust_type(field.layout);
                message.text("` in ").code(record.name.text).text(" is neither").fail();
            }
            (index, end) = (index + 1, offset + field.layout.size);
        });
    }
    if layout.size != size_of::<T>() {
        let mut message = Message::new();
        message.text("`").rust_type(&layout).text("` has size ");
        differs(&mut message, size_of::<T>(), layout.size);
    }
    Namespace::new(&[], &[]).add_parts_of(&layout);
    layout
}

#[track_caller]
const fn differs(message: &mut Message, rust: usize, c: usize) -> ! {
    message.number(rust).text(" in Rust, but ").number(c).text(" in OpenCL C; ");
    message.text("add fields in place of the padding, or `#[repr(align(…))]`, so that both agree");
    message.fail()
}

/// Stops the compilation if the type has padding.
#[track_caller]
pub const fn deny_padding(layout: &Layout) {
    if layout.initialized != layout.size {
        let mut message = Message::new();
        message.text("`").rust_type(layout).text("` cannot be `Pod`: byte ");
        message.number(layout.initialized).text(" of its ").number(layout.size);
        message.text(" is padding; fill the gap with a field, or remove `#[cl(pod)]`").fail();
    }
}

/// Whether `member` is initialized in `union`, whichever member was written.
pub const fn is_always_initialized(union: &Layout, member: &Layout) -> bool {
    member.size <= union.initialized
}

/// The outcome of [`is_always_initialized`], as a type.
pub struct Member<const ALWAYS_INITIALIZED: bool>;

/// Bounds the getter of a union's member.
#[diagnostic::on_unimplemented(
    message = "this member of the union has no safe getter",
    label = "another member is shorter or has padding, so it can leave these bytes uninitialized",
    note = "make every member fill the union without padding, or read the field in an `unsafe` block"
)]
pub trait HasGetter {}

impl HasGetter for Member<true> {}

/// The bound [`HasGetter`] for a generic union, where it can only be checked per instance.
#[track_caller]
pub const fn require_getter(union: &Layout, member: &Layout) {
    assert!(
        is_always_initialized(union, member),
        "this member of the union has no safe getter: another member is shorter or has padding"
    );
}

/// The value whose bytes are all 0.
pub const fn zeroed<T: super::ClType>() -> T {
    // SAFETY: every bit pattern is a valid `ClType`.
    unsafe { std::mem::zeroed() }
}

/// An alignment, as a type.
pub struct Alignment<const BYTES: usize>;

/// A type whose alignment the trait system knows.
///
/// `Pod` has no item on which `#[cl(pod)]` could hang a check of each instance of a generic
/// struct. So the impl is bounded instead: fields of one alignment leave no room for padding.
///
/// # Safety
///
/// `Is` is `Alignment<N>`, where `N` is the alignment of `Self`.
#[diagnostic::on_unimplemented(
    message = "`#[cl(pod)]` cannot prove that a generic struct with a `{Self}` in it has no padding",
    note = "give all fields one type, or types of one alignment that are scalars, vectors, arrays or `#[cl(pod)]` structs"
)]
pub unsafe trait Aligned {
    /// The alignment.
    type Is;
}

// SAFETY: an array is aligned as its elements are.
unsafe impl<T: Aligned, const N: usize> Aligned for [T; N] {
    type Is = T::Is;
}

/// Implements [`Aligned`] for a type without generic parameters.
macro_rules! aligned {
    ($type:ty) => {
        // SAFETY: the number is measured.
        unsafe impl $crate::types::derived::Aligned for $type {
            type Is = $crate::types::derived::Alignment<{ align_of::<$type>() }>;
        }
    };
}
pub(crate) use aligned;

/// Holds between equal [`Alignment`]s.
#[diagnostic::on_unimplemented(
    message = "`#[cl(pod)]` cannot prove that this generic struct has no padding",
    label = "this field is aligned differently from the others",
    note = "give all fields one alignment, or make the struct `packed`"
)]
pub trait SameAlignment<Other> {}

impl<A> SameAlignment<A> for A {}
