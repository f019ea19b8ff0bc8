//! Looks for `#include` and `#line` in a text that only the driver has to be able to read.
//!
//! These searches go line by line and cannot fail, where the C front end could refuse the text.

/// What follows the `#` in a line that is a directive.
fn directive(line: &str) -> Option<&str> {
    let line = line.trim_start();
    ["#", "%:", "??="].into_iter().find_map(|hash| line.strip_prefix(hash)).map(str::trim_start)
}

/// The line without its backslash, if one joins it to the next. Blanks may follow the backslash.
fn continued(line: &str) -> Option<&str> {
    let line = line.trim_end();
    line.strip_suffix('\\').or(line.strip_suffix("??/"))
}

/// Whether the compiler may read files for `text`. When in doubt, it may.
pub(crate) fn has_includes(text: &str) -> bool {
    let text =
        String::from_iter(text.split_inclusive('\n').map(|line| continued(line).unwrap_or(line)));
    let is_include = |line: &str| {
        // A comment can stand before the `#`, and after it.
        let starts =
            [line].into_iter().chain(line.match_indices("*/").map(|(at, _)| &line[at + 2..]));
        starts.filter_map(directive).any(|rest| {
            ["include", "import", "embed", "/*"].iter().any(|word| rest.starts_with(word))
        })
    };
    text.contains("__has_include") || text.lines().any(is_include)
}

/// `text` with its `#line` directives made comments, if it has any.
pub(crate) fn without_renumbering(text: &str) -> Option<String> {
    let renumbers = |rest: &str| {
        rest.starts_with(|c: char| c.is_ascii_digit())
            || rest.split_whitespace().next() == Some("line")
    };
    let (mut plain, mut is_continued) = (String::new(), false);
    for line in text.split_inclusive('\n') {
        // Inside a macro, `#line` makes a string of a parameter.
        if !is_continued && directive(line).is_some_and(renumbers) {
            plain.push_str("//");
        }
        plain.push_str(line);
        is_continued = continued(line).is_some();
    }
    Some(plain).filter(|plain| plain != text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_include_is_found_however_it_is_written() {
        for text in [
            " # include <a.h>",
            "#inc\\\nlude A",
            "/* a\n*/ #include A",
            "%:/**/include A",
            "#inc\\ \nlude A",
            "# a */ #include A",
        ] {
            assert!(has_includes(text), "{text}");
        }
        assert!(!has_includes("// #include <a.h>\n#define INCLUDE 1\n/* include */"));
    }

    #[test]
    fn only_a_directive_that_renumbers_is_taken_out() {
        assert_eq!(
            without_renumbering("#line 7\n# 8 \"a\"\n").unwrap(),
            "//#line 7\n//# 8 \"a\"\n"
        );
        assert_eq!(without_renumbering("#define S(line) \\\n #line\n#lines"), None);
    }
}
