//! Writes into `$OUT_DIR`: seeded random structs for `tests/macros/generated_layouts.rs`, seeded
//! random signatures for `tests/macros/by_value.rs`, and a kernel.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use fastrand::Rng;

mod signatures;

const SEED: u64 = 0x00C1_57A7;
const BATCHES: usize = 10;
const STRUCTS_PER_BATCH: usize = 32;

const SCALARS: [&str; 11] =
    ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64", "f16"];

/// A type that has been generated.
struct Made {
    name: String,
    /// It holds a `repr(align)`, so Rust will not pack it.
    aligned: bool,
    /// How deep other structs nest in it.
    depth: usize,
}

fn field_type(rng: &mut Rng, made: &[Made], packed: bool, holder: &mut Made) -> String {
    let shallow: Vec<&Made> = made.iter().filter(|other| other.depth < 3).collect();
    let (mut name, aligned) = match (rng.u8(..10), rng.choice(shallow)) {
        (..2, Some(other)) => {
            holder.depth = holder.depth.max(other.depth + 1);
            (other.name.clone(), other.aligned)
        }
        (..5, _) => (
            format!("Vector<{}, {}>", SCALARS[rng.usize(..10)], [2, 3, 4, 8, 16][rng.usize(..5)]),
            true,
        ),
        _ => (SCALARS[rng.usize(..SCALARS.len())].to_owned(), false),
    };
    if packed && aligned || rng.u8(..16) == 0 {
        name = format!("Unaligned<{name}>");
    } else {
        holder.aligned |= aligned;
    }
    while rng.u8(..5) == 0 {
        name = format!("[{name}; {}]", rng.usize(1..4));
    }
    name
}

/// Writes one type, and lists the path of each of its fields for `offset_of!` and for C.
fn record(
    rng: &mut Rng,
    name: &str,
    made: &mut Vec<Made>,
    code: &mut String,
) -> Vec<(String, String)> {
    let mut this = Made { name: name.into(), aligned: false, depth: 0 };
    let repr = match rng.u8(..10) {
        0 => "C, packed".into(),
        1 => format!("C, packed({})", 2 << rng.u8(..3)),
        2 => format!("C, align({})", 2 << rng.u8(..7)),
        3 => "transparent".into(),
        _ => String::from("C"),
    };
    this.aligned = repr.contains("align");
    let count = if repr == "transparent" { 1 } else { rng.usize(1..8) };
    let types: Vec<String> =
        (0..count).map(|_| field_type(rng, made, repr.contains("packed"), &mut this)).collect();
    made.push(this);

    let form = if repr == "transparent" { 0 } else { rng.u8(..6) };
    let named = || {
        types.iter().enumerate().map(|(index, ty)| format!("f{index}: {ty}, ")).collect::<String>()
    };
    let definition = match form {
        0 => format!("struct {name}({});", types.join(", ")),
        1 => format!("union {name} {{ {} }}", named()),
        _ => format!("struct {name} {{ {} }}", named()),
    };
    writeln!(code, "#[derive(Clone, Copy, ClStruct)] #[repr({repr})] {definition}").unwrap();
    let path = |index: usize| {
        if form == 0 {
            (format!("{index}"), format!("_{index}"))
        } else {
            (format!("f{index}"), format!("f{index}"))
        }
    };
    (0..count).filter(|_| repr != "transparent").map(path).collect()
}

fn main() {
    let mut rng = Rng::with_seed(SEED);
    let mut code = String::new();
    let mut calls = String::new();
    for batch in 0..BATCHES {
        // One struct holds a whole batch, so that the device compiles one program for it.
        let (mut made, mut members, mut offsets) = (Vec::new(), String::new(), String::new());
        for index in 0..STRUCTS_PER_BATCH {
            let name = format!("Struct{batch}x{index}");
            write!(members, "s{index}: {name}, ").unwrap();
            write!(offsets, "(\"s{index}\", offset_of!(Batch{batch}, s{index})), ").unwrap();
            for (rust, c) in record(&mut rng, &name, &mut made, &mut code) {
                write!(offsets, "(\"s{index}.{c}\", offset_of!(Batch{batch}, s{index}.{rust})), ")
                    .unwrap();
            }
        }
        writeln!(
            code,
            "#[derive(Clone, Copy, ClStruct)] #[repr(C)] struct Batch{batch} {{ {members} }}"
        )
        .unwrap();
        writeln!(calls, "check::<Batch{batch}>(queue, &[{offsets}]);").unwrap();
    }
    writeln!(code, "fn check_every_batch(queue: &Queue) {{\n{calls}}}").unwrap();

    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    fs::write(out.join("structs.rs"), code).unwrap();
    fs::write(out.join("signatures.rs"), signatures::write(&mut rng)).unwrap();
    fs::write(out.join("answer.cl"), "kernel void answer(global int *out) { *out = 42; }").unwrap();
    println!("cargo::rerun-if-changed=tests/generated");
}
