//! The values of literals.

use crate::error::{Fault, Result};
use crate::int::Int;
use crate::token::{Kind, Token};

/// The value of an integer or a character, which `token` spells as `text`.
pub(crate) fn integer(token: Token, text: &str, int_bits: u32) -> Result<Int> {
    let int = match token.kind {
        Kind::Number => number(text, int_bits),
        _ => character(text).map(|value| Int::new(value, int_bits, true)),
    };
    match int {
        Some(int) => Ok(int),
        None => Fault::at(token, format!("`{text}` is not an integer of at most 64 bits")),
    }
}

/// The digits and the suffix of a number, if it is a floating-point one.
pub(crate) fn split_float(text: &str) -> Option<(&str, &str)> {
    let is_hex = text.starts_with("0x") || text.starts_with("0X");
    let marks: &[char] = if is_hex { &['p', 'P'] } else { &['.', 'e', 'E'] };
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    text.contains(marks).then(|| text.split_at(digits.len()))
}

/// The value of a floating-point number without its suffix, rounded to `f32` if it `is_single`.
pub(crate) fn float(digits: &str, is_single: bool) -> Option<f64> {
    let Some(hex) = digits.strip_prefix("0x").or(digits.strip_prefix("0X")) else {
        return if is_single {
            digits.parse::<f32>().ok().map(f64::from)
        } else {
            digits.parse().ok()
        };
    };
    let (mantissa, exponent) = hex.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let bits = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let scale = exponent.parse::<f64>().ok()? - 4.0 * fraction.len() as f64;
    let value = bits as f64 * scale.exp2();
    Some(if is_single { f64::from(value as f32) } else { value })
}

/// The integer that a literal spells, where `int` has `int_bits`.
pub(crate) fn number(text: &str, int_bits: u32) -> Option<Int> {
    let text = text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    let value = u64::from_str_radix(digits, radix).ok()?;
    let unsigned = suffix.contains('u');
    if int_bits > 64 {
        return Some(Int::new(value.into(), int_bits, !unsigned));
    }
    let least = if suffix.contains('l') { 64 } else { int_bits };
    let allowed = |bits, signed: bool| {
        bits >= least && if signed { !unsigned } else { unsigned || radix != 10 }
    };
    Some(Int::fitting(value.into(), allowed))
}

fn character(text: &str) -> Option<i128> {
    let (prefix, inside) = text.strip_suffix('\'')?.split_once('\'')?;
    match (prefix, &unescape(inside)?[..]) {
        (_, []) => None,
        ("", &[byte]) => Some((byte as i8).into()),
        ("", bytes) => Some(bytes.iter().fold(0, |all, &byte| all << 8 | i32::from(byte)).into()),
        (_, &[byte]) => Some(byte.into()),
        _ => None,
    }
}

/// The bytes that the inside of a string or character literal stands for.
pub(crate) fn unescape(mut text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        let digits = |text: &str, radix| text.chars().take_while(|c| c.is_digit(radix)).count();
        let (byte, length) = match *escape.as_bytes().first()? {
            b'x' => {
                let length = 1 + digits(&escape[1..], 16);
                (u8::from_str_radix(&escape[1..length], 16).ok()?, length)
            }
            b'0'..=b'7' => {
                let length = digits(escape, 8).min(3);
                (u8::from_str_radix(&escape[..length], 8).ok()?, length)
            }
            b'u' | b'U' | 0x80.. => return None,
            b'e' | b'E' => (0x1b, 1),
            letter => match b"abtnvfr".iter().position(|&known| known == letter) {
                Some(index) => (7 + index as u8, 1),
                None => (letter, 1),
            },
        };
        bytes.extend(plain.bytes().chain([byte]));
        text = &escape[length..];
    }
    bytes.extend(text.bytes());
    Some(bytes)
}
