//! Splits normalized text into preprocessing tokens.

use crate::error::{Fault, Result};
use crate::token::{Kind, Symbols, Token};

/// A token whose spelling has not been interned.
#[derive(Clone, Copy)]
pub(crate) struct Lexeme {
    pub kind: Kind,
    start: usize,
    end: usize,
    spaced: bool,
    pub starts_line: bool,
}

pub(crate) struct Lexer {
    /// The text with its continued lines joined.
    text: String,
    /// Where in `text` each `\\\n` was taken out.
    splices: Vec<usize>,
    next: usize,
}

impl Lexer {
    pub fn new(original: &str) -> Self {
        let mut text = String::with_capacity(original.len());
        let mut splices = Vec::new();
        for piece in original.split("\\\n") {
            text.push_str(piece);
            splices.push(text.len());
        }
        splices.pop();
        let next = 0;
        Self { text, splices, next }
    }

    pub fn next(&mut self) -> Result<Option<Lexeme>> {
        let bytes = self.text.as_bytes();
        let mut start = self.next;
        let mut starts_line = start == 0;
        loop {
            if start == bytes.len() {
                return Ok(None);
            }
            start += match bytes[start] {
                b' ' | b'\t' | 0x0b | 0x0c => 1,
                b'\n' => {
                    starts_line = true;
                    1
                }
                0x80.. => match wide_space(&bytes[start..]) {
                    Some(length) => length,
                    None => break,
                },
                b'/' => match &bytes[start..] {
                    [b'/', b'/', ..] => line_length(&self.text[start..]),
                    [b'/', b'*', ..] => match self.text[start + 2..].find("*/") {
                        Some(length) => length + 4,
                        None => {
                            let offset = self.original(start) as u32;
                            let token = Token { offset, ..Token::END };
                            return Fault::at(token, "this comment is never closed");
                        }
                    },
                    _ => break,
                },
                _ => break,
            };
        }
        let (kind, length) = measure(&bytes[start..]);
        let spaced = start > self.next;
        let end = start + length;
        self.next = end;
        Ok(Some(Lexeme { kind, start, end, spaced, starts_line }))
    }

    /// The offset in the original text of an offset in the joined one.
    fn original(&self, offset: usize) -> usize {
        if self.splices.is_empty() {
            return offset;
        }
        offset + 2 * self.splices.partition_point(|&splice| splice <= offset)
    }

    /// The offset in the original text just past `lexeme`.
    pub fn end(&self, lexeme: Lexeme) -> usize {
        self.original(lexeme.end - 1) + 1
    }

    pub fn spelling(&self, lexeme: Lexeme) -> &str {
        let spelling = &self.text[lexeme.start..lexeme.end];
        if !matches!(spelling.as_bytes(), [b'<' | b':' | b'%', _, ..]) {
            return spelling;
        }
        match spelling {
            "<:" => "[",
            ":>" => "]",
            "<%" => "{",
            "%>" => "}",
            "%:" => "#",
            "%:%:" => "##",
            _ => spelling,
        }
    }

    pub fn token(&self, lexeme: Lexeme, symbols: &mut Symbols) -> Token {
        Token {
            kind: lexeme.kind,
            symbol: symbols.intern(self.spelling(lexeme)),
            offset: self.original(lexeme.start) as u32,
            expansion: 0,
            spaced: lexeme.spaced,
            starts_line: lexeme.starts_line,
            painted: false,
        }
    }
}

pub(crate) fn tokenize(text: &str, symbols: &mut Symbols) -> Result<Vec<Token>> {
    let mut lexer = Lexer::new(text);
    let mut tokens = Vec::new();
    while let Some(lexeme) = lexer.next()? {
        tokens.push(lexer.token(lexeme, symbols));
    }
    Ok(tokens)
}

/// Tokens for text that is in no file, or `None` if it leaves a comment open.
pub(crate) fn synthesize(text: &str, symbols: &mut Symbols) -> Option<Vec<Token>> {
    let mut tokens = tokenize(text, symbols).ok()?;
    for token in &mut tokens {
        token.offset = Token::NOWHERE;
    }
    Some(tokens)
}

/// The text that the string operand of `_Pragma` stands for.
pub(crate) fn unquote(string: &str) -> String {
    let inside = string.split_once('"').and_then(|(_, rest)| rest.strip_suffix('"'));
    inside.unwrap_or_default().replace("\\\"", "\"")
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

/// The kind and length of the token that `bytes` starts with.
pub(crate) fn measure(bytes: &[u8]) -> (Kind, usize) {
    match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number(bytes)),
        [b'"' | b'\'', ..] => quoted(bytes, 0),
        [b'L', b'"' | b'\'', ..] => quoted(bytes, 1),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.., ..] | [b'\\', b'u' | b'U', ..] => {
            (Kind::Identifier, word(bytes, 1))
        }
        [b'%', b':', b'%', b':', ..] => (Kind::Punctuator, 4),
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => {
            (Kind::Punctuator, 3)
        }
        [
            b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^',
            b'=',
            ..,
        ]
        | [b'<', b'<' | b':' | b'%', ..]
        | [b'>' | b'-' | b':' | b'%', b'>', ..]
        | [b'%', b':', ..] => (Kind::Punctuator, 2),
        [first @ (b'+' | b'-' | b'&' | b'|' | b'#'), second, ..] if first == second => {
            (Kind::Punctuator, 2)
        }
        _ => (Kind::Punctuator, 1),
    }
}

/// The length of the non-ASCII space that `bytes` starts with. Compilers take these for blanks.
fn wide_space(bytes: &[u8]) -> Option<usize> {
    let first = bytes[..bytes.len().min(3)].utf8_chunks().next()?.valid().chars().next()?;
    first.is_whitespace().then(|| first.len_utf8())
}

fn word(bytes: &[u8], mut end: usize) -> usize {
    while end < bytes.len() {
        match bytes[end] {
            0x80.. if wide_space(&bytes[end..]).is_some() => break,
            b'\\' if matches!(bytes.get(end + 1), Some(b'u' | b'U')) => end += 2,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80.. => end += 1,
            _ => break,
        }
    }
    end
}

fn number(bytes: &[u8]) -> usize {
    let mut end = 1;
    loop {
        end = word(bytes, end);
        match bytes[end - 1..] {
            [_, b'.', ..] | [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => end += 1,
            _ => return end,
        }
    }
}

fn quoted(bytes: &[u8], opening: usize) -> (Kind, usize) {
    let quote = bytes[opening];
    let mut end = opening + 1;
    loop {
        match bytes[end..] {
            [] | [b'\n', ..] => return (Kind::Unclosed, end),
            [b'\\', escaped, ..] if escaped != b'\n' => end += 2,
            [b'"', ..] if quote == b'"' => return (Kind::String, end + 1),
            [b'\'', ..] if quote == b'\'' => return (Kind::Character, end + 1),
            _ => end += 1,
        }
    }
}
