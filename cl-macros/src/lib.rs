//! The procedural macros of `cl-runtime`, which re-exports them and is the crate to depend on.

#![forbid(unsafe_code)]

use proc_macro::TokenStream;

mod derive;
mod errors;
mod headers;
mod kernel;
mod launch;
mod module;
mod spelling;

/// Gives a struct or a union its OpenCL C typedef, and proves that both have the same layout.
///
/// The type needs `Copy` and `#[repr(C)]`, which may be `packed` or have an `align(N)`, or else
/// `#[repr(transparent)]`. Its fields are `ClType`s. Padding needs no fields.
///
/// | Attribute | On | Meaning |
/// |---|---|---|
/// | `#[cl(name = "…")]` | the type or a field | its name in C |
/// | `#[cl(anonymous)]` | a field | C's unnamed struct or union |
/// | `#[cl(pod)]` | the type | also implement `Pod`, once it is proved that there is no padding |
/// | `#[cl(crate = path)]` | the type | where `cl_runtime` is, if it was renamed |
///
/// A member of a union gets a safe getter of the same name if every member initializes its bytes.
///
/// ```
/// use cl_runtime::prelude::*;
///
/// #[derive(Clone, Copy, ClStruct)]
/// #[repr(C)]
/// struct Body { position: Float3, velocity: Float3, #[cl(name = "m")] mass: f32 }
///
/// assert_eq!(size_of::<Body>(), 48);
/// assert!(cl_runtime::typedef::<Body>().contains("float m;"));
/// ```
#[proc_macro_derive(ClStruct, attributes(cl))]
pub fn derive_cl_struct(input: TokenStream) -> TokenStream {
    derive::record(syn::parse_macro_input!(input)).into()
}

/// Gives a kernel the constants of an enum without fields, and lets it travel in an `Enum<E>`.
///
/// The enum needs `Copy` and an integer `repr`. A variant is `Name_Variant` in C, and
/// `#[cl(name = "…")]` renames it or the enum.
///
/// ```
/// use cl_runtime::{Enum, prelude::*};
///
/// #[derive(Clone, Copy, ClEnum)]
/// #[repr(u32)]
/// enum Finish { Matte, #[cl(name = "SHINY")] Gloss = 5 }
///
/// let text = cl_runtime::typedef::<Enum<Finish>>();
/// assert!(text.contains("Finish_Matte = 0") && text.contains("SHINY = 5"));
/// ```
#[proc_macro_derive(ClEnum, attributes(cl))]
pub fn derive_cl_enum(input: TokenStream) -> TokenStream {
    derive::enumeration(&syn::parse_macro_input!(input)).into()
}

#[doc = include_str!("cl_kernel.md")]
#[proc_macro_attribute]
pub fn cl_kernel(attribute: TokenStream, item: TokenStream) -> TokenStream {
    with_headers("cl_kernel", attribute, item, kernel::expand)
}

#[doc = include_str!("cl_function.md")]
#[proc_macro_attribute]
pub fn cl_function(attribute: TokenStream, item: TokenStream) -> TokenStream {
    with_headers("cl_function", attribute, item, kernel::expand_function)
}

#[doc = include_str!("cl_module.md")]
#[proc_macro_attribute]
pub fn cl_module(attribute: TokenStream, item: TokenStream) -> TokenStream {
    with_headers("cl_module", attribute, item, |attribute, item| {
        module::expand(attribute, item).unwrap_or_else(syn::Error::into_compile_error)
    })
}

/// Expands the attribute `name`, once it knows the folders of other crates' headers.
fn with_headers(
    name: &str,
    attribute: TokenStream,
    item: TokenStream,
    expand: fn(proc_macro2::TokenStream, proc_macro2::TokenStream) -> proc_macro2::TokenStream,
) -> TokenStream {
    let (attribute, item) = (attribute.into(), item.into());
    headers::ask_for_folder(name, &attribute, &item)
        .unwrap_or_else(|| expand(attribute, item))
        .into()
}

/// `export_headers!(name = "folder")` lets other crates include the OpenCL C headers in a folder of this one.
///
/// It defines the macro `name` at the crate's root. A crate that depends on this one then writes
/// `include_dir(this_crate::name)` in a [`#[cl_kernel]`](macro@cl_kernel), a module or a function. Neither crate needs a build script.
///
/// ```
/// cl_runtime::export_headers!(headers = "src");
/// # fn main() {}
/// ```
#[proc_macro]
pub fn export_headers(input: TokenStream) -> TokenStream {
    headers::export(syn::parse_macro_input!(input))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// `launch!(queue, grid, kernel(a, b))` is `kernel(&queue, grid, a, b)`.
///
/// Arguments can have their parameters' names, in any order, also after some that have none. Once one is
/// named, `n` is short for `n = n`. A name that is unknown, repeated or missing is a compile error.
///
/// The kernel can be any path, with a turbofish. An argument may read a buffer that an earlier
/// one borrows mutably, as in `count(&mut x, x.len() as u32)`. For that, the plain values up to such an argument are
/// evaluated first, in their order, and the borrows after them. Otherwise arguments are evaluated as they are written. An `unsafe` kernel still needs an `unsafe` block.
///
/// ```
/// use cl_runtime::prelude::*;
///
/// #[cl_kernel(source = "kernel void count(global uint *x, uint n) { x[get_global_id(0)] = n; }")]
/// fn count(x: &mut [u32], n: u32);
///
/// let queue = Queue::best()?;
/// let mut x = Buffer::zeroed(&queue, 2)?;
/// launch!(queue, x.len(), count(&mut x, x.len() as u32))?;
/// assert_eq!(x.to_vec(&queue)?, [2, 2]);
/// launch!(queue, 1, count(n = 7, x = &mut x))?;
/// assert_eq!(x.to_vec(&queue)?, [7, 2]);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[proc_macro]
pub fn launch(input: TokenStream) -> TokenStream {
    launch::expand(syn::parse_macro_input!(input)).into()
}
