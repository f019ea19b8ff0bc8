//! One parameter of a kernel, whether the kernel was declared or found at run time.

use cl_syntax::Passing;

use crate::error::fail;
use crate::{Device, Error, Layout, Result};

/// What stands in for the layout of an image, a sampler or a macro's text, which have none.
pub const OPAQUE: &Layout = &Layout::unknown("");

/// A parameter on which Rust and the kernel agree, or are to agree.
#[derive(Clone)]
pub struct Parameter {
    /// What messages call it.
    pub(crate) name: String,
    pub(crate) passing: Passing,
    /// Rust's type of the value, or of the elements behind a pointer.
    pub(crate) layout: &'static Layout,
    /// Its whole type in Rust, for messages: `&mut [f32]`.
    pub(crate) rust_type: String,
    /// The C type of the value, the elements, the image or the sampler, without qualifiers. It is
    /// empty if a driver does not tell.
    pub(crate) c_type: String,
    /// If it is an image or a sampler whose type the source names through a typedef: its declaration
    /// there, for the message that refuses it.
    pub(crate) alias: Option<String>,
    /// Whether the next parameter carries this pointer's offset, so that the kernel is given the
    /// whole allocation and no sub-buffer.
    pub(crate) has_offset: bool,
    /// Whether the kernel is checked, and so is told where a slice lies in the memory that it gets.
    pub(crate) is_guarded: bool,
}

impl Parameter {
    /// A parameter of which only Rust's side is known so far.
    pub(crate) fn new(passing: Passing, layout: &'static Layout, rust_type: String) -> Self {
        let (name, c_type, alias, has_offset, is_guarded) = Default::default();
        Self { name, passing, layout, rust_type, c_type, alias, has_offset, is_guarded }
    }

    /// How much of a device's limit on the size of all arguments it takes.
    pub(super) fn argument_bytes(&self) -> usize {
        if self.passing == Passing::Value { self.layout.size } else { size_of::<usize>() }
    }

    /// Puts the parameter's name in front of an error.
    #[cold]
    pub(crate) fn blame(&self, error: Error) -> Error {
        error.during(format_args!("argument `{}`", self.name))
    }

    /// Fails if the driver would damage this parameter because its type is behind a typedef.
    pub(super) fn check_alias(&self, device: &Device) -> Result<()> {
        match &self.alias {
            Some(declaration) if device.quirks().damages_aliased_images => fail!(
                Unsupported,
                "{declaration} is declared through a typedef, which PoCL passes wrongly; \
                 write `{}` there, or make the typedef a macro",
                self.c_type
            ),
            _ => Ok(()),
        }
    }
}

/// Fails if `device` lacks something that these parameters need.
///
/// With `is_built`, the compiler has accepted the kernel. Then any Rust type may stand behind a
/// pointer that is `void`, or whose type is not known, since the device will only move its bytes.
pub(super) fn check_support(
    parameters: &[Parameter],
    device: &Device,
    is_built: bool,
) -> Result<()> {
    for Parameter { name, passing, layout, rust_type, c_type, .. } in parameters {
        let by_value = *passing == Passing::Value;
        if passing.is_opaque() {
            device.images()?;
        } else if !(is_built && matches!(&**c_type, "void" | "")) {
            device.check_numbers(
                layout,
                by_value,
                format_args!("the argument `{name}: {rust_type}`"),
            )?;
        }
    }
    device.check_argument_bytes(parameters.iter().map(Parameter::argument_bytes).sum())
}
