//! Asks clang whether a source means what this crate says it does.
//!
//! Names and qualifiers are read from the metadata that clang writes for `clGetKernelArgInfo`.
//! Types and layouts go the other way, as prototypes and static assertions for clang to check.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::process::Command;

use cl_syntax::{
    Input, Kernel, Parameter, Record, Settings, Space, Target, Type, Unit, analyze, assertions,
};

const OPTIONS: &str = "-x cl -cl-std=CL2.0 -target spir64 -Xclang -finclude-default-header \
                       -cl-kernel-arg-info -O0 -S -emit-llvm -w -o -";

/// The number of kernels in `text` if the two agree on everything, or else a difference.
pub fn compare(text: &str) -> Result<usize, String> {
    let settings = Settings { target: Target::BareDevice, standard: 200, ..Settings::default() };
    let analysis = analyze(&[Input::text("a.cl", text)], &settings).map_err(|e| e.to_string())?;
    let unit = &analysis.readings[0].unit;

    let mut theirs = kernels(&compile(&format!("{text}\n{}", claims(unit)))?);
    let mut ours: Vec<String> = unit.kernels.iter().map(describe).collect();
    theirs.sort();
    ours.sort();
    match (0..theirs.len().max(ours.len())).find(|&i| theirs.get(i) != ours.get(i)) {
        Some(i) => Err(format!("clang has {:?}, and cl-syntax {:?}", theirs.get(i), ours.get(i))),
        None => Ok(ours.len()),
    }
}

/// The LLVM assembly for `text`, or clang's errors.
pub fn compile(text: &str) -> Result<String, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let output = Command::new("clang").args(OPTIONS.split(' ')).arg(file.path()).output();
    let output = output.expect("these tests need clang, which `./dev test` installs");
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

/// C that compiles only if every prototype, layout and constant of `unit` is right.
fn claims(unit: &Unit) -> String {
    let mut conditions = Vec::new();
    for definition in &unit.definitions {
        let keyword = definition.name.tag.map_or("", |tag| tag.keyword());
        let name = format!("{keyword} {}", definition.name.name);
        let is_data = !matches!(
            definition.ty,
            Type::Void | Type::Function(_) | Type::Image(_) | Type::Sampler | Type::Pipe(_)
        );
        match definition.ty.layout() {
            Some(layout) => {
                conditions.push(format!("sizeof({name}) == {}", layout.size));
                conditions.push(format!("__alignof__({name}) == {}", layout.align));
            }
            None if is_data => conditions.push(format!("!\"{name} has no layout\"")),
            None => {}
        }
        if let Type::Record(record) = definition.ty.unaligned() {
            offsets(&mut conditions, &name, record, "", 0);
        }
    }
    for (name, value) in unit.enums.iter().flat_map(|one| &one.constants) {
        conditions.push(format!("{name} == {}", value.map_or("unknown".into(), literal)));
    }

    let mut text = String::new();
    for integer in &unit.integers {
        let (name, ty, value) = (&integer.name, integer.ty.name(), literal(integer.value));
        let is_signed = u8::from(!ty.starts_with('u'));
        let has_type =
            format!("sizeof(+({name})) == sizeof({ty}) && (({name}) * 0 - 1 < 0) == {is_signed}");
        writeln!(text, "_Static_assert(({name}) == {value} && {has_type}, \"\");").unwrap();
    }
    for name in &unit.macros {
        writeln!(text, "#undef {name}").unwrap();
    }
    for condition in conditions {
        writeln!(text, "_Static_assert({condition}, \"\");").unwrap();
    }
    let is_bindable = |kernel: &&Kernel| kernel.parameters.iter().all(|p| p.obstacle().is_none());
    text + &assertions(unit.kernels.iter().filter(is_bindable))
}

fn literal(value: i128) -> String {
    if value < 0 { format!("({}L - 1)", value + 1) } else { format!("{value}UL") }
}

/// Claims the offset of each field of `record`, which lies at `path` and byte `base` of `name`.
fn offsets(conditions: &mut Vec<String>, name: &str, record: &Record, path: &str, base: u64) {
    let starts = record.layout.iter().flat_map(|(_, starts)| starts);
    for (field, start) in record.fields.iter().zip(starts).filter(|(f, _)| f.bits.is_none()) {
        let (mut member, offset) = (format!("{path}{}", field.name), base + start);
        if !field.name.is_empty() {
            conditions.push(format!("__builtin_offsetof({name}, {member}) == {offset}"));
            member.push('.');
        }
        if let Type::Record(inner) = &field.ty
            && inner.name().is_none()
        {
            offsets(conditions, name, inner, &member, offset);
        }
    }
}

fn describe(kernel: &Kernel) -> String {
    let parameter = |parameter: &Parameter| {
        let pointee = parameter.pointee();
        let (space, access) = match (&parameter.ty.ty, pointee.and_then(|pointee| pointee.space)) {
            (Type::Image(_) | Type::Pipe(_), _) => {
                (1, parameter.ty.access.unwrap_or_default().keyword())
            }
            (_, None) => (0, "none"),
            (_, Some(Space::Global)) => (1, "none"),
            (_, Some(Space::Constant)) => (2, "none"),
            (_, Some(Space::Local)) => (3, "none"),
        };
        let is_const = space == 2 || pointee.is_some_and(|pointee| pointee.is_const);
        format!("{} {space} {access} {is_const}", parameter.name)
    };
    format!("{} {:?}", kernel.name, Vec::from_iter(kernel.parameters.iter().map(parameter)))
}

/// The kernels in LLVM assembly, in the form of [`describe`].
fn kernels(assembly: &str) -> Vec<String> {
    let nodes: HashMap<&str, &str> =
        assembly.lines().filter_map(|line| line.strip_suffix('}')?.split_once(" = !{")).collect();
    let is_kernel = |line: &&str| line.starts_with("define") && line.contains(" spir_kernel ");
    let kernel = |line: &str| {
        let list = |key: &str| -> Vec<&str> {
            let node = line.split(' ').skip_while(|word| *word != key).nth(1).unwrap();
            let items = nodes[node].split_terminator(", ");
            items.map(|item| item.trim_start_matches("i32 ").trim_matches(['!', '"'])).collect()
        };
        let (spaces, accesses) = (list("!kernel_arg_addr_space"), list("!kernel_arg_access_qual"));
        let qualifiers = list("!kernel_arg_type_qual");
        let parameters = list("!kernel_arg_name").into_iter().enumerate().map(|(i, name)| {
            format!("{name} {} {} {}", spaces[i], accesses[i], qualifiers[i].contains("const"))
        });
        format!("{} {:?}", line.split(['@', '(']).nth(1).unwrap(), Vec::from_iter(parameters))
    };
    assembly.lines().filter(is_kernel).map(kernel).collect()
}
