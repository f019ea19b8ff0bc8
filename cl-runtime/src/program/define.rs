//! Writes a `#define` whose text cannot reach past its own line.

use crate::Result;
use crate::error::fail;
use crate::types::literal::{Width, float_literal, integer_literal};

/// What [`ProgramBuilder::define`](crate::ProgramBuilder::define) takes: a number, a `bool` or C text. It is sealed.
#[diagnostic::on_unimplemented(
    message = "a macro cannot stand for `{Self}`",
    note = "give it a number, a `bool` or C text; for a type, use `define_type`"
)]
pub trait DefineValue: sealed::Text {}

pub(super) mod sealed {
    pub trait Text {
        fn text(&self) -> String;
    }
}

macro_rules! values {
    ($($($type:ty),+ => |$value:ident| $text:expr;)+) => {$($(
        impl DefineValue for $type {}

        impl sealed::Text for $type {
            fn text(&self) -> String {
                let $value = self;
                $text
            }
        }
    )+)+};
}

values! {
    bool, u8, u16, u32, usize, i8, i16, i32, isize => |value| integer_literal(*value as i128);
    i64 => |value| Width::Long.literal((*value).into());
    u64 => |value| Width::Ulong.literal((*value).into());
    f32 => |value| float_literal(f64::from(*value), true);
    f64 => |value| float_literal(*value, false);
    &str, String, &String => |text| text.to_string();
}

/// The directive for the macro `NAME` or `NAME(a, b)`.
pub(super) fn directive(head: &str, body: &str) -> Result<String> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (name, parameters) = head.split_at(head.find(|c| !is_word(c)).unwrap_or(head.len()));
    let inside = parameters.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let has_form = parameters.is_empty()
        || inside.is_some_and(|list| list.chars().all(|c| is_word(c) || ", .".contains(c)));
    if !has_form || name == "defined" || name.chars().next().is_none_or(|c| c.is_ascii_digit()) {
        fail!(InvalidInput, "{head:?} cannot name a C macro; write `NAME` or `NAME(a, b)`");
    }
    match one_line(body) {
        Ok(body) => Ok(format!("#define {head} {body}\n")),
        Err(why) => fail!(InvalidInput, "cannot define `{name}` as {body:?}: {why}"),
    }
}

/// The same tokens without comments and line breaks.
pub(crate) fn one_line(text: &str) -> Result<String, &'static str> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", "");
    if text.contains('\0') {
        return Err("it has a NUL");
    } else if text.contains("??/") || text.contains("??'") {
        return Err("it has a trigraph");
    }
    let (mut line, mut rest) = (String::new(), &*text);
    while let Some(first) = rest.chars().next() {
        let (length, is_blank) = match first {
            '/' if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), true),
            '/' if rest.starts_with("/*") => {
                (rest[2..].find("*/").ok_or("it leaves a comment open")? + 4, true)
            }
            '"' | '\'' => (quoted(rest).ok_or("it leaves a quote open")?, false),
            '\\' => return Err("it has a backslash outside quotes"),
            _ => (first.len_utf8(), first.is_whitespace()),
        };
        line.push_str(if is_blank { " " } else { &rest[..length] });
        rest = &rest[length..];
    }
    Ok(line)
}

/// The length of the string or character that `text` starts with.
fn quoted(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().take_while(|&byte| byte != b'\n').enumerate();
    let (_, quote) = bytes.next()?;
    loop {
        match bytes.next()? {
            (_, b'\\') => drop(bytes.next()),
            (at, byte) if byte == quote => return Some(at + 1),
            _ => {}
        }
    }
}
