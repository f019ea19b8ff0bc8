//! Checks the build options of a run-time program.

use super::recipe::DESCRIBE;
use crate::Result;
use crate::error::fail;

/// The options as one text, and the version of OpenCL C that they choose, as 120 for 1.2.
pub(super) fn checked(words: &[String]) -> Result<(String, u32)> {
    let (mut standard, mut others) = (("CL1.2", 120), String::new());
    for word in words {
        let starts_with =
            |prefixes: &[&str]| prefixes.iter().any(|prefix| word.starts_with(prefix));
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=.,+".contains(c);
        match word.strip_prefix("-cl-std=").map(|name| (name, name.as_bytes())) {
            Some((name, [b'C', b'L', major @ b'1'..=b'9', b'.', minor @ b'0'..=b'9'])) => {
                standard = (name, 100 * u32::from(major - b'0') + 10 * u32::from(minor - b'0'));
            }
            Some(_) => fail!(
                InvalidInput,
                "the option `{word}` names no standard; write it as `-cl-std=CL3.0`"
            ),
            _ if starts_with(&["-D", "-U"]) => {
                fail!(InvalidInput, "the option `{word}` is refused; use `define`")
            }
            // The disk cache would not know of the files that these read.
            _ if starts_with(&["-I", "-i", "--", "-X", "-Wp,"]) => {
                fail!(
                    InvalidInput,
                    "the option `{word}` is refused; for files, use `include_dir` or `source`"
                )
            }
            _ if !word.starts_with('-') || !word.chars().all(is_plain) => {
                fail!(
                    InvalidInput,
                    "the option `{word}` is not of the form `-name` or `-name=value`"
                )
            }
            _ => others.extend([" ", word]),
        }
    }
    Ok((format!("-cl-std={} {DESCRIBE}{others}", standard.0), standard.1))
}
