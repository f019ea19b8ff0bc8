//! The OpenCL C and the Rust that are checked.

use std::fmt::Write;
use std::path::Path;

use cl_benches::Result;
use cl_syntax::{Access, Input, Parameter, Settings, Space, Type, analyze};

/// A file of this many kernels, each with a macro, a struct of its own and about 1.5 KB of body.
pub fn generated(kernels: usize) -> String {
    let mut text = String::from("#define REAL float\n#define AT(x, y) ((y) * width + (x))\n");
    for k in 0..kernels {
        let _ = write!(
            text,
            "#define GAIN_{k} {k}
            typedef struct {{ float4 tint; int radius; }} Options{k};
            // Filter number {k}.
            kernel void filter{k}(global const REAL *from, global REAL *to, read_only image2d_t mask,
                                  int width, int height, Options{k} options, local REAL *tile) {{
                int x = get_global_id(0), y = get_global_id(1);
                REAL sum = 0;\n"
        );
        for tap in 0..16 {
            let _ = writeln!(
                text,
                "sum += from[AT(min(x + {tap}, width - 1), y)] * GAIN_{k} * options.tint.x; // tap {tap}"
            );
        }
        text += "to[AT(x, y)] = sum;\n}\n";
    }
    text
}

/// `settings` go into the attribute, after the file.
pub fn module(file: &Path, settings: &str) -> String {
    format!("#[cl_module({file:?}, {settings})] pub mod kernels {{}}\n")
}

/// This many `#[cl_kernel]`s, which go round the kernels of the file as often as that takes.
pub fn declarations(file: &Path, count: usize) -> Result<String> {
    let analysis = analyze(&[Input::file(file)], &Settings::default())?;
    let written = analysis.readings[0].unit.kernels.iter().filter_map(|kernel| {
        let parameters: Option<Vec<_>> = kernel.parameters.iter().map(parameter).collect();
        Some((&kernel.name, parameters?.join(", ")))
    });
    let mut text = String::from(
        "#[derive(Clone, Copy, ClStruct)] #[repr(C)] pub struct Options { tint: Float4, radius: i32 }\n",
    );
    let mut declared = 0;
    for (name, parameters) in written.cycle().take(count) {
        writeln!(
            text,
            "#[cl_kernel({file:?}, name = {name:?})] pub unsafe fn k{declared}({parameters});"
        )?;
        declared += 1;
    }
    if declared < count {
        Err("no kernel there is simple enough to declare".into())
    } else {
        Ok(text)
    }
}

fn parameter(c: &Parameter) -> Option<String> {
    let element = match c.element() {
        Type::Scalar(scalar) => scalar.rust_name().to_owned(),
        Type::Vector(scalar, lanes) => format!("Vector<{}, {lanes}>", scalar.rust_name()),
        Type::Record(record) if record.name()?.starts_with("Options") => "Options".into(),
        Type::Image("image2d_t") if c.ty.access == Some(Access::WriteOnly) => {
            "&mut cl_runtime::Image2d".into()
        }
        Type::Image("image2d_t") => "&cl_runtime::Image2d".into(),
        _ => return None,
    };
    let ty = match c.pointee().map(|pointee| (pointee.space, pointee.is_const)) {
        None => element,
        Some((Some(Space::Local), _)) => format!("Local<{element}>"),
        Some((Some(Space::Global), false)) => format!("&mut [{element}]"),
        Some(_) => format!("&[{element}]"),
    };
    Some(format!("r#{}: {ty}", c.name))
}
