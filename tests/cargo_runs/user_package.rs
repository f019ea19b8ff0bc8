//! What cargo does with a package of a user's, outside this workspace.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Package(TempDir);

impl Package {
    fn new(name: &str) -> Self {
        crate::set_environment();
        let package = Self(tempfile::Builder::new().prefix("a folder é").tempdir().unwrap());
        let runtime = Path::new(ROOT).join("cl-runtime");
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = \"2024\"\n[workspace]\n\
             [dependencies]\ncl-runtime = {{ path = {runtime:?} }}\n"
        );
        package.write("Cargo.toml", &manifest);
        package.write("Cargo.lock", include_str!("../../Cargo.lock"));
        package
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// The program's output, or the compiler's.
    fn run(&self) -> Result<String, String> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--quiet", "--offline", "--color=never"]).current_dir(&self.0);
        cargo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("user_package"));
        let output = cargo.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }
}

const MAIN: &str = r#"
use cl_runtime::prelude::*;

#[cl_kernel("kernels/main.cl")]
unsafe fn answer(out: &mut [i32]);

fn main() {
    print!("{}", kernel!(answer).source());
}
"#;

#[test]
fn editing_a_header_two_includes_deep_rebuilds_the_crate() {
    let package = Package::new("rebuilt");
    package.write("src/main.rs", MAIN);
    package.write(
        "kernels/main.cl",
        "#include \"one/outer.h\"\nkernel void answer(global number *out) { *out = ANSWER; }",
    );
    package.write("kernels/one/outer.h", "#include \"two/inner.h\"");

    package.write("kernels/one/two/inner.h", "typedef int number;\n#define ANSWER 41");
    assert!(package.run().unwrap().contains("#define ANSWER 41"));
    package.write("kernels/one/two/inner.h", "typedef int number;\n#define ANSWER 42");
    assert!(package.run().unwrap().contains("#define ANSWER 42"));
    package.write("kernels/one/two/inner.h", "typedef float number;\n#define ANSWER 42");
    assert!(package.run().unwrap_err().contains("`global float* out` at kernels/main.cl:2"));
}

#[test]
fn the_readme_shows_a_program_that_runs_and_the_error_that_its_mistake_gives() {
    let block = |language: &str| {
        let (_, rest) =
            include_str!("../../README.md").split_once(&format!("```{language}\n")).unwrap();
        rest.split_once("```").unwrap().0
    };
    let package = Package::new("readme");
    package.write("kernels/particles.cl", block("c"));
    package.write("src/main.rs", block("rust"));
    let velocity: f32 = package.run().unwrap().trim().parse().unwrap();
    assert!((velocity - -9.8 * 0.01 / 2.0).abs() < 1e-6);

    package.write("src/main.rs", &block("rust").replace("&[Float3]", "&[[f32; 3]]"));
    let errors = package.run().unwrap_err();
    assert!(errors.contains(block("text")), "{errors}");
}
