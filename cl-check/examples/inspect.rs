//! Says of each kernel in an OpenCL C file whether it can be checked, one a line.
//!
//! ```text
//! cargo run -p cl-check --example inspect -- [--print] [-I DIR]… [-D NAME=VALUE]… FILE
//! ```
//!
//! With `--print`, the guarded text of each kernel follows its line. The exit code is not zero only if
//! the C cannot be read.

use std::io::Write;
use std::process::ExitCode;

use cl_syntax::{Dialect, Input, Settings, Target};

type Failure = Box<dyn std::error::Error + Send + Sync>;

const USAGE: &str = "usage: inspect [--print] [-I DIR]... [-D NAME=VALUE]... FILE";

fn main() -> ExitCode {
    match cl_syntax::with_deep_stack(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Failure> {
    let (inputs, settings, prints) = command_line()?;
    let source = cl_syntax::embed(&inputs, &settings)?;
    let tree = cl_syntax::read(&source, &settings, &mut Dialect::default())?;
    let mut output = std::io::stdout().lock();
    for kernel in tree.kernels() {
        let name = &tree[kernel].name;
        match cl_check::examine(&tree, kernel)
            .and_then(|report| report.guard(&cl_check::Options::default()))
        {
            Ok(guarded) if prints => writeln!(output, "{name}: checked\n{}", guarded.text)?,
            Ok(_) => writeln!(output, "{name}: checked")?,
            Err(flaw) => {
                writeln!(output, "{name}: refused: {}: {}", tree.place(flaw.span), flaw.message)?
            }
        }
    }
    let mut mistakes = tree.functions().filter_map(|id| tree[id].body.as_ref()?.as_ref().err());
    mistakes.next().map_or(Ok(()), |flaw| Err(tree.explain(flaw).into()))
}

fn command_line() -> Result<(Vec<Input>, Settings, bool), Failure> {
    let mut settings = Settings { target: Target::BareDevice, ..Settings::default() };
    let (flags, arguments): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|one| one == "--print");
    let inputs = settings.take_arguments(arguments)?;
    if inputs.is_empty() {
        return Err(USAGE.into());
    }
    Ok((inputs, settings, !flags.is_empty()))
}
