//! C99's preprocessor, seen through the declarations that come out of it.

mod reading;

use cl_syntax::{Define, Length, Settings};
use reading::{Folder, bare, kernels, read, signatures, unit};

/// What `call` expands to. A length that is not a number keeps its tokens, a space between each.
#[track_caller]
fn expansion(definitions: &str, call: &str) -> String {
    let unit = unit(&format!("{definitions}\ntypedef int Probe[@ {call}];"));
    match unit.definitions[0].ty.dimensions()[0] {
        Length::Unknown(text) => text.trim_start_matches('@').trim().to_owned(),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn holds(definitions: &str, condition: &str) -> bool {
    let text = format!("{definitions}\n#if {condition}\nkernel void k() {{}}\n#endif");
    !unit(&text).kernels.is_empty()
}

#[test]
fn a_function_like_macro_needs_its_parentheses() {
    assert_eq!(expansion("#define F(x) <x>", "F + F(1) F\n(2)"), "F + < 1 > < 2 >");
    assert_eq!(expansion("#define F (x) x", "F(1)"), "( x ) x ( 1 )");
}

#[test]
fn commas_inside_parentheses_do_not_split_arguments() {
    assert_eq!(expansion("#define SWAP(a, b) b a", "SWAP((1, 2), 3) SWAP(,)"), "3 ( 1 , 2 )");
}

#[test]
fn variadic_macros_take_any_number_of_arguments() {
    let macros = "#define REST(a, ...) (__VA_ARGS__)\n#define NAMED(all...) {all}";
    assert_eq!(expansion(macros, "REST(1, 2, 3) REST(1) NAMED(4, 5)"), "( 2 , 3 ) ( ) { 4 , 5 }");
}

#[test]
fn a_comma_pasted_to_no_arguments_is_dropped() {
    let macros = "#define F(a, ...) (a, ## __VA_ARGS__)";
    assert_eq!(expansion(macros, "F(1) F(1,) F(1, 2)"), "( 1 ) ( 1 , ) ( 1 , 2 )");
}

#[test]
fn va_opt_is_there_only_if_the_rest_expands_to_something() {
    let macros = "#define NIL\n#define F(a, ...) a ## __VA_OPT__(s (a),) __VA_ARGS__;";
    assert_eq!(expansion(macros, "F(x) F(x, NIL) F(x, 2)"), "x ; x ; xs ( x ) , 2 ;");
}

#[test]
fn stringifying_keeps_one_space_and_escapes_quotes() {
    assert_eq!(expansion("#define S(x) #x", r#"S(  a   +b "c\n" )"#), r#""a +b \"c\\n\"""#);
}

#[test]
fn operands_of_paste_and_stringify_are_not_expanded_first() {
    let macros = "#define N 4\n#define PASTE(a, b) a##b\n#define CAT(a, b) PASTE(a, b)\n\
                  #define S(x) #x";
    assert_eq!(expansion(macros, "PASTE(v, N) CAT(v, N) S(N)"), "vN v4 \"N\"");
}

#[test]
fn an_empty_argument_pastes_as_nothing() {
    let macros = "#define P(a, b, c) a##b##c";
    assert_eq!(expansion(macros, "P(x,,z) P(,,z) P(x,,) P(,,) P(<,<,=)"), "xz z x <<=");
}

#[test]
fn a_pasted_name_is_rescanned() {
    assert_eq!(expansion("#define AB(x) x x\n#define P(a, b) a##b", "P(A, B)(7)"), "7 7");
}

#[test]
fn a_macro_does_not_expand_inside_itself() {
    let macros = "#define A (B + A)\n#define B (A)\n#define ID(x) x";
    assert_eq!(expansion(macros, "ID(A)"), "( ( A ) + A )");
}

#[test]
fn a_call_may_start_in_a_macro_and_end_after_it() {
    assert_eq!(expansion("#define F(x) {x}\n#define OPEN F(", "OPEN 1)"), "{ 1 }");
}

#[test]
fn a_deferred_call_expands_on_the_next_scan() {
    let macros = "#define NIL\n#define F() done\n#define LATER F NIL ()\n#define SCAN(x) x";
    assert_eq!(expansion(macros, "LATER SCAN(LATER)"), "F ( ) done");
}

#[test]
fn a_macro_means_what_it_meant_at_its_use() {
    let text = "#define T int\nkernel void a(T x) {}\n#undef T\n#define T float\n\
                kernel void b(T x) {}";
    assert_eq!(signatures(text), "a(int x)\nb(float x)");
}

#[test]
fn push_macro_and_pop_macro_restore_a_definition() {
    let macros = "#define T 1\n#pragma push_macro(\"T\")\n#undef T\n#pragma pop_macro(\"T\")";
    assert_eq!(expansion(macros, "T"), "1");
}

#[test]
fn line_file_and_counter_count() {
    assert_eq!(expansion("\n", "__LINE__ __FILE__ __COUNTER__ __COUNTER__"), "3 \"a.cl\" 0 1");
}

#[test]
fn conditions_follow_c_arithmetic_in_the_widest_type() {
    for condition in [
        "1 + 2 * 3 == 7",
        "-7 / 2 == -3 && -7 % 2 == -1",
        "-1 > 0u",
        "1 << 40 == 0x10000000000",
        "(6 & 3 | 8 ^ 1) == 11",
        "~0 == -1 && !0",
        "010 == 8 && 'A' == 65 && '\\n' == 10",
        "(0 ? 1 / 0 : 2) == 2",
        "1 || 1 / 0",
        "(1 ? -1 : 0u) > 0",
        "NEVER_DEFINED == 0",
    ] {
        assert!(holds("", condition), "{condition}");
        assert!(!holds("", &format!("!({condition})")), "{condition}");
    }
}

#[test]
fn the_operand_of_defined_is_not_expanded() {
    assert!(holds("#define A B\n#define HAS_A defined(A)", "defined A && !defined(B) && HAS_A"));
}

#[test]
fn only_the_first_true_side_is_taken() {
    let macros =
        "#if 0\n#if 1/0\n#endif\n#elif 1\n#define X 1\n#elif 1/0\n#else\n#define X 2\n#endif";
    assert_eq!(expansion(macros, "X"), "1");
}

#[test]
fn a_conditional_may_stand_inside_a_parameter_list() {
    let text = "kernel void k(int a\n#if 0\n, int b\n#else\n, float c\n#endif\n) {}";
    assert_eq!(signatures(text), "k(int a, float c)");
}

#[test]
fn a_conditional_may_stand_inside_a_macros_arguments() {
    assert_eq!(expansion("#define F(a) {a}", "F(\n#if 0\n1\n#else\n2\n#endif\n)"), "{ 2 }");
}

#[test]
fn the_languages_constants_are_defined() {
    assert!(holds("", "__OPENCL_VERSION__ == CL_VERSION_1_2 && __OPENCL_C_VERSION__ == 120"));
    assert!(holds("", "CL_VERSION_3_0 == 300 && CHAR_BIT == 8 && INT_MAX == 0x7fffffff"));
    assert!(holds("", "defined FLT_MAX && defined M_PI_F && !defined cl_khr_fp64"));
}

#[test]
fn a_define_overrides_a_predefined_macro() {
    let defines = vec![Define::new("__OPENCL_VERSION__", "200").unwrap()];
    let text = "kernel void k(global int (*a)[__OPENCL_VERSION__]) {}";
    let analysis = read(text, &Settings { defines, ..bare() }).unwrap();
    assert_eq!(kernels(&analysis.readings[0].unit), "k(global int[200]* a)");
}

#[test]
fn feature_tests_are_defined_and_answered() {
    assert!(holds("", "defined(__has_builtin) && !__has_builtin(__builtin_nonsense)"));
    assert!(holds("", "__has_attribute(packed) && !__has_feature(x) && !__has_extension(x)"));
}

#[test]
fn pragmas_warnings_and_line_markers_change_no_declaration() {
    let text = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#warning it's old\n#line 7\n#\n\
                # 3 \"x.cl\"\n#define QUIET _Pragma(\"unroll\")\nkernel void k(QUIET int a) {}";
    assert_eq!(signatures(text), "k(int a)");
}

#[test]
fn the_pragma_operator_packs() {
    let unit = unit("#define DO(x) _Pragma(#x)\nDO(pack(1)) struct S { char a; int b; };");
    assert_eq!(unit.definitions[0].ty.layout().unwrap().size, 5);
}

#[test]
fn digraphs_trigraphs_and_continued_lines_are_read() {
    let text = "%:define T fl\\\noat\n??=define N 2\nkernel void k(global T (*a)<:N:>) <% %>";
    assert_eq!(signatures(text), "k(global float[2]* a)");
}

#[test]
fn comments_and_strings_hide_what_is_in_them() {
    let text = "/* kernel void a() {}\n#error no */ // \\\nkernel void b() {}\n\
                constant char s[] = \"/* }\"; kernel/**/void c() { '}'; }";
    assert_eq!(signatures(text), "c()");
}

#[test]
fn guards_and_pragma_once_keep_a_header_from_repeating() {
    let folder = Folder::new(&[
        ("a.cl", "#include \"g.h\"\n#include \"o.h\"\n#include \"g.h\"\n#include \"./o.h\""),
        ("g.h", "#ifndef G\n#define G\n#include \"o.h\"\nkernel void g() {}\n#endif"),
        ("o.h", "#pragma once\n#include \"g.h\"\nkernel void o() {}"),
    ]);
    assert_eq!(folder.signatures(), "o()\ng()");
}

#[test]
fn a_header_without_a_guard_is_read_each_time() {
    let folder = Folder::new(&[
        ("a.cl", "#define K a\n#include \"k.h\"\n#undef K\n#define K b\n#include \"k.h\""),
        ("k.h", "kernel void K() {}"),
    ]);
    assert_eq!(folder.signatures(), "a()\nb()");
}

#[test]
fn a_macro_may_compute_an_include() {
    let folder = Folder::new(&[
        ("a.cl", "#define S(x) #x\n#define PATH(d, f) S(d/f.h)\n#include PATH(lib, k)"),
        ("lib/k.h", "#define NEXT <j.h>\n#include NEXT"),
        ("lib/j.h", "kernel void j() {}"),
    ]);
    assert_eq!(folder.signatures(), "j()");
}

#[test]
fn quotes_look_beside_the_file_first_and_angle_brackets_in_the_search_path() {
    let folder = Folder::new(&[
        ("a.cl", "#include \"k.h\"\n#include <k.h>"),
        ("k.h", "kernel void beside() {}"),
        ("one/k.h", "kernel void first() {}"),
        ("two/k.h", "kernel void second() {}"),
    ]);
    let analysis = folder.read(&folder.searching(&["one", "two"])).unwrap();
    assert_eq!(kernels(&analysis.readings[0].unit), "beside()\nfirst()");
}

#[test]
fn an_include_in_a_branch_not_taken_need_not_exist() {
    let text = "#ifdef __cplusplus\n#include <vector>\n#error no\n#endif\nkernel void k() {}";
    assert_eq!(signatures(text), "k()");
}

#[test]
fn has_include_looks_at_the_files() {
    let text = "#if __has_include(\"k.h\") && !__has_include(<no.h>)\n#include \"k.h\"\n#endif";
    let folder = Folder::new(&[("a.cl", text), ("k.h", "kernel void k() {}")]);
    assert_eq!(folder.signatures(), "k()");
}

#[test]
fn elifdef_and_elifndef_open_sides() {
    let macros = "#if 0\n#elifdef A\n#elifndef A\n#define X 1\n#else\n#define X 2\n#endif";
    assert_eq!(expansion(macros, "X"), "1");
}

#[test]
fn a_definition_may_stand_inside_a_macros_arguments() {
    let call = "X F(1, (2,\n#undef X\n#define X new\nX))";
    assert_eq!(expansion("#define X old\n#define F(a, b) a b", call), "old 1 ( 2 , new )");
}

#[test]
fn the_pragma_operator_restores_a_definition() {
    let macros = r#"#define T 1
        _Pragma("push_macro(\"T\")")
        #undef T"#;
    assert_eq!(expansion(macros, r#"T _Pragma("pop_macro(\"T\")") T"#), "T 1");
}

#[test]
fn a_line_directive_renumbers_its_own_file_alone() {
    assert_eq!(expansion("#line 70 \"b.cl\"\n", "__LINE__ __FILE__"), "71 \"b.cl\"");
    let folder = Folder::new(&[
        ("a.cl", "#include \"b.h\"\nkernel void k(global int (*a)[__LINE__]) {}"),
        ("b.h", "#line 70"),
    ]);
    assert_eq!(folder.signatures(), "k(global int[2]* a)");
}

#[test]
fn fence_and_sampler_flags_are_defined_but_have_no_known_value() {
    assert!(holds("", "defined CLK_LOCAL_MEM_FENCE && defined CLK_FILTER_LINEAR"));
    assert_eq!(unit("#define FLAGS (CLK_FILTER_LINEAR | 1)").integers, []);
}

#[test]
fn once_holds_in_either_spelling_and_only_where_it_is_reached() {
    for (start, expected) in [
        ("_Pragma(\"once\")", "a()"),
        ("#if 1\n#pragma once\n#endif", "a()"),
        ("#ifdef _MSC_VER\n#pragma once\n#endif", "a()\nb()"),
    ] {
        let folder = Folder::new(&[
            ("a.cl", "#define K a\n#include \"k.h\"\n#undef K\n#define K b\n#include \"k.h\""),
            ("k.h", &format!("{start}\nkernel void K() {{}}")),
        ]);
        assert_eq!(folder.signatures(), expected);
    }
}

#[test]
fn include_next_goes_on_along_the_search_path() {
    let folder = Folder::new(&[
        ("a.cl", "#include <k.h>"),
        ("one/k.h", "#include_next <k.h>\nkernel void first() {}"),
        ("two/k.h", "kernel void second() {}"),
    ]);
    let analysis = folder.read(&folder.searching(&["one", "two"])).unwrap();
    assert_eq!(kernels(&analysis.readings[0].unit), "second()\nfirst()");
}

#[test]
fn has_include_works_through_a_macro() {
    let text =
        "#define HAS(x) __has_include(x)\n#if HAS(<k.h>) && !HAS(\"no.h\")\n#include <k.h>\n#endif";
    let folder = Folder::new(&[("a.cl", text), ("k.h", "kernel void k() {}")]);
    assert_eq!(folder.signatures(), "k()");
}

#[test]
fn a_file_may_include_itself_as_a_template() {
    let text = "#ifndef T\n#define T int\n#include __FILE__\n#else\nkernel void k(T a) {}\n#endif";
    assert_eq!(Folder::new(&[("lib/a.cl", text)]).signatures(), "k(int a)");
}
