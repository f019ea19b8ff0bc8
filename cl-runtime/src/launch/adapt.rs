//! Builds a kernel again, in another form, where the driver would mishandle its signature.
//!
//! | Driver | Fault | Form |
//! |---|---|---|
//! | PoCL before 7 | Its launcher and the kernel disagree on where a struct lies on the stack, if an attribute has changed the struct's alignment | The kernel is inlined into the launcher |
//! | PoCL before 7 | It crashes if an `image1d_buffer_t` is the only memory of a launch | The kernel gets one more pointer, which it does not use |
//! | Rusticl | It reads the fields of a packed struct as if they were aligned, and copies only one member of a union | A second kernel takes each struct as bytes, and the first is inlined into it |
//!
//! The first build has confirmed the signature, so the second needs no checks of its own.

use std::fmt::Write;

use crate::driver::{self, Flags};
use crate::error::fail;
use crate::program::{Built, Recipe, inlined};
use crate::types::layout::Kind;
use crate::{Context, Device, Layout, Result};

const UNPACKER: &str = "__cl_unpack";

/// A parameter, as far as a driver can mishandle it.
pub(super) enum Form {
    Value {
        c_type: String,
        layout: &'static Layout,
    },
    /// With its address space.
    Pointer(&'static str),
    /// An image with its access qualifier, or a sampler.
    Opaque(String),
}

/// A kernel as its author wrote it.
pub(super) struct Original<'a> {
    pub name: &'a str,
    pub forms: Vec<Form>,
    pub program: &'a Built,
    pub kernel: driver::Kernel,
    /// What the program was built from, unless that was a binary or SPIR-V, or includes other files.
    pub recipe: Option<Recipe<'a>>,
}

/// The kernel to launch in its place. It takes the same arguments.
pub(super) struct Adapted {
    pub kernel: driver::Kernel,
    /// Its name in C.
    pub name: String,
    pub lone_image: LoneImage,
}

/// What a launch does about an `image1d_buffer_t` that is its only memory.
pub(super) enum LoneImage {
    Harmless,
    /// The kernel's added parameter has been set to this buffer, so the image is never alone.
    Accompanied {
        _buffer: driver::Memory,
    },
    Refused,
}

impl Original<'_> {
    /// The kernel in a form that its device takes.
    pub fn adapt(self, context: &Context) -> Result<Adapted> {
        let device = &self.program.device;
        let images = self.forms.iter().filter_map(|form| match form {
            Form::Opaque(c_type) if c_type.contains("image") => Some(c_type),
            _ => None,
        });
        let is_lonely = device.quirks().crashes_on_a_lone_image
            && matches!(Vec::from_iter(images)[..], [only] if only.ends_with("image1d_buffer_t"));
        let misread = self
            .forms
            .iter()
            .position(|form| is_misread(device, form))
            .filter(|_| !self.program.is_inlined);
        // The source's own definition can have an attribute that leaves the offsets as Rust has them.
        let mends_values = misread.is_some()
            || self.recipe.is_some_and(|recipe| recipe.may_have_layout_attributes())
                && self.forms.iter().any(|form| could_be_misread(device, form));

        if is_lonely && let Some(adapted) = self.rebuild(context, mends_values, true)? {
            return Ok(adapted);
        }
        let lone_image = if is_lonely { LoneImage::Refused } else { LoneImage::Harmless };
        if mends_values && let Some(adapted) = self.rebuild(context, true, false)? {
            return Ok(Adapted { lone_image, ..adapted });
        }
        if let Some(index) = misread {
            let remedy =
                self.recipe.map_or(", or build it from a source without `#include`", |_| "");
            fail!(
                Unsupported,
                "{device} misreads parameter {}, a packed or over-aligned struct or a union by value, \
                 and this kernel cannot be rebuilt to avoid that; pass it behind a `constant` pointer{remedy}",
                index + 1
            );
        }
        Ok(Adapted { kernel: self.kernel, name: self.name.into(), lone_image })
    }

    /// It gives `None` if the kernel has no source, or if that does not build in the other form.
    fn rebuild(
        &self,
        context: &Context,
        mends_values: bool,
        adds_pointer: bool,
    ) -> Result<Option<Adapted>> {
        let Some(recipe) = self.recipe else { return Ok(None) };
        let (device, mut name) = (&self.program.device, self.name);
        let mut text =
            if mends_values { inlined(recipe.text) } else { format!("#line 1\n{}", recipe.text) };
        if adds_pointer {
            let parameter = "global const char *__cl_unused";
            text.insert_str(0, &format!("#define {name}(...) {name}(__VA_ARGS__, {parameter})\n"));
        }
        if mends_values && device.quirks().misreads_packed_values {
            // No query tells this attribute, so the second kernel could not repeat it.
            if recipe.text.contains("reqd_sub_group_size") {
                return Ok(None);
            }
            text += &self.unpacker(self.kernel.required_group_size(device.id())?);
            name = UNPACKER;
        }

        let Some(program) = self.program.variant(context, Recipe { text: &text, ..recipe })? else {
            return Ok(None);
        };
        let (mut kernel, count) = (program.kernel(name)?, self.forms.len() as u32);
        if kernel.parameter_count()? != count + u32::from(adds_pointer) {
            return Ok(None);
        }
        let mut lone_image = LoneImage::Harmless;
        if adds_pointer {
            let buffer = driver::Memory::new(context.raw(), Flags::READ_ONLY, 1)?;
            // SAFETY: the last parameter is the pointer from the macro, and the buffer is kept.
            unsafe { kernel.set_memory(count, Some(&buffer)) }?;
            lone_image = LoneImage::Accompanied { _buffer: buffer };
        }
        context.cache(&program);
        Ok(Some(Adapted { kernel, name: name.into(), lone_image }))
    }

    /// A kernel that takes each struct as bytes, and calls this one.
    fn unpacker(&self, group_size @ [x, y, z]: [usize; 3]) -> String {
        let (mut typedefs, mut copies) = (String::new(), String::new());
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for (index, form) in self.forms.iter().enumerate() {
            let (parameter, mut argument) = (format!("__cl_{index}"), format!("__cl_{index}"));
            parameters.push(match form {
                Form::Value { c_type, layout } if is_aggregate(layout) => {
                    let size = layout.size;
                    argument += "_value";
                    let _ = writeln!(
                        typedefs,
                        "typedef struct {{ uchar __cl_bytes[{size}]; }} {parameter}_t;"
                    );
                    let _ = writeln!(
                        copies,
                        "{c_type} {argument};\nfor (int __cl_i = 0; __cl_i < {size}; __cl_i++) \
                         ((uchar *)&{argument})[__cl_i] = {parameter}.__cl_bytes[__cl_i];"
                    );
                    format!("{parameter}_t {parameter}")
                }
                Form::Value { c_type, .. } | Form::Opaque(c_type) => {
                    format!("{c_type} {parameter}")
                }
                Form::Pointer(space) => format!("{space} void *{parameter}"),
            });
            arguments.push(argument);
        }
        let attribute = match group_size.contains(&0) {
            true => String::new(),
            false => format!("__attribute__((reqd_work_group_size({x}, {y}, {z}))) "),
        };
        let (name, parameters, arguments) =
            (self.name, parameters.join(", "), arguments.join(", "));
        format!(
            "{typedefs}__kernel {attribute}void {UNPACKER}({parameters}) {{\n{copies}{name}({arguments});\n}}\n"
        )
    }
}

