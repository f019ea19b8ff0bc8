//! The text that a driver compiles, and the user's file and line for each of its lines.
//!
//! `#line` would do this on some drivers, but NVIDIA's and Oclgrind ignore it.

#[derive(Default)]
pub(crate) struct Listing<'a> {
    /// It is empty, or ends in a line feed.
    text: String,
    /// `None` for a line that is generated.
    origins: Vec<Option<(&'a str, usize)>>,
}

impl<'a> Listing<'a> {
    /// Appends text that the user has not written.
    pub fn generate(&mut self, text: &str) {
        text.split_inclusive('\n').for_each(|line| self.push(line, None));
    }

    /// Appends one line, or a part of one, which then gets a line to itself.
    pub fn push(&mut self, line: &str, origin: Option<(&'a str, usize)>) {
        self.text.push_str(line);
        if !line.ends_with('\n') {
            self.text.push('\n');
        }
        self.origins.push(origin);
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the line with this number came from, unless it is generated.
    pub fn origin(&self, line: usize) -> Option<(&'a str, usize)> {
        *self.origins.get(line.checked_sub(1)?)?
    }
}

/// What follows the `#` in a line that is a directive.
fn directive(line: &str) -> Option<&str> {
    let line = line.trim_start();
    ["#", "%:", "??="].into_iter().find_map(|hash| line.strip_prefix(hash)).map(str::trim_start)
}

/// Whether the compiler may read files for `text`. When in doubt, it may.
pub(super) fn has_includes(text: &str) -> bool {
    let text = text.replace("\\\n", "");
    let is_include = |line: &str| {
        // A comment can stand before the `#`, and after it.
        let mut starts =
            [line].into_iter().chain(line.match_indices("*/").map(|(at, _)| &line[at + 2..]));
        starts.find_map(directive).is_some_and(|rest| {
            ["include", "import", "embed", "/*"].iter().any(|word| rest.starts_with(word))
        })
    };
    text.contains("__has_include") || text.lines().any(is_include)
}

/// `text` with its `#line` directives made comments, if it has any.
pub(super) fn without_renumbering(text: &str) -> Option<String> {
    let renumbers = |line: &&str| {
        directive(line).is_some_and(|rest| {
            rest.starts_with("line") || rest.starts_with(|c: char| c.is_ascii_digit())
        })
    };
    let lines = || text.split_inclusive('\n');
    lines().any(|line| renumbers(&line)).then(|| {
        lines().flat_map(|line| [if renumbers(&line) { "//" } else { "" }, line]).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_include_is_found_however_it_is_written() {
        for text in [" # include <a.h>", "#inc\\\nlude A", "/* a\n*/ #include A", "%:/**/include A"]
        {
            assert!(has_includes(text), "{text}");
        }
        assert!(!has_includes("// #include <a.h>\n#define INCLUDE 1\n/* include */"));
    }
}
