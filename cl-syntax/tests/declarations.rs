//! Kernels' signatures, and the types behind them.

mod reading;

use cl_syntax::{Layout, Type};
use reading::{signatures, unit};

/// The layout and offsets of the first kernel's first parameter.
#[track_caller]
fn record(definitions: &str) -> (u64, u64, Vec<u64>) {
    let unit = unit(&format!("{definitions}\nkernel void k(global S *s) {{}}"));
    let Type::Record(record) = unit.kernels[0].parameters[0].element() else { panic!() };
    let (Layout { size, align }, offsets) = record.layout.clone().unwrap();
    (size, align, offsets)
}

#[track_caller]
fn obstacles(text: &str) -> Vec<Option<String>> {
    unit(text).kernels.iter().map(|kernel| kernel.parameters[0].obstacle()).collect()
}

#[test]
fn typedef_chains_carry_their_qualifiers() {
    let text = "typedef float real; typedef const real fixed; typedef global fixed *In, Row[3];
                kernel void k(In a, Row b, fixed c) {}";
    assert_eq!(signatures(text), "k(global const float* a, global const float* b, float c)");
}

#[test]
fn qualifiers_stand_anywhere_with_or_without_underscores() {
    let text = "void __kernel k(int const __global *a, const volatile local int *__restrict__ b,
                global int *const restrict c, __constant const int *d, __private const int e) {}";
    assert_eq!(
        signatures(text),
        "k(global const int* a, local const int* b, global int* c, constant int* d, int e)"
    );
}

#[test]
fn long_spellings_become_short_names() {
    let text = "kernel void k(unsigned a, long unsigned int b, signed char c, short int d) {}";
    assert_eq!(signatures(text), "k(uint a, ulong b, char c, short d)");
}

#[test]
fn attributes_stand_anywhere() {
    let text = "#define A __attribute__((unused))
                __attribute__((reqd_work_group_size(8, 1, 1))) kernel A void A
                k(A global A int A *A a A) __attribute__((vec_type_hint(float4))) {}";
    assert_eq!(signatures(text), "k(global int* a)");
}

#[test]
fn a_prototype_is_no_kernel_until_it_has_a_body() {
    let text = "kernel void never(int); kernel void k(int); int f(void) { return 0; }
                void k(int named) {} kernel void none(void) {}";
    assert_eq!(signatures(text), "k(int named)\nnone()");
}

#[test]
fn an_array_parameter_is_a_pointer() {
    let text = "kernel void k(global int a[], local int b[static 4], global int (*c)[4],
                global int d[][2][3]) {}";
    assert_eq!(
        signatures(text),
        "k(global int* a, local int* b, global int[4]* c, global int[2][3]* d)"
    );
}

#[test]
fn lengths_are_constant_expressions() {
    let text = "enum { A = 2, B, C = B << 1 }; constant int N = 5;
                kernel void k(global int (*a)[C + 1], global int (*b)[sizeof(float3) / 2],
                              global int (*c)[(uchar)258], global int (*d)[N > 4 ? N : 1]) {}";
    assert_eq!(
        signatures(text),
        "k(global int[7]* a, global int[8]* b, global int[2]* c, global int[5]* d)"
    );
}

#[test]
fn images_are_read_only_unless_they_say_otherwise() {
    let text = "typedef write_only image3d_t Out;
                kernel void k(image2d_t a, Out b, __read_write image1d_t c, sampler_t s) {}";
    assert_eq!(
        signatures(text),
        "k(read_only image2d_t a, write_only image3d_t b, read_write image1d_t c, sampler_t s)"
    );
}

#[test]
fn atomics_keep_their_names_and_have_layouts() {
    assert_eq!(signatures("kernel void k(global atomic_int *n) {}"), "k(global atomic_int* n)");
    assert_eq!(record("typedef struct { atomic_uint a; atomic_long b; } S;"), (16, 8, vec![0, 8]));
}

#[test]
fn macros_make_and_name_kernels() {
    let text = "#define FILL(T) kernel void fill_##T(global T *to, T value) { *to = value; }
                FILL(int) FILL(float2);";
    assert_eq!(
        signatures(text),
        "fill_int(global int* to, int value)\nfill_float2(global float2* to, float2 value)"
    );
}

#[test]
fn a_parameter_may_reuse_the_name_of_a_type_or_a_rust_keyword() {
    let text = "typedef int size; kernel void k(float size, int in, int type, int pipe) {}";
    assert_eq!(signatures(text), "k(float size, int in, int type, int pipe)");
}

#[test]
fn three_lanes_take_the_room_of_four() {
    assert_eq!(record("typedef struct { char a; float3 b; int c; } S;"), (48, 16, vec![0, 16, 32]));
}

