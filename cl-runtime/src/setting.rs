//! Reads the environment variables that are off, or have a value.

use std::env;
use std::path::PathBuf;

pub(crate) enum Setting {
    Unset,
    Off,
    Value(PathBuf),
}

impl Setting {
    /// Nobody who writes `0` wants a folder of that name.
    pub fn of(variable: &str) -> Self {
        match env::var_os(variable).filter(|value| !value.is_empty()) {
            None => Self::Unset,
            Some(value)
                if ["off", "0", "false", "no"]
                    .iter()
                    .any(|word| value.eq_ignore_ascii_case(word)) =>
            {
                Self::Off
            }
            Some(value) => Self::Value(value.into()),
        }
    }
}
