//! A checked kernel whose source the library puts together at run time: a template, macros, types, and
//! the sources of some `#[cl_function]`s.

use std::fmt::{Display, Write};

use super::bodies::Bodies;
use super::checked::{CheckedObject, Guarding, Scrutiny, Unguarded, unreadable};
use super::declared::{Declaration, function};
use super::parameter::Parameter;
use crate::source::{Assembler, DriverText, Typedefs, UserText};
use crate::types::layout::{Kind, Scalar};
use crate::{ClType, ErrorKind, Layout, Queue, Result};

/// The fixed C of a generated kernel. Its list of parameters is the macro `PARAMETERS`.
pub(crate) struct Template {
    /// The kernel's name.
    pub name: &'static str,
    /// The name and the text of each file, in order.
    pub files: &'static [(&'static str, &'static str)],
}

/// Collects what stands before a template.
pub(crate) struct Generator {
    types: Assembler,
    /// A typedef for each struct, under a name that no function's source hides.
    aliases: String,
    functions: Vec<&'static Declaration>,
    macros: String,
}

/// The layout that a generated kernel has for a type. Most devices cannot hold a `half`, so it has its bits.
pub(crate) fn carrier(layout: &'static Layout) -> &'static Layout {
    match layout.bare().kind {
        Kind::Scalar(Scalar::Half) => u16::LAYOUT,
        _ => layout.bare(),
    }
}

impl Generator {
    pub fn new() -> Self {
        let (aliases, functions, macros) = Default::default();
        Self {
            types: Assembler::new(Typedefs::new(&[], &[], true), 120),
            aliases,
            functions,
            macros,
        }
    }

    /// The name of a type's [`carrier`] in C.
    pub fn type_name(&mut self, layout: &'static Layout) -> String {
        let layout = carrier(layout);
        let name = self.types.typedefs.callers_type(layout).base;
        let is_new = self.types.layouts.iter().all(|known| known.fingerprint != layout.fingerprint);
        self.types.layouts.extend(is_new.then_some(layout));
        if let Kind::Scalar(_) | Kind::Vector(..) = layout.kind {
            return name;
        }
        let alias = format!("__cl_outer_{:x}", layout.fingerprint);
        if is_new {
            let _ = writeln!(self.aliases, "typedef {name} {alias};");
        }
        alias
    }

    /// The name under which the kernel can call a `#[cl_function]`.
    #[cfg(feature = "array")]
    pub fn function(&mut self, declaration: &'static Declaration) -> String {
        let known = self.functions.iter().position(|&known| std::ptr::eq(known, declaration));
        alias(known.unwrap_or_else(|| {
            self.functions.push(declaration);
            self.functions.len() - 1
        }))
    }

    /// Defines a macro, whose body is on one line.
    pub fn define(&mut self, head: impl Display, body: impl Display) {
        let _ = writeln!(self.macros, "#define {head} {body}");
    }

    /// Reads and examines the template's kernel. Each launch is then proved, as that of any checked kernel.
    pub fn finish(
        mut self,
        queue: &Queue,
        template: &Template,
        parameters: Vec<Parameter>,
    ) -> Result<CheckedObject> {
        let (context, device, names) = (queue.context(), queue.device(), [template.name; 2]);
        let mut parts = DriverText::default();
        for (index, declaration) in self.functions.clone().into_iter().enumerate() {
            let types = Vec::from_iter(declaration.layouts.iter().map(|one| self.type_name(one)));
            parts.append(function::part(declaration, &alias(index), &types)?);
        }
        for layout in &self.types.layouts {
            device.check_numbers(layout, false, format_args!("`{layout:?}`"))?;
        }
        let mut text = self.types.assemble(&self.aliases, "", UserText::default());
        text.append(parts);
        text.push(&self.macros, None);
        template.files.iter().for_each(|&(file, own)| text.push(own, Some((file, 1))));

        // Without that option, a quotient of floats can be two places off Rust's.
        let options = match device.id().can_divide_exactly()? {
            true => "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt",
            false => "-cl-std=CL1.2",
        };
        device.check_standard(120)?;
        let bodies = Bodies { context, device, text: &text, options };
        let tree = bodies.read()?.map_err(|why| {
            unreadable(ErrorKind::Build, &format!("its source does not build for {device}"), &why)
        })?;
        let scrutiny = Scrutiny::of(context, names, true)?.unwrap_or(Scrutiny::Checked);
        let unguarded = Unguarded { bodies, tree, names, parameters, is_shared: true, scrutiny };
        CheckedObject::new(unguarded, Guarding::AsNeeded)
    }
}

fn alias(function: usize) -> String {
    format!("__cl_function_{function}")
}
