//! Cargo notices a change in any file that a kernel's source came from.

use std::fs;
use std::path::Path;
use std::process::Command;

const MAIN: &str = r#"
use cl_runtime::prelude::*;

#[cl_kernel("kernels/main.cl")]
unsafe fn answer(out: &mut [i32]);

fn main() {
    print!("{}", kernel!(answer).source());
}
"#;

/// The program's output, or the compiler's.
fn run(package: &Path) -> Result<String, String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--offline"]).current_dir(package);
    let output = cargo
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("rebuilds"))
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn editing_a_header_two_includes_deep_rebuilds_the_crate() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let package = tempfile::Builder::new().prefix("a folder é").tempdir().unwrap();
    let write = |path: &str, text: &str| {
        let path = package.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    let dependency = format!("cl-runtime = {{ path = {:?} }}", root.join("cl-runtime"));
    write(
        "Cargo.toml",
        &format!(
            "[package]\nname = \"user\"\nedition = \"2024\"\n[dependencies]\n{dependency}\n[workspace]\n"
        ),
    );
    write("Cargo.lock", &fs::read_to_string(root.join("Cargo.lock")).unwrap());
    write("src/main.rs", MAIN);
    write(
        "kernels/main.cl",
        "#include \"one/outer.h\"\nkernel void answer(global number *out) { *out = ANSWER; }",
    );
    write("kernels/one/outer.h", "#include \"two/inner.h\"");

    write("kernels/one/two/inner.h", "typedef int number;\n#define ANSWER 41");
    assert!(run(package.path()).unwrap().contains("#define ANSWER 41"));
    write("kernels/one/two/inner.h", "typedef int number;\n#define ANSWER 42");
    assert!(run(package.path()).unwrap().contains("#define ANSWER 42"));
    write("kernels/one/two/inner.h", "typedef float number;\n#define ANSWER 42");
    assert!(run(package.path()).unwrap_err().contains("`global float* out` at kernels/main.cl:2"));
}
