//! Compares a signature with what the driver says that the kernel takes.
//!
//! A driver gives each type as the source spells it. So a typedef or a struct is put to the
//! compiler, in a [`Probe`].

use std::fmt;

use super::probe::Probe;
use super::signature::Wanted;
use crate::driver::{Parameter, Passing};
use crate::error::fail;

use crate::program::{Built, KernelInfo, Listing, Recipe, built_in};
use crate::types::layout::Kind;
use crate::types::typedef::{Typedefs, c_name};
use crate::{Error, ErrorKind, Layout, Program, Result};

enum Verdict<'a> {
    Agrees,
    Differs,
    /// It depends on what this name stands for.
    Ask(&'a str, &'static Layout),
    Unknown,
}

/// `trusts` accepts what cannot be checked, and `&[T]` for a pointer that is not `const`.
pub(super) fn check(
    program: &Program,
    built: &Built,
    kernel: &KernelInfo,
    wanted: &[Wanted],
    trusts: bool,
) -> Result<()> {
    const WAY_OUT: &str = "`kernel_unchecked` takes it on trust";
    let device = &built.device;
    if wanted.len() != kernel.parameter_count() {
        fail!(
            Mismatch,
            "`{kernel}` has {} parameters, and Rust gives it {}",
            kernel.parameter_count(),
            wanted.len()
        );
    }
    let parameters = match kernel.parameters() {
        Some(parameters) => parameters,
        None if trusts => return Ok(()),
        None => fail!(Unsupported, "{device} does not tell what it takes; {WAY_OUT}"),
    };
    let (typedefs, mut probe) = (program.typedefs(), program.whole_source().map(Probe::after));
    for (number, (c, &rust)) in (1..).zip(parameters.iter().zip(wanted)) {
        let which = format_args!("parameter {number} is `{c}`");
        match (compare(c, rust), &mut probe) {
            (Verdict::Differs, _) => fail!(Mismatch, "{which}, but `{rust}` in Rust"),
            (Verdict::Agrees, _) => {}
            (Verdict::Ask(name, layout), _) if is_supplied(typedefs, name, layout) => {}
            (Verdict::Ask(name, layout), Some(probe)) => probe.ask(name, layout),
            (Verdict::Unknown, _)
                if device.quirks().damages_aliased_images
                    && !matches!(
                        rust,
                        Wanted::Value(_) | Wanted::Read(_) | Wanted::Write(_) | Wanted::Local(_)
                    ) =>
            {
                fail!(
                    Unsupported,
                    "{which}, through a typedef, which PoCL passes wrongly; make the typedef a macro"
                )
            }
            _ if trusts => {}
            _ => {
                fail!(Unsupported, "{which}, and nothing tells whether that is `{rust}`; {WAY_OUT}")
            }
        }
        // SPIR-V has no `const`.
        if matches!((c.passing, rust), (Passing::Global, Wanted::Read(_)))
            && !program.is_spirv()
            && !trusts
        {
            fail!(
                Mismatch,
                "{which}, but `{rust}` in Rust; make it `const` or `&mut`, or else {WAY_OUT}"
            );
        }
    }
    let Some((text, probe)) = probe.and_then(|probe| Some((probe.text()?, probe))) else {
        return Ok(());
    };
    let (name, options) =
        (&format!("the signature of {}", kernel.name()), &format!("{} -w", program.options()));
    program.context().confirm(device, Recipe { name, text: &text, options }).map_err(|rejection| {
        let rust = Vec::from_iter(wanted.iter().map(Wanted::to_string)).join(", ");
        let what = format!("on {device}, `{kernel}` does not take `({rust})`");
        match rejection.first_line().and_then(|line| probe.failure(line)) {
            Some(failure) => Error::new(ErrorKind::Mismatch, format!("{what}: {failure}")),
            None => rejection.explain(ErrorKind::Mismatch, &what, &text, &Listing::default()),
        }
    })
}

fn compare(c: &Parameter, rust: Wanted) -> Verdict<'_> {
    use Passing::*;
    let name = c.plain_type();
    let opaque = |wanted| match name {
        _ if name == wanted => Verdict::Agrees,
        _ if built_in(name).is_some() || name.starts_with("image") && name.ends_with("_t") => {
            Verdict::Differs
        }
        _ => Verdict::Unknown,
    };
    let (name, layout) = match (c.passing, rust) {
        (Value, Wanted::Sampler) => return opaque("sampler_t"),
        (ReadOnly, Wanted::ReadImage(kind)) | (WriteOnly | ReadWrite, Wanted::WriteImage(kind)) => {
            return opaque(kind);
        }
        (Value, Wanted::Value(layout)) if name != "sampler_t" => (name, layout),
        (Global | GlobalConst | Constant, Wanted::Read(layout))
        | (Global, Wanted::Write(layout))
        | (Local, Wanted::Local(layout)) => {
            (name.strip_suffix('*').unwrap_or(name).trim_end(), layout)
        }
        _ => return Verdict::Differs,
    };
    match built_in(name) {
        _ if name == "void" => Verdict::Agrees,
        _ if name.ends_with('*') => Verdict::Differs,
        Some(name) if is_built_in(layout) && name == c_name(layout.bare()) => Verdict::Agrees,
        Some(_) => Verdict::Differs,
        // A struct without a name is described by its place.
        None if name.contains("(unnamed") || name.contains("(anonymous") => Verdict::Unknown,
        None => Verdict::Ask(name, layout),
    }
}

fn is_built_in(layout: &Layout) -> bool {
    matches!(layout.bare().kind, Kind::Scalar(_) | Kind::Vector(..))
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

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(layout) => write!(f, "{layout:?}"),
            Self::Read(layout) => write!(f, "&[{layout:?}]"),
            Self::Write(layout) => write!(f, "&mut [{layout:?}]"),
            Self::Local(layout) => write!(f, "Local<{layout:?}>"),
            Self::ReadImage(kind) => write!(f, "&Image<{kind}>"),
            Self::WriteImage(kind) => write!(f, "&mut Image<{kind}>"),
            Self::Sampler => f.write_str("Sampler"),
        }
    }
}
