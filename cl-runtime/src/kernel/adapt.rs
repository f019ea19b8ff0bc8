//! Rewrites and rebuilds a kernel whose driver would mishandle its signature.
//!
//! | Driver | Fault | Rewrite |
//! |---|---|---|
//! | PoCL before 7 | Its launcher and the kernel disagree on where a struct lies on the stack, if an attribute has changed the struct's alignment | The kernel is inlined into the launcher |
//! | PoCL before 7 | It crashes if an `image1d_buffer_t` is the only memory of a launch | The kernel gets one more pointer, which it does not use |
//! | Rusticl | It reads the fields of a packed struct as if they were aligned, and copies only one member of a union | A second kernel takes each struct as bytes, and the first is inlined into it |
//!
//! The first build has confirmed the signature, so the second needs no checks of its own.

use std::fmt::Write;
use std::sync::Arc;

use cl_syntax::Passing;

use super::parameter::Parameter;
use crate::driver::{self, Flags};
use crate::error::fail;
use crate::program::{Built, Recipe};
use crate::source::has_includes;
use crate::types::layout::Kind;
use crate::{Context, Device, Layout, Result};

/// The name of the second kernel on Rusticl.
const UNPACKER: &str = "__cl_unpack";

/// A kernel as its author wrote it.
pub(super) struct Original<'a> {
    pub name: &'a str,
    pub parameters: &'a [Parameter],
    pub program: &'a Arc<Built>,
    pub kernel: driver::Kernel,
    /// What the program was built from, if that is OpenCL C which can be compiled again.
    pub recipe: Option<Recipe<'a>>,
}

/// The kernel to launch in place of an [`Original`]. It takes the same arguments.
pub(super) struct Adapted {
    pub kernel: driver::Kernel,
    /// Its name in C.
    pub name: String,
    pub lone_image: LoneImage,
    pub program: Arc<Built>,
}

/// What a launch does about an `image1d_buffer_t` that is its only memory.
pub(crate) enum LoneImage {
    Harmless,
    /// The kernel's added parameter has been set to this buffer, so the image is never alone.
    Accompanied {
        _buffer: driver::Memory,
    },
    Refused,
}

