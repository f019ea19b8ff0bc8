//! The build options that a kernel passes to the driver.

use syn::LitStr;

use crate::errors::fail;

const STANDARDS: [(&str, u16); 5] =
    [("CL1.0", 100), ("CL1.1", 110), ("CL1.2", 120), ("CL2.0", 200), ("CL3.0", 300)];

#[derive(Clone)]
pub struct Options {
    words: Vec<String>,
    /// The name and the number of the `-cl-std`. Drivers differ in their default, so a standard is
    /// always passed.
    standard: (&'static str, u16),
}

impl Default for Options {
    fn default() -> Self {
        Self { words: Vec::new(), standard: ("CL1.2", 120) }
    }
}

impl Options {
    pub fn add(&mut self, literal: &LitStr) -> syn::Result<()> {
        for word in literal.value().split_whitespace() {
            if let Some(name) = word.strip_prefix("-cl-std=") {
                let known = STANDARDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
                let Some(&standard) = known else {
                    fail!(literal, "`{word}` is not one of CL1.0, CL1.1, CL1.2, CL2.0 and CL3.0");
                };
                self.standard = standard;
            } else if let Some(why) = refusal(word) {
                fail!(literal, "the option `{word}` {why}");
            } else {
                self.words.push(word.into());
            }
        }
        Ok(())
    }

    /// The value of `__OPENCL_C_VERSION__`.
    pub fn standard(&self) -> u16 {
        self.standard.1
    }

    pub fn text(&self) -> String {
        self.words.iter().fold(format!("-cl-std={}", self.standard.0), |all, word| all + " " + word)
    }
}

/// The reason why the option `word` is not allowed, or `None` if it is allowed.
fn refusal(word: &str) -> Option<&'static str> {
    let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| word.starts_with(prefix));
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=.,+".contains(c);
    Some(match () {
        _ if starts_with(&["-D", "-U"]) => "would bypass the checks; use `define(…)`",
        _ if starts_with(&["-I", "-isystem", "-iquote", "-idirafter"]) => {
            "would bypass the checks; use `include_dir(\"…\")`"
        }
        _ if starts_with(&["-i"]) => {
            "would bypass the checks; name the file before the others, and they are concatenated"
        }
        _ if starts_with(&["--", "-X", "-Wp,", "-x", "-std", "-undef"]) => {
            "could change what the source means, unchecked"
        }
        _ if !word.starts_with('-') || !word.chars().all(is_plain) => {
            "is not of the form `-name` or `-name=value`"
        }
        _ => return None,
    })
}
