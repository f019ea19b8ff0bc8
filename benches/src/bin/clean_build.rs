//! A clean `cargo build` of the README's program, beside the same program on `ocl`.
//!
//! Ours comes from the last commit by its git URL, since cargo builds a dependency by path
//! incrementally, which it does for no published crate. Each program is run, and its answer checked.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use cl_benches::{Result, median, paired};

const ROUNDS: usize = 7;

struct Project(PathBuf);

impl Project {
    fn new(folder: PathBuf, dependency: &str, program: &str) -> Result<Self> {
        let manifest = format!(
            "[package]\nname = \"first\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n{dependency}\n"
        );
        let files = [
            ("Cargo.toml", &*manifest),
            ("Cargo.lock", include_str!("../../Cargo.lock")),
            ("src/main.rs", program),
            ("kernels/particles.cl", include_str!("../../../kernels/particles.cl")),
        ];
        ["src", "kernels"]
            .into_iter()
            .try_for_each(|name| fs::create_dir_all(folder.join(name)))?;
        files.into_iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
        let project = Self(folder);
        project.cargo(&["fetch"]).map(|_| project)
    }

    fn cargo(&self, arguments: &[&str]) -> Result<String> {
        let mut cargo = Command::new(env!("CARGO"));
        let output = cargo
            .args(arguments)
            .env("CARGO_TARGET_DIR", "target")
            .current_dir(&self.0)
            .output()?;
        match output.status.success() {
            true => Ok(String::from_utf8(output.stdout)?),
            false => Err(String::from_utf8_lossy(&output.stderr).into()),
        }
    }

    fn seconds(&self) -> Result<f64> {
        self.cargo(&["clean"])?;
        let start = Instant::now();
        self.cargo(&["build", "--offline"])?;
        let seconds = start.elapsed().as_secs_f64();
        let velocity: f32 = self.cargo(&["run", "--offline"])?.trim().parse()?;
        if (velocity + 0.049).abs() > 1e-6 {
            return Err(format!("{} printed {velocity}", self.0.display()).into());
        }
        Ok(seconds)
    }
}

fn main() -> Result<()> {
    let (folder, checkout) =
        (tempfile::tempdir()?, Path::new(env!("CARGO_MANIFEST_DIR")).join("..").canonicalize()?);
    let (_, rest) = include_str!("../../../README.md")
        .split_once("```rust\n")
        .ok_or("the README has no program")?;
    let readme = rest.split("```").next().unwrap_or_default();
    let ours = |defaults| {
        format!(
            "cl-runtime = {{ git = \"file://{}\", default-features = {defaults} }}",
            checkout.display()
        )
    };
    let cases = [
        ("ocl", "ocl = \"0.19\"".into(), include_str!("../../programs/ocl.rs")),
        ("cl-runtime, no default features", ours(false), readme),
        ("cl-runtime", ours(true), readme),
    ];
    let mut projects = Vec::new();
    for (name, dependency, program) in &cases {
        projects.push((
            name,
            Project::new(folder.path().join(name), dependency, program)?,
            Vec::new(),
        ));
    }
    for _ in 0..ROUNDS {
        for (_, project, samples) in &mut projects {
            samples.push(project.seconds()?);
        }
    }
    println!(
        "Seconds of a clean build, and the ratio to ocl's in the same round: medians of {ROUNDS}."
    );
    for (name, _, samples) in &projects {
        println!(
            "{name:35}{:7.2}{:7.2} ×",
            median(samples),
            median(&paired(samples, &projects[0].2))
        );
    }
    Ok(())
}
