//! Damaged sources are read or refused, with no panic, hang or runaway memory.

use cl_syntax::tree::Node;
use cl_syntax::{Analysis, Define, Dialect, Error, Settings, assertions};

mod reading;
use reading::{Folder, awaiting, read, tree};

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

const BODY_WORDS: &str = "( ) [ ] { } ({ }) , ; : ? * & / % << >> + - ~ ! = += ++ == && . -> .x .hi .s01 T N \
    if else for while do switch case default: break; continue; goto return sizeof vec_step __typeof__ \
    int void bool float4 uchar16 half event_t image2d_t sampler_t Point Link Body struct union enum typedef \
    const static global local constant (int) (float4) (T) (void) [0]= .at= {} \"%v4hld\" 1.0f 0x1p3 1ul<<63 \
    min vload4 shuffle printf read_imagef atomic_add __builtin_offsetof __attribute__((overloadable)) \
    \n#pragma\tunroll\n \n#pragma\tOPENCL\tFP_CONTRACT\tON\n";

/// Whether some body of `text` has been read. Each of its nodes is visited, and each message shown.
fn has_body(text: &str, standard: u16, dialect: Dialect) -> bool {
    let Ok(tree) = tree(text, standard, dialect) else { return false };
    let mut is_any_read = false;
    for body in tree.functions().filter_map(|id| tree[id].body.as_ref()) {
        let flaws = match body {
            Ok(body) => Vec::from_iter(body.doubts.iter().take(9).map(|doubt| &doubt.flaw)),
            Err(flaw) => vec![flaw],
        };
        flaws.into_iter().for_each(|flaw| assert_ne!(tree.explain(flaw).to_string(), ""));
        for statement in body.iter().flat_map(|body| &body.statements) {
            is_any_read = true;
            tree.walk(Node::Stmt(statement), &mut |node| {
                if let Node::Expr(id) = node {
                    std::hint::black_box((tree[id].integer(), tree.place(tree[id].span)));
                }
            });
        }
    }
    is_any_read
}

#[test]
fn mutated_bodies() {
    // Each sample is the declarations at the top of the file and one family of constructs.
    let parts = Vec::from_iter(include_str!("clang/cases/bodies.cl").split("\n\n"));
    let open = "kernel void k(global Body *b, global T *x) { T a[N] = {1, [2] = x[0]}; \
        struct { Body b; int c[N]; } s = {1, {2}}; b->at.x += (T)(a[ROUND], sizeof(Body)); }";
    let samples =
        parts[2..].iter().chain([&open]).map(|part| [parts[0], parts[1], part].join("\n"));
    let samples = Vec::from_iter(samples);
    let samples = Vec::from_iter(samples.iter().map(String::as_bytes));
    let accepted = stress::fuzz(1500, &samples, BODY_WORDS, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        has_body(&text, 120, awaiting()) | has_body(&text, 200, Dialect::default())
    });
    assert!(accepted > 75, "{accepted} have a body that is read");
}
