//! Conditions that only a device, or a later Rust value, decides.

mod reading;

use cl_syntax::{Analysis, Define, Settings};
use reading::{Folder, kernels, read};

fn readings(analysis: &Analysis) -> Vec<String> {
    analysis.readings.iter().map(|reading| kernels(&reading.unit)).collect()
}

#[track_caller]
fn any_device(text: &str) -> Vec<String> {
    readings(&read(text, &Settings::default()).unwrap())
}

#[track_caller]
fn with_open(name: &str, text: &str) -> Vec<String> {
    let settings = Settings { defines: vec![Define::open(name)], ..Settings::default() };
    readings(&read(text, &settings).unwrap())
}

/// A kernel that takes a `double` if `condition` holds, and a `float` if not.
fn choice(condition: &str) -> String {
    format!(
        "#if {condition}\n#define T double\n#else\n#define T float\n#endif\nkernel void k(T x) {{}}"
    )
}

#[test]
fn an_extension_is_read_both_ways_with_the_usual_device_first() {
    assert_eq!(any_device(&choice("defined cl_khr_fp64")), ["k(double x)", "k(float x)"]);
    assert_eq!(any_device(&choice("defined cl_khr_fp16")), ["k(float x)", "k(double x)"]);
}

#[test]
fn each_reading_lists_what_it_assumed() {
    let analysis = read(&choice("cl_khr_fp64"), &Settings::default()).unwrap();
    assert_eq!(analysis.readings[1].assumptions, [("defined(cl_khr_fp64)".to_owned(), false)]);
}

#[test]
fn one_question_has_one_answer_in_a_reading() {
    let text = "kernel void k(\n#ifdef cl_khr_fp64\nint a\n#endif\n#ifndef cl_khr_fp64\nint b\n#endif\n) {}";
    assert_eq!(any_device(text), ["k(int a)", "k(int b)"]);
}

#[test]
fn a_version_is_open_only_where_devices_differ() {
    assert_eq!(any_device(&choice("__OPENCL_VERSION__ >= 200")), ["k(double x)", "k(float x)"]);
    assert_eq!(any_device(&choice("__OPENCL_VERSION__ >= 110")), ["k(double x)"]);
}

#[test]
fn no_device_defines_the_users_macros_or_another_languages() {
    assert_eq!(
        any_device(&choice("defined FAST || defined DBL_PRECISION || defined __CUDACC__")),
        ["k(float x)"]
    );
}

#[test]
fn a_condition_inside_a_body_adds_no_reading() {
    let text = "kernel void k(int a) {\n#ifdef cl_khr_fp64\na++;\n#endif\n}";
    assert_eq!(any_device(text), ["k(int a)"]);
}

#[test]
fn an_error_on_the_usual_device_is_kept_beside_the_other_readings() {
    let text = "#ifndef cl_khr_fp16\n#error needs halves\n#endif\nkernel void k(half h) {}";
    let analysis = read(text, &Settings::default()).unwrap();
    assert_eq!(readings(&analysis), ["k(half h)"]);
    assert!(analysis.usual_error.unwrap().to_string().starts_with("a.cl:2:1: #error needs halves"));
}

#[test]
fn an_open_macro_stays_in_types_lengths_and_pasted_names() {
    let text = "#define PASTE(a, b) a##b\n#define CAT(a, b) PASTE(a, b)
                kernel void k(global CAT(REAL, 3) *v, global int (*a)[sizeof(REAL)]) {}";
    assert_eq!(with_open("REAL", text), ["k(global REAL3* v, global int[sizeof ( REAL )]* a)"]);
}

#[test]
fn a_condition_on_an_open_macro_is_read_both_ways() {
    assert_eq!(with_open("N", &choice("N > 4")), ["k(double x)", "k(float x)"]);
    assert_eq!(with_open("N", &choice("0 && N > 4")), ["k(float x)"]);
}

#[test]
fn includes_are_inlined_and_conditionals_stay() {
    let folder = Folder::new(&[
        ("a.cl", "#ifdef cl_khr_fp64\n#include \"d.h\"\n#else\n#include \"f.h\"\n#endif\n"),
        ("d.h", "kernel void k(double x) {}\n"),
        ("f.h", "kernel void k(float x) {}"),
    ]);
    let analysis = folder.read(&Settings::default()).unwrap();
    assert_eq!(readings(&analysis), ["k(double x)", "k(float x)"]);
    assert_eq!(
        analysis.source.text(),
        "#ifdef cl_khr_fp64\nkernel void k(double x) {}\n#else\nkernel void k(float x) {}\n#endif\n"
    );
    let origins = analysis.source.origins().iter().map(|run| format!("{} {}", run.line, run.place));
    assert_eq!(Vec::from_iter(origins), ["1 a.cl:1", "2 d.h:1", "3 a.cl:3", "4 f.h:1", "5 a.cl:5"]);
}

#[test]
fn a_missing_header_fails_only_the_devices_that_reach_it() {
    let text = "#ifdef cl_amd_media_ops\n#include \"amd.h\"\n#endif\nkernel void k() {}";
    let analysis = read(text, &Settings::default()).unwrap();
    assert_eq!(readings(&analysis), ["k()"]);
    assert!(analysis.source.text().contains("\n#error this include could not be embedded\n"));
}

#[test]
fn a_header_first_included_under_a_device_condition_is_there_for_other_devices() {
    for header in
        ["#pragma once\nkernel void k() {}", "#ifndef H\n#define H\nkernel void k() {}\n#endif"]
    {
        let text = "#ifdef cl_khr_fp64\n#include \"k.h\"\n#endif\n#include \"k.h\"";
        let folder = Folder::new(&[("a.cl", text), ("k.h", header)]);
        assert_eq!(readings(&folder.read(&Settings::default()).unwrap()), ["k()", "k()"]);
    }
}

#[test]
fn a_source_is_stale_once_a_header_changes_or_is_shadowed() {
    let folder = Folder::new(&[("a.cl", "#include \"k.h\""), ("lib/k.h", "")]);
    for changed in ["lib/k.h", "k.h"] {
        let source = folder.read(&folder.searching(&["lib"])).unwrap().source;
        assert_eq!(source.files().count(), 2);
        assert!(source.is_current());
        folder.write(changed, "// new");
        assert!(!source.is_current());
    }
}

#[test]
fn a_feature_macro_is_one_where_it_is_defined() {
    assert_eq!(any_device(&choice("__IMAGE_SUPPORT__ == 0")), ["k(float x)", "k(double x)"]);
}

#[test]
fn a_default_for_a_feature_macro_is_not_taken_for_a_guard() {
    let default = "#ifndef __IMAGE_SUPPORT__\n#define __IMAGE_SUPPORT__ 0\n#endif\n";
    let text = default.to_owned() + &choice("__IMAGE_SUPPORT__");
    assert_eq!(any_device(&text), ["k(double x)", "k(float x)"]);
}

#[test]
fn a_question_that_matters_only_behind_a_later_one_is_read_both_ways() {
    let text = format!(
        "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif
         #ifdef cl_khr_fp16\n{}\n#endif",
        choice("defined cl_khr_fp64")
    );
    assert_eq!(any_device(&text), ["", "k(double x)", "", "k(float x)"]);
}
