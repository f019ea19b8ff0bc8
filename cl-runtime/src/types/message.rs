//! Text put together during constant evaluation, which is how a layout error gets its words.

use super::constant::each;
use super::layout::{Kind, Layout};

/// A message of bounded length. What does not fit is left out.
pub(crate) struct Message {
    bytes: [u8; 1024],
    len: usize,
}

impl Message {
    pub const fn new() -> Self {
        Self { bytes: [0; _], len: 0 }
    }

    pub const fn text(&mut self, text: &str) -> &mut Self {
        if self.len + text.len() <= self.bytes.len() {
            each!(byte in text.as_bytes() => {
                self.bytes[self.len] = *byte;
                self.len += 1;
            });
        }
        self
    }

    /// Adds `text` in backquotes.
    pub const fn code(&mut self, text: &str) -> &mut Self {
        self.text("`").text(text).text("`")
    }

    pub const fn integer(&mut self, number: i128) -> &mut Self {
        if number < 0 {
            return self.text("-").integer(-number);
        }
        if number >= 10 {
            self.integer(number / 10);
        }
        self.text(["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"][(number % 10) as usize])
    }

    pub const fn number(&mut self, number: usize) -> &mut Self {
        self.integer(number as i128)
    }

    pub const fn rust_type(&mut self, layout: &Layout) -> &mut Self {
        match layout.kind {
            Kind::Scalar(scalar) => self.text(scalar.facts().1),
            Kind::Vector(scalar, lanes) => self.text(scalar.facts().2).number(lanes),
            Kind::Array(element, None) => self.text("[").rust_type(element).text("; _]"),
            Kind::Array(element, Some(length)) => {
                self.text("[").rust_type(element).text("; ").number(length).text("]")
            }
            Kind::Record(record) => self.text(record.name.text),
            Kind::Alias(name, ..) => self.text(name.text),
            Kind::Realigned(inner) | Kind::Spelled(_, inner, _) => self.rust_type(inner),
            Kind::Unknown(_) => self.text("_"),
        }
    }

    pub const fn c_type(&mut self, layout: &Layout) -> &mut Self {
        let mut element = layout;
        while let Kind::Array(inner, _) | Kind::Realigned(inner) = element.kind {
            element = inner;
        }
        match element.kind {
            Kind::Scalar(scalar) => self.text(scalar.facts().0),
            Kind::Vector(scalar, lanes) => self.text(scalar.facts().0).number(lanes),
            Kind::Record(record) if record.name.text.is_empty() => {
                self.text(if record.is_union { "union" } else { "struct" })
            }
            Kind::Spelled(spelling, inner, _) if matches!(spelling.as_bytes(), [b'$', ..]) => {
                self.c_type(inner)
            }
            Kind::Spelled(spelling, ..) | Kind::Unknown(spelling) => self.text(spelling),
            _ => self.rust_type(element),
        };
        let mut rest = layout;
        while let Kind::Array(inner, _) | Kind::Realigned(inner) = rest.kind {
            match rest.kind {
                Kind::Array(_, Some(length)) => self.text("[").number(length).text("]"),
                Kind::Array(_, None) => self.text("[]"),
                _ => &mut *self,
            };
            rest = inner;
        }
        self
    }

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }

    /// Stops the compilation with this message.
    #[track_caller]
    pub const fn fail(&self) -> ! {
        panic!("{}", self.as_str())
    }
}

pub(crate) const fn equal(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b)
        && *x == *y
    {
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}

/// Whether two names are the same once case and underscores are ignored.
pub(crate) const fn alike(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    loop {
        (a, b) = match (a, b) {
            ([x, a @ ..], [y, b @ ..]) if *x == *y || x.eq_ignore_ascii_case(y) => (a, b),
            ([b'_', a @ ..], b) | (a, [b'_', b @ ..]) => (a, b),
            _ => return a.is_empty() && b.is_empty(),
        }
    }
}

/// The name that OpenCL C has for a number or a vector.
pub(crate) fn c_name(layout: &Layout) -> String {
    Message::new().c_type(layout).as_str().into()
}
