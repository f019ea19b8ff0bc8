//! Input past a limit is refused by name, on a stack smaller than rustc's.

mod reading;

use cl_syntax::limits;
use reading::{Folder, error, signatures};

const STACK: usize = 2 << 20;
const MANY: usize = 200_000;

#[track_caller]
fn assert_names(error: &str, limit: &str) {
    assert!(error.contains(&format!("the limit on {limit} (")), "{error}");
    assert!(error.len() < 3000, "the message has {} bytes", error.len());
}

#[track_caller]
fn assert_refused(text: String, limit: &str) {
    let thread = std::thread::Builder::new().stack_size(STACK).spawn(move || error(&text));
    assert_names(&thread.unwrap().join().unwrap(), limit);
}

/// `levels` lines made from `template`, in which `@` is a level and `$` the one below it.
fn tower(template: &str, levels: usize) -> String {
    let line = |n: usize| template.replace('@', &n.to_string()).replace('$', &(n - 1).to_string());
    (1..=levels).map(|n| line(n) + "\n").collect()
}

#[test]
fn open_brackets_meet_the_nesting_limit_wherever_they_stand() {
    for (start, repeated) in [
        ("void f() ", "{"),
        ("void f() {", "("),
        ("int ", "("),
        ("int a = ", "("),
        ("int a[", "("),
        ("#if ", "("),
        ("#define F(x) x\n", "F("),
        ("int a __attribute__((x", "("),
    ] {
        assert_refused(format!("{start}{}", repeated.repeat(MANY)), "nesting");
    }
}

#[test]
fn every_recursion_of_the_grammar_meets_the_nesting_limit() {
    for (start, repeated) in [
        ("", "struct { "),
        ("int ", "*"),
        ("void f(", "void g("),
        ("int a[", "sizeof(int["),
        ("int a[", "(int)"),
        ("int a[sizeof", "("),
        ("int a[sizeof", "*"),
        ("struct S { int a[1]; }; int a[", "__builtin_offsetof(struct S, a["),
        ("void f(", "a) int g("),
        ("int a[", "sizeof(struct { int a["),
        ("", "enum { A = sizeof("),
        ("", "__typeof__("),
        ("", "_Alignas("),
        ("", "int __attribute__((aligned("),
        ("", "struct __attribute__((aligned("),
        ("", "enum E : "),
        ("#if ", "!"),
        ("#if ", "1 ? 1 : "),
        ("#if ", "1 || 1 && 1 | 1 ^ 1 & 1 == 1 < 1 << 1 + 1 * ("),
    ] {
        assert_refused(format!("{start}{}", repeated.repeat(2000)), "nesting");
    }
}

#[test]
fn types_built_on_typedefs_meet_the_nesting_limit() {
    for template in ["typedef T$ *T@;", "typedef T$ T@[1];", "typedef struct { T$ a; } T@;"] {
        assert_refused(format!("typedef int T0;{}", tower(template, 2000)), "nesting");
    }
}

#[test]
fn arguments_that_call_further_macros_meet_the_nesting_limit() {
    let macros = tower("#define M@ ID(M$)", 2000);
    assert_refused(format!("#define ID(x) x\n{macros}M2000"), "nesting");
}

#[test]
fn a_macro_bomb_meets_the_limit_on_expanded_tokens() {
    for bottom in ["", "x x x x x x x x"] {
        let macros = tower("#define M@ M$ M$ M$ M$", 40);
        assert_refused(format!("#define M0 {bottom}\n{macros}M40"), "expanded tokens");
    }
}

#[test]
fn a_bomb_that_is_never_used_is_harmless() {
    let macros = tower("#define M@ M$ M$", 60);
    assert_eq!(signatures(&format!("{macros}kernel void k() {{}}")), "k()");
}

#[test]
fn a_name_that_doubles_meets_the_limit_on_spelled_bytes() {
    let macros = "#define PASTE(x) x##x\n#define TWICE(x) PASTE(x)\n";
    let text = format!("{macros}{}a{}", "TWICE(".repeat(60), ")".repeat(60));
    assert_refused(text, "bytes spelled by `#` and `##`");
}

#[test]
fn a_struct_that_doubles_meets_the_limit_on_fields() {
    let types = tower("typedef struct { T$ a, b; } T@;", 60);
    assert_refused(format!("typedef char T0;{types}"), "fields in one type");
}

#[test]
fn a_file_that_includes_itself_meets_the_limit_on_depth() {
    assert_names(&Folder::new(&[("a.cl", "#include \"a.cl\"")]).error(), "include depth");
}

#[test]
fn includes_that_double_meet_the_limit_on_includes() {
    let folder = Folder::new(&[("a.cl", "#include \"40.h\""), ("0.h", "")]);
    for level in 1..=40 {
        folder.write(&format!("{level}.h"), format!("#include \"{}.h\"\n", level - 1).repeat(2));
    }
    assert_names(&folder.error(), "includes");
}

#[test]
fn a_huge_file_meets_the_limit_on_file_size() {
    let folder = Folder::new(&[("a.cl", vec![b' '; limits::FILE_SIZE + 1])]);
    assert_names(&folder.error(), "file size in bytes");
}

#[test]
fn a_large_header_included_often_meets_the_limit_on_source_size() {
    let folder = Folder::new(&[
        ("a.cl", "#include \"b.h\"\n".repeat(1000)),
        ("b.h", format!("//{}", "x".repeat(1 << 20))),
    ]);
    assert_names(&folder.error(), "source size in bytes");
}

#[test]
fn long_chains_that_do_not_nest_are_accepted() {
    let macros = tower("#define M@ M$", 2000);
    let types = tower("typedef T$ T@;", 2000);
    let (open, close) = ("#if 1\n".repeat(2000), "#endif\n".repeat(2000));
    let text = format!(
        "#define M0 int\n{macros}typedef M2000 T0;{types}{open}kernel void k(T2000 a) {{}}\n{close}"
    );
    assert_eq!(signatures(&text), "k(int a)");
}

#[test]
fn readings_stop_at_their_limit() {
    let text = tower("#ifdef cl_vendor_@\n#define HAS_@\n#endif", 30);
    let analysis = reading::read(&text, &cl_syntax::Settings::default()).unwrap();
    assert_eq!(analysis.readings.len(), limits::READINGS);
}

#[test]
fn many_copies_of_a_long_name_meet_the_limit_on_expanded_tokens() {
    let (name, macros) = ("a".repeat(100_000), tower("#define M@ M$ + M$", 16));
    assert_refused(format!("#define M0 {name}\n{macros}#if M16\n#endif"), "expanded tokens");
}
