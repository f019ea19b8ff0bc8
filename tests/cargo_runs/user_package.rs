//! What cargo does with a package of a user's, outside this workspace.

use crate::package::{Package, blocks};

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
    let package = Package::new("rebuilt", "");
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
        blocks(include_str!("../../README.md")).find(|block| block.0 == language).unwrap().1
    };
    let package = Package::new("readme", "");
    package.write("kernels/particles.cl", block("c"));
    package.write("src/main.rs", block("rust"));
    let velocity: f32 = package.run().unwrap().trim().parse().unwrap();
    assert!((velocity - -9.8 * 0.01 / 2.0).abs() < 1e-6);

    package.write("src/main.rs", &block("rust").replace("&[Float3]", "&[[f32; 3]]"));
    let errors = package.run().unwrap_err();
    assert!(errors.contains(block("text")), "{errors}");
}

/// The recipe of docs/libraries.md, whose files each start with their name.
#[test]
fn a_second_crate_uses_the_generic_kernels_and_the_header_of_a_library() {
    let library = Package::new("shapes", "");
    let user =
        Package::new("uses_shapes", &format!("shapes = {{ path = {:?} }}", library.path("")));
    for (_, block) in blocks(include_str!("../../docs/libraries.md")) {
        let name = block.lines().next().unwrap().trim_start_matches("// ");
        match name.split_once('/') {
            Some(("shapes", path)) => library.write(path, block),
            Some(("app", path)) => user.write(path, block),
            _ => {}
        }
    }
    assert_eq!(user.run().unwrap(), "[25.0] [25.0] [1]\n");

    let header = library.read("include/shapes.h");
    library.write("include/shapes.h", &header.replace("+ y * y", "+ y * missing"));
    let errors = user.run().unwrap_err();
    assert!(errors.contains("shapes.h:3") && errors.contains("missing"), "{errors}");
}
