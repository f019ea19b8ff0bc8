//! Errors, as the whole text that a user reads.

mod reading;

use cl_syntax::Define;
use reading::{Folder, error};

#[test]
fn an_error_shows_the_place_the_line_and_a_caret() {
    assert_eq!(
        error("\n\tkernel void k(int a; int b) {}"),
        "\
a.cl:2:21: expected `)`, found `;`
   2 | \tkernel void k(int a; int b) {}
     | \t                   ^"
    );
}

#[test]
fn an_error_names_the_macros_and_includes_behind_it() {
    let folder = Folder::new(&[
        ("a.cl", "#define INNER int 3\n#include \"lib/b.h\""),
        ("lib/b.h", "#define OUTER INNER\n\n#include \"c.h\""),
        ("lib/c.h", "kernel void k(OUTER) {}"),
    ]);
    assert_eq!(
        folder.error(),
        "\
a.cl:1:19: expected `)`, found `3`
   1 | #define INNER int 3
     |                   ^
     = in the macro `INNER`, used at lib/b.h:1
     = in the macro `OUTER`, used at lib/c.h:1
     = included from lib/b.h:3
     = included from a.cl:2"
    );
}

#[test]
fn lines_are_counted_past_includes_continuations_and_comments() {
    let text = "#include \"b.h\"\r\n#define A \\\r\n 1\r\n/*\r\n*/\r\n#error it's wrong";
    assert_eq!(
        Folder::new(&[("a.cl", text), ("b.h", "#pragma once\n\n\n")]).error(),
        "\
a.cl:6:1: #error it's wrong
   6 | #error it's wrong
     | ^"
    );
}

#[test]
fn a_missing_header_lists_the_paths_tried() {
    assert_eq!(
        Folder::new(&[("a.cl", "#include \"gone.h\"")]).error(),
        "\
a.cl:1:1: cannot find the header \"gone.h\"
   1 | #include \"gone.h\"
     | ^
     = tried ROOT/gone.h
     = name the folder that has it with `include_dir(\"…\")`"
    );
}

#[test]
fn a_forgotten_macro_is_named() {
    assert_eq!(
        error("KERNEL void k(int a) {}"),
        "\
a.cl:1:1: `KERNEL` is not defined; if it is a macro, its definition or its header is missing
   1 | KERNEL void k(int a) {}
     | ^"
    );
}

#[test]
fn a_very_long_line_is_cut_around_the_caret() {
    let (spaces, shown) = (" ".repeat(10_000), " ".repeat(100));
    assert_eq!(
        error(&format!("int a;{spaces}}}{spaces}int b;")),
        format!(
            "a.cl:1:10007: expected a declaration, found `}}`\n   1 | …{shown}}}{}…\n     |  {shown}^",
            &shown[1..]
        )
    );
}

#[test]
fn each_mistake_has_its_own_message() {
    for (text, expected) in [
        ("\n/* open", "a.cl:2:1: this comment is never closed"),
        ("void f() {\n\"open\n}", "a.cl:2:1: this quote is never closed"),
        ("void f() {\n{}", "a.cl:1:10: this bracket is never closed"),
        ("void f() {\n(]}", "a.cl:2:2: expected `)`, found `]`"),
        ("#if 1\n", "a.cl:1:1: this conditional has no `#endif`"),
        ("#endif", "a.cl:1:2: there is no `#if` for this"),
        ("#if 1\n#else\n#else\n#endif", "a.cl:3:2: this conditional has had its `#else`"),
        ("#if\n#endif", "a.cl:1:2: `#if` has nothing to test"),
        ("#if 1 / 0\n#endif", "a.cl:1:7: division by zero"),
        ("#if 1.5\n#endif", "a.cl:1:5: `1.5` is not an integer of at most 64 bits"),
        ("#inclde <a.h>", "a.cl:1:2: `#inclde` is not a directive"),
        ("#define", "a.cl:1:2: `#define` needs the name of a macro"),
        ("#define F(a) #b", "a.cl:1:14: `#` must be followed by a parameter"),
        ("#define F(a) a ##", "a.cl:1:16: `##` needs a token on each side"),
        ("#define F(a) a ## +\nF(x)", "a.cl:2:1: pasting `x` and `+` does not give one token"),
        ("#define F(a, b)\nF(1)", "a.cl:2:1: the macro `F` takes 2 arguments, not 1"),
        ("#define F(a)\nF(1", "a.cl:2:1: the arguments of this macro are never closed"),
        ("typedef int A[1 - 2];", "a.cl:1:15: this is negative"),
        ("int a __attribute__((aligned(3)));", "a.cl:1:30: an alignment must be a power of two"),
        ("kernel void k(int a", "a.cl:1:19: expected `)` after this"),
    ] {
        assert_eq!(error(text).lines().next(), Some(expected));
    }
}

#[test]
fn a_binary_file_is_refused() {
    assert_eq!(
        Folder::new(&[("a.cl", b"\x7fELF\x02\0\0\x01")]).error(),
        "cannot read `a.cl`: it holds a NUL byte, so it is not text\n     = tried ROOT/a.cl"
    );
}

#[test]
fn a_define_cannot_reach_past_its_own_line() {
    let why = |body| Define::new("A", body).unwrap_err().to_string();
    assert_eq!(why("1 /*"), "cannot define `A`: it leaves a comment open");
    assert_eq!(why("\"1"), "cannot define `A`: it leaves a quote open");
    assert_eq!(
        why("1 \\"),
        "cannot define `A`: it has a backslash, or the trigraph for one, outside quotes"
    );
    assert_eq!(Define::new("A", "1 // one\n+ 2").unwrap().body(), "1 + 2");
}

#[test]
fn a_control_character_is_shown_as_its_symbol() {
    assert_eq!(
        error("\x1b[32m"),
        "a.cl:1:1: expected a declaration, found `␛`\n   1 | ␛[32m\n     | ^"
    );
}
