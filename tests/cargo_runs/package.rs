//! A package of a user's, outside this workspace.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Package(TempDir);

impl Package {
    /// It depends on `cl-runtime`, and on what `dependencies` adds to its manifest.
    pub fn new(name: &str, dependencies: &str) -> Self {
        crate::set_environment();
        let package = Self(tempfile::Builder::new().prefix("a folder é").tempdir().unwrap());
        let runtime = Path::new(ROOT).join("cl-runtime");
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = \"2024\"\n[workspace]\n\
             [dependencies]\ncl-runtime = {{ path = {runtime:?} }}\n{dependencies}\n"
        );
        package.write("Cargo.toml", &manifest);
        package.write("Cargo.lock", include_str!("../../Cargo.lock"));
        package
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn run(&self) -> Result<String, String> {
        self.cargo("run", None)
    }

    /// What cargo's `command` prints if it succeeds, and else its errors.
    pub fn cargo(&self, command: &str, variable: Option<(&str, &str)>) -> Result<String, String> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args([command, "--quiet", "--offline", "--color=never"])
            .current_dir(&self.0)
            .envs(variable);
        cargo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("user_package"));
        let output = cargo.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }
}

/// The language and the text of each block of code in a page.
pub fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}