impl Original<'_> {
    /// The kernel itself if its device takes it, or else a rewritten one.
    pub fn adapt(self, context: &Context) -> Result<Adapted> {
        let device = &self.program.device;
        let images = Vec::from_iter(self.parameters.iter().filter(|one| one.passing.is_image()));
        let is_lonely = device.quirks().crashes_on_a_lone_image
            && matches!(images[..], [only] if only.c_type == "image1d_buffer_t");
        let misread = self.parameters.iter().position(|one| is_misread(device, one));
        // The source's own definition can have an attribute that leaves the offsets as Rust has them.
        let mends_values = misread.is_some()
            || self.recipe.is_some_and(|recipe| may_have_layout_attributes(recipe.text))
                && self.parameters.iter().any(|one| could_be_misread(device, one));

        if is_lonely && let Some(adapted) = self.rebuild(context, mends_values, true)? {
            return Ok(adapted);
        }
        let lone_image = if is_lonely { LoneImage::Refused } else { LoneImage::Harmless };
        if mends_values && let Some(adapted) = self.rebuild(context, true, false)? {
            return Ok(Adapted { lone_image, ..adapted });
        }
        if let Some(index) = misread {
            let remedy = self.recipe.map_or(", or build it from source", |_| "");
            fail!(
                Unsupported,
                "{device} misreads parameter {}, a packed or over-aligned struct or a union by value, \
                 and this kernel cannot be rebuilt to avoid that; pass it behind a `constant` pointer{remedy}",
                index + 1
            );
        }
        Ok(Adapted {
            kernel: self.kernel,
            name: self.name.into(),
            lone_image,
            program: self.program.clone(),
        })
    }

    /// Gives `None` if the kernel has no source, or if the rewritten source does not build.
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

        let Some(program) = context.variant(self.program, Recipe { text: &text, ..recipe })? else {
            return Ok(None);
        };
        let (mut kernel, count) = (program.kernel(name)?, self.parameters.len() as u32);
        if kernel.parameter_count()? != count + u32::from(adds_pointer) {
            return Ok(None);
        }
        let mut lone_image = LoneImage::Harmless;
        if adds_pointer {
            let buffer = driver::Memory::new(context.raw(), Flags::READ_ONLY, 1)?;
            // SAFETY: the count shows that the macro has added its `global` pointer as the last
            // parameter. `lone_image` keeps the buffer alive as long as the kernel.
            unsafe { kernel.set_memory(count, Some(&buffer)) }?;
            lone_image = LoneImage::Accompanied { _buffer: buffer };
        }
        context.cache(&program);
        Ok(Some(Adapted { kernel, name: name.into(), lone_image, program }))
    }

    /// A kernel that takes each struct as bytes, and calls this one.
    fn unpacker(&self, group_size @ [x, y, z]: [usize; 3]) -> String {
        let (mut typedefs, mut copies) = (String::new(), String::new());
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for (index, Parameter { passing, layout, c_type, .. }) in self.parameters.iter().enumerate()
        {
            let (parameter, mut argument) = (format!("__cl_{index}"), format!("__cl_{index}"));
            parameters.push(match passing {
                Passing::Value if is_aggregate(layout) => {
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
                _ if passing.is_pointer() => format!("{}void *{parameter}", passing.qualifiers()),
                _ => format!("{}{c_type} {parameter}", passing.qualifiers()),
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

/// The same text with each function inlined into its callers, a kernel into the driver's launcher too.
fn inlined(text: &str) -> String {
    format!(
        "#define noinline always_inline
#define __noinline__ always_inline
#pragma clang attribute push (__attribute__((always_inline)), apply_to = function)
#line 1
{text}

#pragma clang attribute pop
"
    )
}

/// Whether `text`, or a header that the driver reads for it, could pack or align a struct.
fn may_have_layout_attributes(text: &str) -> bool {
    let words = ["aligned", "_Alignas", "packed", "pack(", "pack ("];
    words.iter().any(|word| text.contains(word)) || has_includes(text)
}

/// Whether Rust's layout shows that the device can read this parameter wrongly.
fn is_misread(device: &Device, Parameter { passing, layout, .. }: &Parameter) -> bool {
    let Irregularities { widest, is_packed, is_overaligned, has_padded_union } =
        Irregularities::of(layout);
    // Arguments on the stack are aligned to 8 bytes in any case.
    let is_realigned = (is_packed || is_overaligned) && widest.max(layout.align) > 8;
    *passing == Passing::Value
        && (device.quirks().misplaces_aligned_values && is_realigned
            || device.quirks().misreads_packed_values && (is_packed || has_padded_union))
}

/// Whether the device can read this parameter wrongly if the source's definition of its type is
/// packed or aligned, though Rust's is not.
fn could_be_misread(device: &Device, Parameter { passing, layout, .. }: &Parameter) -> bool {
    let quirks = device.quirks();
    *passing == Passing::Value
        && is_aggregate(layout)
        && (quirks.misreads_packed_values
            || quirks.misplaces_aligned_values && layout.size % 16 == 0)
}

/// Whether C sees a struct or a union. An array by value is a type argument, wrapped in a struct.
fn is_aggregate(layout: &Layout) -> bool {
    matches!(layout.bare().kind, Kind::Record(_) | Kind::Array(..))
}

/// How a type departs from the layout that its fields would have without any attribute.
#[derive(Default)]
struct Irregularities {
    /// The size of its largest number or vector, which is the alignment that it would have.
    widest: usize,
    is_packed: bool,
    is_overaligned: bool,
    has_padded_union: bool,
}

impl Irregularities {
    fn of(layout: &Layout) -> Self {
        let layout = layout.bare();
        let record = match layout.kind {
            Kind::Record(record) => record,
            Kind::Array(element, _) => return Self::of(element),
            _ => return Self { widest: layout.size, ..Self::default() },
        };
        let mut found = Self::default();
        for (field, offset) in record.placed() {
            let inner = Self::of(field.layout);
            found.widest = found.widest.max(inner.widest);
            found.is_packed |= inner.is_packed || offset % inner.widest != 0;
            found.is_overaligned |= inner.is_overaligned;
            found.has_padded_union |=
                inner.has_padded_union || record.is_union && field.layout.has_gaps();
        }
        found.is_packed |= layout.align < found.widest;
        found.is_overaligned |= layout.align > found.widest;
        found
    }
}
