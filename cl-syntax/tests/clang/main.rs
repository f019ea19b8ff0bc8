//! clang and this crate agree on signatures, layouts and expressions.

mod expressions;
mod generate;
mod library;
mod oracle;
#[path = "../reading/mod.rs"]
mod reading;

use std::fs;

use oracle::{compare, compile};

#[track_caller]
fn assert_agrees_on(case: &str, kernels: usize) {
    let path = format!("{}/tests/clang/cases/{case}.cl", env!("CARGO_MANIFEST_DIR"));
    assert_eq!(compare(&fs::read_to_string(path).unwrap()), Ok(kernels));
}

#[test]
fn unusual_signatures_agree() {
    assert_agrees_on("signatures", 23);
}

#[test]
fn unusual_layouts_agree() {
    assert_agrees_on("layouts", 1);
}

#[test]
fn constant_expressions_agree() {
    assert_agrees_on("constants", 1);
}

#[test]
fn kernels_made_by_macros_agree() {
    assert_agrees_on("macros", 18);
}

#[test]
fn generated_sources_agree() {
    const CASES: usize = 25;
    for seed in 0..24 {
        let text = generate::source(seed, CASES);
        match compare(&text) {
            Ok(kernels) => assert_eq!(kernels, CASES),
            Err(difference) => panic!("seed {seed}:\n{difference}"),
        }
    }
}

#[test]
fn the_oracle_notices_what_only_clang_sees() {
    let differing = |clang: &str, other: &str, rest: &str| {
        format!("#ifdef __clang__\n#define X {clang}\n#else\n#define X {other}\n#endif\n{rest}")
    };
    for text in [
        differing("kernel", "", "X void k() {}"),
        differing("a", "b", "kernel void k(int X) {}"),
        differing("int", "uint", "kernel void k(X a) {}"),
        differing("const", "", "kernel void k(global X int *a) {}"),
        differing("write_only", "", "kernel void k(X image2d_t a) {}"),
        differing("2", "3", "kernel void k(global int (*a)[X]) {}"),
        differing("2", "4", "struct __attribute__((aligned(X))) S { char a[4]; };"),
        differing("char b, a;", "char a, b;", "struct S { X };"),
        differing("1", "2", "enum { A = X };"),
    ] {
        assert!(compile(&text).is_ok() && compare(&text).is_err(), "{text}");
    }
}
