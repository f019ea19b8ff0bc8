//! Finds the comment that describes a declaration.

/// The text of the comment on the lines just above byte `offset`, without its decoration.
pub(crate) fn above(text: &str, offset: usize) -> String {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    let before = before.strip_suffix('\n').unwrap_or(before).trim_end_matches([' ', '\t']);
    let mut lines: Vec<&str> = match before.strip_suffix("*/") {
        Some(rest) => match rest.rsplit_once("/*") {
            // One that follows code on its line is about that code.
            Some((code, inside)) if code.rsplit('\n').next().is_some_and(is_blank) => {
                inside.lines().rev().map(|line| undecorated(line, &['*', '!'])).collect()
            }
            _ => Vec::new(),
        },
        None => {
            let comments = before.rsplit('\n').map_while(|line| line.trim().strip_prefix("//"));
            comments.map(|line| undecorated(line, &['/', '!'])).collect()
        }
    };
    lines.reverse();
    lines.join("\n").trim().to_owned()
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

fn undecorated<'a>(line: &'a str, marks: &[char]) -> &'a str {
    line.trim().trim_start_matches(marks).trim_end_matches(marks[0]).trim()
}
