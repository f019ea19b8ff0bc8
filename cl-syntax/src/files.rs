//! Finds and reads files, and remembers what it saw so that a result can be reused.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::lex::{self, Lexer};
use crate::token::{Symbols, Token};
use crate::{Directory, Error, Place, encoding, limits};

/// The header that is found without a file, and its text.
const BUILT_IN: (&str, &str) = ("cl_runtime/array.h", include_str!("array.h"));

/// A line that starts with `#`.
pub(crate) struct Directive {
    /// The tokens after the `#`.
    pub tokens: Vec<Token>,
    /// From the `#` to the end of the last token.
    pub span: Range<usize>,
}

/// A decoded file, and the directives in it.
pub(crate) struct File {
    pub text: String,
    pub directives: Vec<Directive>,
    /// No token stands before the first directive or after the last.
    pub enclosed: bool,
    /// Tells files apart, by whatever path they were reached.
    pub number: usize,
    line_ends: Vec<usize>,
}

impl File {
    /// The line that byte `offset` is on.
    pub fn line(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }
}

/// What the file system looked like.
#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    pub read: Vec<(PathBuf, Vec<u8>)>,
    absent: HashSet<PathBuf>,
}

impl Snapshot {
    pub fn is_current(&self) -> bool {
        let unchanged = |(path, then): &(PathBuf, _)| read(path).is_ok_and(|now| now == *then);
        self.read.iter().all(unchanged) && !self.absent.iter().any(|path| path.is_file())
    }
}

#[derive(Default)]
pub(crate) struct Files {
    opened: HashMap<PathBuf, Arc<File>>,
    count: usize,
    pub snapshot: Snapshot,
}

impl Files {
    pub fn open(
        &mut self,
        path: &Path,
        name: &str,
        symbols: &mut Symbols,
    ) -> Result<Arc<File>, Error> {
        let unreadable = |why: &dyn std::fmt::Display| {
            Error::new(format!("cannot read `{name}`: {why}"))
                .with_notes([format!("tried {}", path.display())])
        };
        let is_built_in = path == Path::new(BUILT_IN.0) && name == BUILT_IN.0;
        let identity = if is_built_in { Ok(path.into()) } else { fs::canonicalize(path) };
        let identity = identity.map_err(|error| unreadable(&error))?;
        if let Some(file) = self.opened.get(&identity) {
            return Ok(file.clone());
        }
        let bytes = if is_built_in { Ok(BUILT_IN.1.into()) } else { read(path) };
        let bytes = bytes.map_err(|error| unreadable(&error))?;
        let text = encoding::decode(&bytes).map_err(|why| unreadable(&why))?;
        self.snapshot.read.extend((!is_built_in).then(|| (path.into(), bytes)));
        let file = self.scan(text, name, symbols)?;
        self.opened.insert(identity, file.clone());
        Ok(file)
    }

    /// Picks the directives out of normalized text.
    pub fn scan(
        &mut self,
        text: String,
        name: &str,
        symbols: &mut Symbols,
    ) -> Result<Arc<File>, Error> {
        self.count += 1;
        let mut file = File {
            directives: Vec::new(),
            enclosed: true,
            number: self.count,
            line_ends: text.match_indices('\n').map(|(end, _)| end).collect(),
            text,
        };
        let mut lexer = Lexer::new(&file.text);
        let mut in_directive = false;
        while let Some(lexeme) = lexer.next().map_err(|fault| {
            let offset = fault.token.offset as usize;
            let place = Place { file: name.into(), line: file.line(offset) };
            Error::at(&fault.message, &place, &file.text, offset)
        })? {
            if lexeme.starts_line {
                in_directive = lexer.spelling(lexeme) == "#";
                file.enclosed &= in_directive || !file.directives.is_empty();
                if in_directive {
                    let span = lexer.token(lexeme, symbols).offset as usize..lexer.end(lexeme);
                    file.directives.push(Directive { tokens: Vec::new(), span });
                } else if lexer.spelling(lexeme) == "_Pragma" {
                    let start = lexer.token(lexeme, symbols).offset as usize;
                    file.directives.extend(once_operator(&file.text, start, symbols));
                }
            } else if in_directive && let Some(directive) = file.directives.last_mut() {
                directive.tokens.push(lexer.token(lexeme, symbols));
                directive.span.end = lexer.end(lexeme);
            }
        }
        file.enclosed &= in_directive;
        Ok(Arc::new(file))
    }

    /// The path and name of `header` in the first folder that has it, or the paths tried.
    pub fn find<'a>(
        &mut self,
        header: &str,
        directories: impl Iterator<Item = &'a Directory>,
    ) -> Result<(PathBuf, String), Vec<PathBuf>> {
        let header = header.replace("\\\\", "/").replace('\\', "/");
        if header == BUILT_IN.0 {
            return Ok((BUILT_IN.0.into(), header));
        }
        let mut tried = Vec::new();
        for directory in directories {
            let path = directory.path.join(&header);
            if path.is_file() {
                let name = Path::new(&directory.name).join(&header);
                return Ok((path, name.display().to_string()));
            }
            if !tried.contains(&path) {
                self.snapshot.absent.insert(path.clone());
                tried.push(path);
            }
        }
        Err(tried)
    }
}

/// The `#pragma once` that the line at `start` amounts to, if it is `_Pragma("once")`.
fn once_operator(text: &str, start: usize, symbols: &mut Symbols) -> Option<Directive> {
    let mut rest = &text[start..];
    for word in ["_Pragma", "(", "\"once\"", ")"] {
        rest = rest.trim_start_matches([' ', '\t']).strip_prefix(word)?;
    }
    let tokens = lex::synthesize("pragma once", symbols)?;
    Some(Directive { tokens, span: start..text.len() - rest.len() })
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    let file = fs::File::open(path)?;
    file.take(limits::FILE_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limits::FILE_SIZE {
        return Err(io::Error::other(limits::exceeded("file size in bytes", limits::FILE_SIZE)));
    }
    Ok(bytes)
}