/// Whether Rust's layout shows that the device can read this parameter wrongly.
fn is_misread(device: &Device, form: &Form) -> bool {
    let Form::Value { layout, .. } = form else { return false };
    let Survey { widest, is_packed, is_overaligned, has_padded_union } = Survey::of(layout);
    // Arguments on the stack are aligned to 8 bytes in any case.
    device.quirks().misplaces_aligned_values
        && (is_packed || is_overaligned)
        && widest.max(layout.align) > 8
        || device.quirks().misreads_packed_values && (is_packed || has_padded_union)
}

/// Whether it can, if the source's definition of its type is packed or aligned and Rust's is not.
fn could_be_misread(device: &Device, form: &Form) -> bool {
    matches!(form, Form::Value { layout, .. } if is_aggregate(layout)
        && (device.quirks().misreads_packed_values || device.quirks().misplaces_aligned_values && layout.size % 16 == 0))
}

/// An array by value is a type argument, which C sees as a struct.
fn is_aggregate(layout: &Layout) -> bool {
    matches!(layout.bare().kind, Kind::Record(_) | Kind::Array(..))
}

/// How a type departs from the layout that its fields would have without any attribute.
#[derive(Default)]
struct Survey {
    /// The size of its largest number or vector, which is the alignment that it would have.
    widest: usize,
    is_packed: bool,
    is_overaligned: bool,
    has_padded_union: bool,
}

impl Survey {
    fn of(layout: &Layout) -> Self {
        let layout = layout.bare();
        let record = match layout.kind {
            Kind::Record(record) => record,
            Kind::Array(element, _) => return Self::of(element),
            _ => return Self { widest: layout.size, ..Self::default() },
        };
        let mut survey = Self::default();
        for (field, offset) in record.placed() {
            let inner = Self::of(field.layout);
            survey.widest = survey.widest.max(inner.widest);
            survey.is_packed |= inner.is_packed || offset % inner.widest != 0;
            survey.is_overaligned |= inner.is_overaligned;
            survey.has_padded_union |=
                inner.has_padded_union || record.is_union && field.layout.has_gaps();
        }
        survey.is_packed |= layout.align < survey.widest;
        survey.is_overaligned |= layout.align > survey.widest;
        survey
    }
}
