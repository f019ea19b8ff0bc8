//! Prints the kernels of an OpenCL C file as the parser sees them, one a line.
//!
//! ```text
//! cargo run -p cl-syntax --example signatures -- [-I DIR]… [-D NAME=VALUE]… FILE
//! ```

use std::io::Write;
use std::process::ExitCode;

use cl_syntax::{Input, Parameter, Settings, Target, Type, analyze};

type Failure = Box<dyn std::error::Error>;

const USAGE: &str = "usage: signatures [-I DIR]... [-D NAME=VALUE]... FILE";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Failure> {
    let (inputs, settings) = command_line()?;
    let analysis = analyze(&inputs, &settings)?;
    let mut output = String::new();
    for kernel in &analysis.readings[0].unit.kernels {
        let parameters: Result<Vec<_>, _> = kernel.parameters.iter().map(parameter).collect();
        output += &format!("{}({})\n", kernel.name, parameters?.join(", "));
    }
    Ok(std::io::stdout().write_all(output.as_bytes())?)
}

fn command_line() -> Result<(Vec<Input>, Settings), Failure> {
    let mut settings = Settings { target: Target::BareDevice, ..Settings::default() };
    let inputs = settings.take_arguments(std::env::args_os().skip(1))?;
    if inputs.is_empty() {
        return Err(USAGE.into());
    }
    Ok((inputs, settings))
}

fn parameter(parameter: &Parameter) -> Result<String, Failure> {
    let text = match parameter.ty.ty.unaligned() {
        Type::Image(_) | Type::Pipe(_) => {
            resolved(&parameter.ty.ty).map(|name| parameter.ty.prefix() + &name)
        }
        other => resolved(other),
    };
    match text {
        Ok(text) => Ok(format!("{text} {}", parameter.name)),
        Err(why) => Err(format!("{}: `{parameter}`: {why}", parameter.place).into()),
    }
}

/// The type in built-in names and sizes, or why it has none.
fn resolved(ty: &Type) -> Result<String, String> {
    Ok(match ty.unaligned() {
        Type::Pointer(pointee) => format!("{}{}*", pointee.prefix(), resolved(&pointee.ty)?),
        Type::Pipe(packet) => format!("pipe {}", resolved(packet)?),
        Type::Enum(_) => "int".into(),
        Type::Record(_) => format!("record:{}", ty.layout().ok_or_else(|| unknown_part(ty))?.size),
        Type::Array(..) => {
            ty.layout().ok_or_else(|| unknown_part(ty))?;
            let lengths = ty.dimensions().into_iter().map(|length| format!("[{length}]"));
            resolved(ty.innermost())? + &String::from_iter(lengths)
        }
        Type::Foreign(_) | Type::Unknown(_) | Type::Unportable(_, 0) => {
            return Err(unknown_part(ty));
        }
        other => other.to_string(),
    })
}

fn unknown_part(ty: &Type) -> String {
    let mut why = format!("the size of `{ty}` is not known");
    ty.any(&mut |part| {
        let number = part
            .numbers()
            .into_iter()
            .find(|number| matches!(number, cl_syntax::Length::Unknown(_)));
        why = match (part, number) {
            (Type::Foreign(_) | Type::Unknown(_), _) => format!("the type `{part}` is not defined"),
            (_, Some(number)) => format!("the value of `{number}` is not known"),
            _ => return false,
        };
        true
    });
    why
}
