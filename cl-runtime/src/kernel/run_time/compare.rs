//! Compares Rust's parameters with what the driver says that a kernel takes.
//!
//! A driver gives each type as the source spells it. So a typedef or a struct is put to the
//! compiler, in a [`Probe`].

use cl_syntax::Passing;

use crate::driver::ArgInfo;
use crate::error::fail;
use crate::kernel::parameter::Parameter;
use crate::program::{Built, KernelInfo, Recipe, built_in};
use crate::source::{DriverText, Probe, Typedefs};
use crate::types::layout::Kind;
use crate::types::message::c_name;
use crate::{Error, ErrorKind, Layout, Program, Result};

const WAY_OUT: &str = "`kernel_unchecked` takes it on trust";

enum Verdict<'a> {
    Agrees,
    Differs,
    /// It depends on what this name stands for in the source.
    Ask(&'a str),
    Unknown,
}

/// Fails unless the kernel takes the parameters `in_rust`. It gives them with C's side filled in.
pub(super) fn confirm(
    program: &Program,
    built: &Built,
    kernel: &KernelInfo,
    in_rust: &[Parameter],
    trusts: bool,
) -> Result<Vec<Parameter>> {
    let (device, count) = (&built.device, kernel.parameter_count());
    if in_rust.len() != count {
        fail!(Mismatch, "`{kernel}` has {count} parameters, and Rust gives it {}", in_rust.len());
    }
    let numbered = (1..)
        .zip(in_rust)
        .map(|(number, rust)| Parameter { name: format!("{number}"), ..rust.clone() });
    let mut parameters = Vec::from_iter(numbered);
    let in_c = match kernel.parameters() {
        Some(in_c) => in_c,
        None if trusts => return Ok(parameters),
        None => fail!(Unsupported, "{device} does not tell what it takes; {WAY_OUT}"),
    };
    let mut probe = program.whole_source().map(Probe::after);
    for (c, parameter) in in_c.iter().zip(&mut parameters) {
        let (which, rust) =
            (format!("parameter {} is `{c}`", parameter.name), &parameter.rust_type);
        match (compare(c, parameter), &mut probe) {
            (Verdict::Differs, _) => fail!(Mismatch, "{which}, but `{rust}` in Rust"),
            (Verdict::Agrees, _) => {}
            (Verdict::Ask(name), _) if is_supplied(program.typedefs(), name, parameter.layout) => {}
            (Verdict::Ask(name), Some(probe)) => probe.ask(name, parameter.layout),
            (verdict, _) => {
                let is_alias = matches!(verdict, Verdict::Unknown) && parameter.passing.is_opaque();
                parameter.alias = is_alias.then(|| format!("`{c}`"));
                parameter.check_alias(device)?;
                if !trusts {
                    fail!(
                        Unsupported,
                        "{which}, and nothing tells whether that is `{rust}`; {WAY_OUT}"
                    );
                }
            }
        }
        // SPIR-V has no `const`.
        let may_write_shared =
            (c.passing, parameter.passing) == (Passing::Global, Passing::GlobalConst);
        if may_write_shared && !program.is_spirv() && !trusts {
            fail!(
                Mismatch,
                "{which}, but `{rust}` in Rust; make it `const` or `&mut`, or else {WAY_OUT}"
            );
        }
        complete(parameter, c);
    }
    probe
        .map_or(Ok(()), |probe| ask(program, built, kernel, &parameters, &probe))
        .map(|()| parameters)
}

/// Adds what only the driver knows: the name, the C type, and whether it is `constant` or `read_write`.
fn complete(parameter: &mut Parameter, c: &ArgInfo) {
    if !c.name.is_empty() {
        parameter.name.clone_from(&c.name);
    }
    if !parameter.passing.is_opaque() {
        parameter.c_type = c.plain_type().trim_end_matches(['*', ' ']).into();
    }
    // Behind a typedef, the driver reports a sampler as a value.
    if parameter.passing != Passing::Sampler {
        parameter.passing = c.passing;
    }
}

/// Has the compiler answer the probe's questions, if it has any.
fn ask(
    program: &Program,
    built: &Built,
    kernel: &KernelInfo,
    parameters: &[Parameter],
    probe: &Probe,
) -> Result<()> {
    let Some(text) = probe.text() else { return Ok(()) };
    let (name, options) =
        (&format!("the signature of {}", kernel.name()), &format!("{} -w", program.options()));
    let device = &built.device;
    program.context().confirm(device, Recipe { name, text: &text, options }).map_err(|rejection| {
        let rust = Vec::from_iter(parameters.iter().map(|one| &*one.rust_type)).join(", ");
        let what = format!("on {device}, `{kernel}` does not take `({rust})`");
        match rejection.first_line().and_then(|line| probe.failure(line)) {
            Some(failure) => Error::new(ErrorKind::Mismatch, format!("{what}: {failure}")),
            None => rejection.explain(ErrorKind::Mismatch, &what, &DriverText::generated(&text)),
        }
    })
}

fn compare<'a>(c: &'a ArgInfo, rust: &Parameter) -> Verdict<'a> {
    use Passing::*;
    let name = c.plain_type();
    let name = match (c.passing, rust.passing) {
        (Value | Sampler, Sampler) | (ReadOnly, ReadOnly) | (WriteOnly | ReadWrite, WriteOnly) => {
            let is_known = built_in(name).is_some() || cl_syntax::names::is_builtin_type(name);
            return match name == rust.c_type {
                true => Verdict::Agrees,
                false if is_known => Verdict::Differs,
                false => Verdict::Unknown,
            };
        }
        (Value, Value) => name,
        (Global | GlobalConst | Constant, GlobalConst) | (Global, Global) | (Local, Local) => {
            name.strip_suffix('*').unwrap_or(name).trim_end()
        }
        _ => return Verdict::Differs,
    };
    let bare = rust.layout.bare();
    let is_built_in = matches!(bare.kind, Kind::Scalar(_) | Kind::Vector(..));
    match built_in(name) {
        _ if name == "void" => Verdict::Agrees,
        _ if name.ends_with('*') => Verdict::Differs,
        Some(name) if is_built_in && name == c_name(bare) => Verdict::Agrees,
        Some(_) => Verdict::Differs,
        // For a struct without a name, clang gives the place of its definition.
        None if name.contains("(unnamed") || name.contains("(anonymous") => Verdict::Unknown,
        None => Verdict::Ask(name),
    }
}

/// Whether `name` is among the typedefs that Rust has `supplied`, with assertions on its layout.
fn is_supplied(supplied: &str, name: &str, layout: &Layout) -> bool {
    let mut typedefs = Typedefs::new(&[], &[], true);
    let spelling = typedefs.spell(layout);
    // Other types may stand between those that it rests on.
    let mut definitions = typedefs.early.split_inclusive(";\ntypedef");
    spelling.base == name
        && spelling.dimensions.is_empty()
        && definitions.all(|text| supplied.contains(text.trim_end_matches("typedef")))
}
