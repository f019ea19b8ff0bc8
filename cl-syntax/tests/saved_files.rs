//! Files as editors save them read like clean ones.

mod reading;

use cl_syntax::analyze;
use reading::{Folder, bare, kernels};

const CLEAN: &str = "#define ARGS global float *x, \\\n  uint n\n// café\nkernel void k(ARGS) {}\n";
const SIGNATURE: &str = "k(global float* x, uint n)";

/// Checks that the bytes give the driver the same text as [`CLEAN`], directly and as a header.
#[track_caller]
fn assert_clean(bytes: impl AsRef<[u8]>) {
    let direct = Folder::new(&[("a.cl", bytes.as_ref())]);
    let included = Folder::new(&[("a.cl", &b"#include \"k.h\""[..]), ("k.h", bytes.as_ref())]);
    for folder in [direct, included] {
        assert_eq!(folder.read(&bare()).unwrap().source.text(), CLEAN);
        assert_eq!(folder.signatures(), SIGNATURE);
    }
}

#[test]
fn a_byte_order_mark_is_dropped() {
    assert_clean(format!("\u{feff}{CLEAN}"));
}

#[test]
fn utf16_is_read_in_either_order_with_or_without_a_mark() {
    for text in [CLEAN, &format!("\u{feff}{CLEAN}")] {
        assert_clean(Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
        assert_clean(Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes)));
    }
}

#[test]
fn lines_may_end_in_crlf_or_cr() {
    assert_clean(CLEAN.replace('\n', "\r\n"));
    assert_clean(CLEAN.replace('\n', "\r"));
}

#[test]
fn blanks_may_follow_a_continuation_backslash() {
    assert_clean(CLEAN.replace("\\\n", "\\ \t\r\n"));
}

#[test]
fn a_comment_may_be_latin1() {
    assert_clean(Vec::from_iter(CLEAN.chars().map(|c| c as u8)));
}

#[test]
fn a_file_may_end_without_a_newline_or_with_ctrl_z() {
    assert_clean(CLEAN.trim_end());
    assert_clean(format!("{CLEAN}\x1a"));
}

#[test]
fn a_last_line_does_not_run_into_the_next_file() {
    for end in ["// no newline", "#define UNUSED \\", "// continued \\\n"] {
        let folder = Folder::new(&[("a.cl", end), ("b.cl", CLEAN)]);
        let analysis = analyze(&[folder.input("a.cl"), folder.input("b.cl")], &bare()).unwrap();
        assert_eq!(kernels(&analysis.readings[0].unit), SIGNATURE);
    }
}

#[test]
fn an_apostrophe_under_if_0_is_harmless() {
    let text = format!("#if 0\nit's \"old\n#endif\n{CLEAN}");
    assert_eq!(Folder::new(&[("a.cl", text)]).signatures(), SIGNATURE);
}

#[test]
fn an_include_path_may_have_backslashes() {
    for include in
        [r#"#include "lib\new\k.h""#, r#"#include "lib\\new\\k.h""#, r"#include <lib\new\k.h>"]
    {
        let folder = Folder::new(&[("a.cl", include), ("lib/new/k.h", CLEAN)]);
        assert_eq!(folder.signatures(), SIGNATURE);
    }
}

#[test]
fn folders_may_have_spaces_and_accents() {
    let folder = Folder::new(&[
        ("mes noyaux/a.cl", "#include \"déjà vu/j.h\""),
        ("mes noyaux/déjà vu/j.h", "#include <à part/k.h>"),
        ("mes noyaux/déjà vu/à part/k.h", CLEAN),
    ]);
    assert_eq!(folder.signatures(), SIGNATURE);
}

#[test]
fn a_space_from_a_web_page_or_an_asian_keyboard_is_a_space() {
    for space in ["\u{a0}", "\u{2003}", "\u{3000}"] {
        assert_eq!(Folder::new(&[("a.cl", CLEAN.replace(' ', space))]).signatures(), SIGNATURE);
    }
}
