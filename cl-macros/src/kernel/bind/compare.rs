//! Compares one form of a kernel with the declaration: names, order, address spaces and `const`.

use cl_syntax::names::{self, Found};
use cl_syntax::{Kernel, Type};

use crate::errors::{Errors, fail};
use crate::kernel::input::{
    Function, LaunchArgument, ParameterKind, Rank, RustParameter, obstacle,
};
use crate::spelling::tidy;

fn declared(parameter: &RustParameter) -> String {
    format!("`{}: {}`", parameter.ident, tidy(&parameter.ty))
}

/// Fails if `function` does not fit `kernel`. Element types are left to constant evaluation.
pub fn compare(function: &Function, kernel: &Kernel) -> syn::Result<()> {
    let arguments = function.c_arguments();
    compare_arrays(function, kernel)?;
    compare_names(function, &arguments, kernel)?;
    let mut errors = Errors::default();
    for (&argument, c) in arguments.iter().zip(&*kernel.parameters) {
        let (RustParameter { ident, ty, .. }, place) = (argument.parameter(), &c.place);
        if function.has_result && ParameterKind::of_c(c) != ParameterKind::Value {
            errors.at(
                ident,
                format!("`{c}` at {place} is no plain value, so an expression cannot pass it"),
            );
        } else if function.has_result && matches!(c.ty.ty, Type::Unportable("bool", _)) {
            errors.at(ident, format!("the `bool` at {place} has no fixed size; write `uchar` there, and `Bool` in Rust"));
        } else if let Some(why) = obstacle(c) {
            errors.at(ident, format!("`{c}` at {place} cannot be passed from a host: {why}"));
        } else if let Some(remedy) = remedy(argument, c) {
            let in_c = format!("the parameter `{ident}` is `{c}` at {place}");
            errors.at(ty, format!("{in_c}, but `{}` in Rust; {remedy}", tidy(ty)));
        }
    }
    errors.finish()
}

/// Refuses a parameter that is an array in only one language, or whose two ranks differ.
fn compare_arrays(function: &Function, kernel: &Kernel) -> syn::Result<()> {
    let (mut errors, c_names) =
        (Errors::default(), Vec::from_iter(kernel.parameters.iter().map(|c| &*c.name)));
    for rust in &function.parameters {
        let find = |suffix| match names::find(&format!("{}{suffix}", rust.c_name), &c_names) {
            Found::One(index) => Some(&kernel.parameters[index]),
            _ => None,
        };
        let Some(pointer) = find("") else { continue };
        let spelled = find("_axes").and_then(|axes| axes.ty.ty.spelling());
        let in_c = spelled.as_deref().and_then(|name| name.strip_prefix("array_axes_"));
        let (name, place, ty) = (&pointer.name, &pointer.place, tidy(&rust.ty));
        let is_axes = |other: &RustParameter| other.c_name == format!("{name}_axes");
        let message = match (rust.rank.map(Rank::in_c), in_c) {
            (Some(rank), Some(in_c)) if rank != in_c => {
                format!("the array `{name}` has rank {in_c} at {place}, but is `{ty}` in Rust")
            }
            (Some(rank), None) => format!(
                "the parameter `{name}` is `{pointer}` at {place}, but `{ty}` in Rust; declare it as `&[T]` or \
                     `&mut [T]`, or in C as `ARRAY(T, {rank}, {name})` from <cl_runtime/array.h>"
            ),
            (None, Some(rank)) if !function.parameters.iter().any(is_axes) => {
                let alias = format!("Array{}<T>", if rank == "DYN" { "D" } else { rank });
                let remedy = format!("declare it as `&{alias}` or `&mut {alias}`");
                format!("`{name}` is an array at {place}, but `{ty}` in Rust; {remedy}")
            }
            _ => continue,
        };
        errors.at(&rust.ty, message);
    }
    errors.finish()
}

