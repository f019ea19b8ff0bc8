//! Mistakes in bodies, as the text that a user reads.

mod reading;

use cl_syntax::Dialect;
use reading::{awaiting, mistake, tree};

const START: &str = "typedef struct { float mass; } Body; float twice(float a);
kernel void k(global const float *input, global Body *bodies, int count) {\n";

#[track_caller]
fn error(line: &str) -> String {
    mistake(&format!("{START}{line}\n}}"), 120, Dialect::default()).expect("the text was accepted")
}

/// Asserts that the one line `line` is refused with `message`, and with a caret where `at` starts.
#[track_caller]
fn assert_shows(line: &str, at: &str, message: &str) {
    let before = line.find(at).unwrap();
    let (column, spaces) = (before + 1, " ".repeat(before));
    assert_eq!(error(line), format!("a.cl:3:{column}: {message}\n   3 | {line}\n     | {spaces}^"));
}

#[test]
fn a_syntax_error_is_shown_at_its_token() {
    assert_shows("count = 1 + ;", ";", "expected a value, found `;`");
    assert_shows("twice(1 2);", "2", "expected `,` or `)`, found `2`");
    assert_shows("do count++; until (1);", "until", "expected `while`, found `until`");
}

#[test]
fn a_missing_semicolon_is_shown_on_its_own_line() {
    assert_shows("count = 12", "12", "expected `;` after this");
    assert_shows("int a = 12", "12", "expected `;` after this");
}

#[test]
fn an_unknown_name_comes_with_the_nearest_one_of_its_kind() {
    assert_shows("1 + cuont;", "cuont", "there is no variable `cuont`; did you mean `count`?");
    assert_shows("M_PI_G;", "M", "there is no variable `M_PI_G`; did you mean `M_PI_2`?");
    assert_shows("twise(1);", "tw", "there is no function `twise`; did you mean `twice`?");
    assert_shows(
        "get_globl_id(0);",
        "get",
        "there is no function `get_globl_id`; did you mean `get_global_id`?",
    );
    assert_shows("bodies->mas;", "mas", "`Body` has no field `mas`; did you mean `mass`?");
    assert_shows("Bodi b;", "Bodi", "there is no type `Bodi`; did you mean `Body`?");
    assert_shows("(flaot)1;", "fl", "there is no type `flaot`; did you mean `float`?");
    assert_shows("{ int inner; } inner++;", "inner+", "there is no variable `inner`");
}

#[test]
fn a_write_through_const_is_refused() {
    assert_shows("input[0] = 1;", "input", "this cannot be written: it is `const`");
    assert_shows(
        "vstore2((float2)(0), 0, input);",
        "input",
        "`vstore2` writes through this pointer, which is to `const` memory",
    );
}

#[test]
fn a_call_that_fits_no_overload_names_its_arguments() {
    assert_shows("twice(1, 2);", "tw", "`twice` takes 1 argument, and is given 2");
    assert_shows("sin(bodies[0]);", "sin", "`sin` cannot be called with `(Body)`");
}

#[test]
fn a_format_must_fit_the_arguments_of_printf() {
    assert_shows("printf(\"%f\", count);", "count", "`%f` prints a `float`, and this is a `int`");
    assert_shows(
        "printf(\"%d %d\", count);",
        "\"",
        "this format prints 2 of the arguments, and there are 1",
    );
    assert_shows("printf(\"%n\", count);", "\"", "`%n` is not a conversion of OpenCL's `printf`");
}

#[test]
fn a_name_or_a_case_that_is_repeated_is_shown_the_second_time() {
    assert_shows("int a; float a = 1;", "a =", "`a` is already declared in this block");
    assert_shows("int count;", "count", "`count` is already declared in this block");
    assert_shows(
        "switch (count) { case 1: case 2 - 1:; }",
        "case 2",
        "this `switch` has this case twice",
    );
}

#[test]
fn a_mistake_in_a_macro_names_the_macro() {
    let error = error("#define STEP(x) x += strde\nSTEP(count);");
    assert!(error.starts_with("a.cl:3:22: there is no variable `strde`"), "{error}");
    assert!(error.contains("`STEP`") && error.contains("a.cl:4"), "{error}");
}

#[test]
fn a_doubt_carries_the_message_for_when_rust_has_no_such_name() {
    let tree = tree(&format!("{START}cuont++;\n}}"), 120, awaiting()).unwrap();
    let body = tree[tree.kernels().next().unwrap()].body.as_ref().unwrap().as_ref().unwrap();
    assert_eq!(tree.explain(&body.doubts[0].flaw).to_string(), error("cuont++;"));
}
