//! Damaged sources are read or refused, with no panic, hang or runaway memory.

use cl_syntax::{Analysis, Define, Error, Settings, assertions};

mod reading;
use reading::{Folder, read};

const SAMPLES: [&[u8]; 6] = [
    include_bytes!("clang/cases/constants.cl"),
    include_bytes!("clang/cases/layouts.cl"),
    include_bytes!("clang/cases/macros.cl"),
    include_bytes!("clang/cases/signatures.cl"),
    b"#include <cl_runtime/array.h>\n// Adds.\nkernel void add(ARRAY(const T, 2, a), global struct { T x[N]; } *b) {}",
    b"#if defined(cl_khr_fp64) && __OPENCL_VERSION__ > 120\ntypedef double real;\n#elif N > 2 ? 1 / N : 0\n#error no\n#else\n\
      typedef float real;\n#endif\n#pragma pack(push, 2)\nstruct s { real a[sizeof(real) << 1]; };\n\
      #define K(n, ...) kernel void n ## _k(struct s x __VA_OPT__(,) __VA_ARGS__) { #n; }\nK(a) K(b, int y)",
];

const WORDS: &str = "( ) [ ] { } , ; : ? * / % << >> - ~ ! = . ... # ## \\\n \" ' /* */ // $ <: %: ??/ T N \
    \n#if \n#ifdef \n#elif \n#else\n \n#endif\n \n#define \n#undef \n#line \n#include \n#pragma once pack push_macro \
    defined _Pragma __VA_ARGS__ __VA_OPT__ __LINE__ __COUNTER__ __has_include cl_khr_fp16 \"a.h\" \"b.h\" \
    kernel global local constant const typedef struct union enum void bool unsigned long float3 half image2d_t pipe \
    sizeof _Alignof vec_step __typeof__ __attribute__((packed)) __attribute__((aligned( ))) 0x 1e9 'a' 1ul<<63";

/// Uses a result as the macros do.
fn is_read(outcome: Result<Analysis, Error>) -> bool {
    let Ok(Analysis { source, readings, .. }) =
        outcome.inspect_err(|error| assert_ne!(error.to_string(), ""))
    else {
        return false;
    };
    for kernels in readings.iter().map(|reading| &reading.unit.kernels) {
        let bindable = kernels
            .iter()
            .filter(|kernel| kernel.parameters.iter().all(|one| one.obstacle().is_none()));
        let comments = String::from_iter(
            kernels.iter().map(|kernel| source.comment(kernel.offset) + &kernel.to_string()),
        );
        std::hint::black_box((assertions(bindable), comments));
    }
    true
}

#[test]
fn mutated_text() {
    let settings =
        Settings { defines: vec![Define::open("T"), Define::open("N")], ..Settings::default() };
    let accepted = stress::fuzz(2000, &SAMPLES, WORDS, |bytes| {
        is_read(read(&String::from_utf8_lossy(bytes), &settings))
    });
    assert!(accepted > 100, "{accepted} reach the end of the parser");
}

#[test]
fn mutated_files_that_include_each_other() {
    let folder = Folder::new(&[
        ("main.cl", "#include \"a.h\"\n#include \"b.h\""),
        ("b.h", "#pragma once\n#include \"a.h\""),
    ]);
    let utf16 = Vec::from_iter(
        "\u{feff}#pragma once\r\nkernel void k(int é) {}".encode_utf16().flat_map(u16::to_le_bytes),
    );
    let samples = [b"#ifndef A_H\n#define A_H\n#define B \"b.h\"\n#include B\nkernel void k(int x) {}\n#endif\n", &utf16[..], SAMPLES[5]];
    let accepted = stress::fuzz(1000, &samples, WORDS, |bytes| {
        folder.write("a.h", bytes);
        is_read(folder.read(&Settings::default()))
    });
    assert!(accepted > 50, "{accepted} reach the end of the parser");
}