/// Checks that both languages have the same parameter names in the same order.
fn compare_names(
    function: &Function,
    arguments: &[LaunchArgument],
    kernel: &Kernel,
) -> syn::Result<()> {
    let c_names: Vec<&str> = kernel.parameters.iter().map(|c| &*c.name).collect();
    let found: Vec<Found> =
        arguments.iter().map(|argument| names::find(&argument.c_name(), &c_names)).collect();
    let is_claimed = |index: usize| found.contains(&Found::One(index));
    let (place, noun) = (&kernel.place, function.noun());
    let signature = format!("\nthe {noun} is `{kernel}`");
    let mut errors = Errors::default();

    for (position, (argument, outcome)) in arguments.iter().zip(&found).enumerate() {
        let (ident, rust, name) =
            (&argument.parameter().ident, declared(argument.parameter()), argument.c_name());
        let message = match (outcome, argument, kernel.parameters.get(position)) {
            (&Found::One(index), ..) if found[..position].contains(outcome) => {
                let c = &kernel.parameters[index];
                format!("{rust} and an earlier parameter both stand for `{c}` at {place}")
            }
            (Found::One(_), ..) => continue,
            (&Found::Ambiguous(a, b), ..) => {
                let (a, b, remedy) = (c_names[a], c_names[b], "choose with `#[cl(name = \"…\")]`");
                format!("`{name}` could be `{a}` or `{b}` at {place}; {remedy}")
            }
            (_, LaunchArgument::OffsetOf(_), _) => {
                format!("`#[cl(offset)]` needs an integer `{name}` after the pointer, at {place}")
            }
            (_, _, Some(c)) if arguments.len() == c_names.len() && !is_claimed(position) => {
                let in_c = format!("parameter {} is `{c}` at {}", position + 1, c.place);
                let remedy = format!("use the same name, or add `#[cl(name = \"{}\")]`", c.name);
                format!("{in_c}, but {rust} in Rust; {remedy}")
            }
            _ => format!("{rust} is not a parameter of the {noun} at {place}{signature}"),
        };
        errors.at(ident, message);
    }
    for (index, c) in kernel.parameters.iter().enumerate() {
        let is_reported =
            arguments.len() == c_names.len() && !matches!(found[index], Found::One(_));
        if !is_claimed(index) && !is_reported {
            let lacking = format!("`{c}`, parameter {} at {}", index + 1, c.place);
            errors.at(&function.ident, format!("the declaration lacks {lacking}{signature}"));
        }
    }
    errors.finish()?;

    let misplaced = (0..found.len()).find(|&position| found[position] != Found::One(position));
    let Some(position) = misplaced else { return Ok(()) };
    let (rust, c) = (arguments[position].parameter(), &kernel.parameters[position]);
    let in_c = format!("parameter {} is `{c}` at {}", position + 1, c.place);
    let remedy = format!("put the parameters in the {noun}'s order");
    fail!(&rust.ident, "{in_c}, but {} in Rust; {remedy}{signature}", declared(rust))
}

/// Advice for the user if `argument` is the wrong kind for the C parameter `c`. `None` if it fits.
fn remedy(argument: LaunchArgument, c: &cl_syntax::Parameter) -> Option<String> {
    let kind = ParameterKind::of_c(c);
    let declared = match kind {
        ParameterKind::Sampler => "Sampler".into(),
        ParameterKind::Image { image, mutable: true } => format!("&mut {}", image.alias),
        ParameterKind::Image { image, mutable: false } => format!("&{}", image.alias),
        _ => return data_remedy(argument, c).map(Into::into),
    };
    (argument.parameter().kind != kind).then(|| format!("declare it as `{declared}`"))
}

/// As [`remedy`], for a C parameter that is a value or a pointer.
fn data_remedy(argument: LaunchArgument, c: &cl_syntax::Parameter) -> Option<&'static str> {
    let LaunchArgument::Declared(rust) = argument else {
        let is_integer = matches!(c.ty.ty.unaligned(), Type::Scalar(scalar) if scalar.signed_integer().is_some());
        return (!is_integer)
            .then_some("the offset that `#[cl(offset)]` passes must be an integer");
    };

    let kind = ParameterKind::of_c(c);
    let is_written = matches!(kind, ParameterKind::Memory { mutable: true, .. });
    Some(match (rust.kind, kind) {
        _ if rust.kind == kind => return None,
        (_, ParameterKind::Value) => "it is passed by value, so declare it as a plain `T`",
        (_, ParameterKind::Local) => "a `local` pointer is declared as `Local<T>`",
        (ParameterKind::Memory { mutable, .. }, _) if mutable == is_written || rust.read_only => {
            return None;
        }
        _ if rust.rank.is_some() && is_written => {
            "the kernel may write it. Declare it with `&mut`, or make its elements `const` in C"
        }
        _ if rust.rank.is_some() => "its elements are `const`, so declare it with `&`",
        (ParameterKind::Memory { mutable: false, .. }, _) => {
            "the kernel may write through it. Declare it as `&mut [T]`; or, if the kernel only reads, \
             make it `const` in C or add `#[cl(read_only)]`"
        }
        _ if is_written => "a `global` pointer is declared as `&mut [T]`",
        _ => "a `global const` or `constant` pointer is declared as `&[T]`",
    })
}