#[test]
fn anonymous_members_take_room_and_nested_tags_do_not() {
    let text =
        "typedef struct { char a; union { int b; long c; }; struct T { int d; }; char e; } S;";
    assert_eq!(record(text), (24, 8, vec![0, 8, 16]));
}

#[test]
fn packed_and_aligned_move_fields() {
    let packed = "typedef struct __attribute__((packed)) { char a; int b; } S;";
    assert_eq!(record(packed), (5, 1, vec![0, 1]));
    let aligned = "typedef struct { char a; int b __attribute__((__aligned__(32))); } S;";
    assert_eq!(record(aligned), (64, 32, vec![0, 32]));
}

#[test]
fn pragma_pack_lasts_until_it_is_popped() {
    let text = "#pragma pack(push, 2)\nstruct T { char a; long b; };\n#pragma pack(pop)
                typedef struct { struct T t; long c; } S;";
    assert_eq!(record(text), (24, 8, vec![0, 16]));
}

#[test]
fn a_tag_may_be_defined_after_its_typedef() {
    assert_eq!(record("typedef struct T S; struct T { short a[3]; };"), (6, 2, vec![0]));
}

#[test]
fn what_cannot_be_bound_stops_only_the_kernels_that_use_it() {
    let text =
        "struct Bits { int a : 3; }; struct Flag { bool b; }; struct Link { global int *p; };
        kernel void bits(global struct Bits *x) {} kernel void flag(global struct Flag *x) {}
        kernel void link(global struct Link *x) {} kernel void packets(read_only pipe int x) {}
        kernel void fine(global int *x) {}";
    let expected = [
        Some("each compiler lays out bit-fields its own way (field `a` of `Bits`, a.cl:1)"),
        Some("`bool` has no fixed size (field `b` of `Flag`, a.cl:1)"),
        Some("a device's pointers mean nothing to the host (field `p` of `Link`, a.cl:1)"),
        Some("pipes are not supported"),
        None,
    ];
    assert_eq!(obstacles(text), expected.map(|why| why.map(String::from)));
}

#[test]
fn an_undefined_type_is_listed_and_has_no_layout() {
    let unit = unit("\nkernel void k(global Particle *p, struct Info info) {}");
    let foreign = unit.foreign.iter().map(|(foreign, place)| format!("{} {place}", foreign.name));
    assert_eq!(Vec::from_iter(foreign), ["Particle a.cl:2", "Info a.cl:2"]);
    assert_eq!(unit.kernels[0].parameters[0].element().layout(), None);
}

#[test]
fn an_undefined_length_is_not_guessed() {
    let unit = unit("typedef struct { int a[WIDTH + 1]; } S;");
    assert_eq!(unit.definitions[0].ty.layout(), None);
}

#[test]
fn a_struct_that_points_to_itself_leaves_no_type_undefined() {
    let text = "struct Hidden; typedef struct N { global struct N *next; struct Hidden *h; } N;
                kernel void k(global N *n) {}";
    assert_eq!(unit(text).foreign, []);
}

#[test]
fn an_opaque_struct_is_undefined_only_if_a_kernel_takes_it() {
    let unit =
        unit("struct A; struct B; void f(struct A *a); kernel void k(global struct B *b) {}");
    assert_eq!(Vec::from_iter(unit.foreign.iter().map(|(foreign, _)| &*foreign.name)), ["B"]);
}

#[test]
fn sizeof_knows_the_type_of_any_expression() {
    for (variable, length, size) in [
        ("constant int t[] = {[7] = 1};", "sizeof t", 32),
        ("constant int t[][2] = {1, 2, 3};", "sizeof t", 16),
        ("constant char t = 1;", "sizeof(t + t)", 4),
        ("constant float4 t = 1;", "sizeof t.xy", 8),
    ] {
        let unit = unit(&format!("{variable} typedef char T[{length}];"));
        let layout = unit.definitions.last().unwrap().ty.layout();
        assert_eq!(layout.map(|layout| layout.size), Some(size), "{variable} {length}");
    }
}

#[test]
fn a_size_that_is_up_to_the_device_is_not_guessed() {
    for (variable, length) in [
        ("extern constant int t[];", "sizeof t"),
        ("", "sizeof 1.0"),
        ("", "(char)300.0f"),
        ("typedef int V __attribute__((vector_size(32)));", "sizeof(V)"),
    ] {
        let unit = unit(&format!("{variable} typedef char T[{length}];"));
        assert_eq!(unit.definitions.last().unwrap().ty.layout(), None, "{variable} {length}");
    }
}

#[test]
fn a_pipe_may_carry_a_struct_that_is_defined_later() {
    let text = "typedef struct T P; struct T { int a; }; kernel void k(write_only pipe P p) {}";
    assert_eq!(signatures(text), "k(write_only pipe P p)");
}
