//! Has a device measure where a type's fields are.

use std::fmt::{self, Write};
use std::iter;

use crate::error::fail;
use crate::memory::sealed::Write as _;
use crate::ordering::Access;
use crate::profile::Label;
use crate::program::Recipe;
use crate::source::{Assembler, DriverText, Typedefs, UserText};
use crate::types::layout::Kind;
use crate::{Buffer, ClType, ErrorKind, Grid, Layout, Queue, Result};

/// The layout that a device has measured, in bytes. It prints as a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeasuredLayout {
    /// The size of the type.
    pub size: usize,
    /// The alignment of the type.
    pub align: usize,
    /// Each field with its offset, in order. Nested ones have paths such as `hits[0].point`.
    pub fields: Vec<(String, usize)>,
}

impl MeasuredLayout {
    /// The offset of the field at `path`.
    pub fn offset(&self, path: &str) -> Option<usize> {
        self.fields.iter().find(|(name, _)| name == path).map(|(_, offset)| *offset)
    }
}

impl fmt::Display for MeasuredLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (path, offset) in &self.fields {
            writeln!(f, "{offset:>6}  {path}")?;
        }
        write!(f, "size {}, alignment {}", self.size, self.align)
    }
}

/// Runs a kernel that measures the offset of each field of `T`, and compares them with Rust's.
///
/// Every program checks the layouts that it uses without this. It is for seeing the numbers.
///
/// ```
/// use cl_runtime::prelude::*;
///
/// #[derive(Clone, Copy, ClStruct)]
/// #[repr(C)]
/// struct Light { on: u8, color: Float3 }
///
/// let layout = cl_runtime::verify_layout::<Light>(&Queue::best()?)?;
/// assert_eq!((layout.offset("color"), layout.size), (Some(16), 32));
/// # Ok::<(), cl_runtime::Error>(())
/// ```
///
/// # Errors
///
/// If the device puts a field elsewhere, which the message names, or cannot compile the type.
#[track_caller]
pub fn verify_layout<T: ClType>(queue: &Queue) -> Result<MeasuredLayout> {
    verify(queue, T::LAYOUT)
        .map_err(|error| error.during(format_args!("the layout of `{:?}`", T::LAYOUT)))
}

#[track_caller]
fn verify(queue: &Queue, layout: &'static Layout) -> Result<MeasuredLayout> {
    queue.device().check_numbers(layout, false, format_args!("it"))?;
    let mut fields = Vec::new();
    collect(&mut fields, "", 0, layout);

    let mut assembler = Assembler::new(Typedefs::new(&[], &[], false), 120);
    let name = assembler.name_of(layout);
    let mut source = String::new();
    let _ = writeln!(source, "kernel void __cl_measure(global ulong *out) {{");
    let _ = writeln!(source, "    global {name} *p = (global {name} *)out;");
    let _ = writeln!(source, "    out[0] = sizeof(*p);\n    out[1] = __alignof__({name});");
    for (index, (path, _)) in (2..).zip(&fields) {
        let _ =
            writeln!(source, "    out[{index}] = (global char *)&(*p){path} - (global char *)p;");
    }
    let text = assembler.assemble("", &(source + "}\n"), UserText::default());
    let numbers = run(queue, &text, 2 + fields.len())?;

    let device = queue.device();
    for ((path, rust), &measured) in fields.iter_mut().zip(&numbers[2..]) {
        *path = path.trim_start_matches('.').into();
        if measured != *rust {
            fail!(
                Mismatch,
                "the field `{path}` is at offset {rust} in Rust, but {measured} on {device}"
            );
        }
    }
    if numbers[0] != layout.size {
        fail!(Mismatch, "its size is {} in Rust, but {} on {device}", layout.size, numbers[0]);
    }
    Ok(MeasuredLayout { size: numbers[0], align: numbers[1], fields })
}

/// Lists the fields of the `layout` that lies at `path` and at byte `base`.
fn collect(fields: &mut Vec<(String, usize)>, path: &str, base: usize, layout: &Layout) {
    match layout.bare().kind {
        Kind::Array(element, _) => collect(fields, &format!("{path}[0]"), base, element),
        Kind::Record(record) => {
            for (field, offset) in record.placed() {
                let mut path = path.to_owned();
                if !field.name.is_empty() {
                    path = format!("{path}.{}", field.name);
                    fields.push((path.clone(), base + offset));
                }
                collect(fields, &path, base + offset, field.layout);
            }
        }
        _ => {}
    }
}

/// Runs the measuring kernel, which writes `count` numbers.
#[track_caller]
fn run(queue: &Queue, text: &DriverText, count: usize) -> Result<Vec<usize>> {
    let device = queue.device();
    // Taking the address of a packed field earns a warning.
    let recipe = Recipe { name: "verify_layout", text: text.text(), options: "-cl-std=CL1.2 -w" };
    let program = queue.context().program(device, recipe).map_err(|rejection| {
        let what = format!("{device} cannot compile it");
        rejection.explain(ErrorKind::Build, &what, text)
    })?;
    let mut kernel = program.kernel("__cl_measure")?;
    let mut numbers = Buffer::<u64>::zeroed(queue, count)?;
    let allocation = numbers.region_mut().allocation;
    // SAFETY: the one parameter is a global pointer. One work-item writes `count` numbers there,
    // and only computes the other addresses.
    unsafe {
        kernel.set_memory(0, allocation.object())?;
        let touched = iter::once(allocation.history.touch(Access::Write));
        queue.timeline().submit(Label::kernel("verify_layout"), touched, |command| {
            Grid::from(1).launch(command, &kernel)
        })?;
    }
    Ok(numbers.to_vec(queue)?.into_iter().map(|number| number as usize).collect())
}
