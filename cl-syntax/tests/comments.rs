//! The comment above a kernel, which becomes its documentation.

mod reading;

use reading::{bare, read};

#[track_caller]
fn comment(before: &str) -> String {
    let analysis = read(&format!("{before}kernel void k() {{}}"), &bare()).unwrap();
    analysis.source.comment(analysis.readings[0].unit.kernels[0].offset)
}

#[test]
fn line_comments_are_joined_without_their_slashes() {
    assert_eq!(comment("// Other.\n\n/// Blurs.\n//\n  // Twice.\n"), "Blurs.\n\nTwice.");
}

#[test]
fn a_block_comment_loses_its_stars() {
    assert_eq!(comment("/**\n * Blurs.\n * Twice.\n **/\n"), "Blurs.\nTwice.");
    assert_eq!(comment("/* Blurs. */ "), "Blurs.");
}

#[test]
fn a_blank_line_detaches_a_comment() {
    assert_eq!(comment("/* Licence. */\n\n"), "");
    assert_eq!(comment("// Licence.\n\n"), "");
}

#[test]
fn a_comment_after_code_belongs_to_that_code() {
    assert_eq!(comment("constant int a = 1; // One.\n"), "");
    assert_eq!(comment("constant int a = 1; /* One. */\n"), "");
}

#[test]
fn the_comment_stands_above_attributes_and_macros() {
    assert_eq!(comment("#define HINT __attribute__((unused))\n// Blurs.\nHINT\n"), "Blurs.");
}
