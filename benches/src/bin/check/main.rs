//! What binding a source adds to `cargo check`. Each argument is a further `.cl` file to time.
//!
//! A scratch package is checked with each case in turn, with its dependencies built and its
//! incremental cache deleted. A case that does not compile ends the run.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use cl_benches::{Result, median};

mod sources;

const ROUNDS: usize = 7;

/// The seconds that `cargo check` takes with `code` in the package.
fn check(package: &Path, code: &str) -> Result<f64> {
    fs::write(package.join("lib.rs"), format!("pub use cl_runtime::prelude::*;\n{code}"))?;
    let incremental = package.join("target/debug/incremental");
    if incremental.exists() {
        fs::remove_dir_all(incremental)?;
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["check", "--offline", "--color=never", "--target-dir=target"]).current_dir(package);
    let start = Instant::now();
    let output = cargo.output()?;
    let seconds = start.elapsed().as_secs_f64();
    let log = String::from_utf8_lossy(&output.stderr);
    if output.status.success() && log.contains("Checking scratch") {
        Ok(seconds)
    } else {
        Err(log.into())
    }
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (package, runtime) =
        (folder.path(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../cl-runtime"));
    let manifest = format!(
        "[package]\nname = \"scratch\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n\
         [dependencies]\ncl-runtime = {{ path = {runtime:?} }}\n"
    );
    fs::write(package.join("Cargo.toml"), manifest)?;
    fs::write(package.join("Cargo.lock"), include_str!("../../../Cargo.lock"))?;

    let mut files: Vec<PathBuf> = Vec::new();
    for kernels in [100, 1000] {
        let file = files.push_mut(package.join(format!("{kernels}_kernels.cl")));
        fs::write(file, sources::generated(kernels))?;
    }
    for argument in env::args_os().skip(1) {
        files.push(fs::canonicalize(argument)?);
    }
    let mut cases = vec![("nothing".to_owned(), String::new())];
    for file in &files {
        let name = file.file_name().unwrap_or_default().display();
        let name = format!("{name} ({} KB)", fs::metadata(file)?.len() / 1000);
        cases.push((format!("{name}, a module"), sources::module(file, "")));
        cases.push((format!("{name}, a checked module"), sources::module(file, "checked")));
        cases.push((format!("{name}, 1 declaration"), sources::declarations(file, 1)?));
        cases.push((format!("{name}, 100 declarations"), sources::declarations(file, 100)?));
    }

    check(package, "")?;
    let mut samples = vec![Vec::new(); cases.len()];
    for _ in 0..ROUNDS {
        for ((_, code), samples) in cases.iter().zip(&mut samples) {
            samples.push(check(package, code)?);
        }
    }
    println!(
        "Seconds of `cargo check`: the median of {ROUNDS} runs.\n{:50}{:>8}{:>8}",
        "", "in all", "added"
    );
    for ((name, _), own) in cases.iter().zip(&samples) {
        println!("{name:50}{:8.3}{:8.3}", median(own), median(own) - median(&samples[0]));
    }
    Ok(())
}
