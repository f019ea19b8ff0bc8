//! Joins the sources of a run-time program into one text, with or without their includes inlined.

use std::path::PathBuf;

use cl_syntax::{Define, Directory, Input, Settings, Source};

use crate::Result;
use crate::error::fail;
use crate::source::UserText;

/// Sources, one after another.
#[derive(Default)]
pub(super) struct Joined<'a> {
    text: String,
    origins: Vec<(usize, &'a str, usize)>,
}

impl<'a> Joined<'a> {
    /// The sources as they are. Each is a name and a text.
    pub fn as_written(sources: &'a [(String, String)]) -> Result<Self> {
        let mut joined = Self::default();
        for (name, text) in sources {
            if let Some(index) = text.lines().position(|line| line.contains('\0')) {
                let line = index + 1;
                fail!(InvalidInput, "{name}:{line} has a NUL; was the file saved as UTF-16?");
            }
            joined.origins.push((joined.text.len(), name, 1));
            joined.text.extend(text.lines().flat_map(|line| [line, "\n"]));
            // A backslash at its end, or `??/`, must not join this source to the next.
            if text.trim_end().ends_with(['\\', '/']) {
                joined.text.push('\n');
            }
        }
        Ok(joined)
    }

    /// The text of what [`inline`] has given.
    pub fn inlined(source: &'a Source) -> Self {
        let origins = source.origins().iter();
        let origins = origins.map(|origin| (origin.offset, &*origin.place.file, origin.place.line));
        Self { text: source.text().into(), origins: origins.collect() }
    }

    pub fn user_text(&self) -> UserText<'_> {
        UserText { text: &self.text, origins: &self.origins }
    }
}

/// Reads the headers that `sources` include, from `folders` in order and last from the current folder.
pub(super) fn inline(
    sources: &[(String, String)],
    folders: &[PathBuf],
    defines: Vec<Define>,
    standard: u32,
) -> Result<Source, cl_syntax::Error> {
    let folders = folders
        .iter()
        .map(|path| Directory { path: path.clone(), name: path.display().to_string() });
    let include_dirs = Vec::from_iter(folders.chain([Directory::default()]));
    // A source is in no folder of its own, so its `#include "…"` starts at the first one given.
    let inputs = Vec::from_iter(sources.iter().map(|(name, text)| Input::Text {
        text: text.clone(),
        name: name.clone(),
        directory: include_dirs[0].path.clone(),
    }));
    let standard = standard as u16;
    cl_syntax::embed(&inputs, &Settings { include_dirs, defines, standard, ..Settings::default() })
}

/// The options that make a driver search `folders` itself.
///
/// There are none if a path has a space or a quote in it, since drivers do not agree on quoting.
pub(super) fn driver_options(folders: &[PathBuf]) -> Option<String> {
    let is_plain = |path: &&str| !path.contains(|c: char| c.is_whitespace() || "\"'\0".contains(c));
    folders.iter().map(|folder| Some(format!(" -I{}", folder.to_str().filter(is_plain)?))).collect()
}
