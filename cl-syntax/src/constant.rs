//! Integer constant expressions, for `#if` and for declarations alike.
//!
//! A value is `None` when it rests on something that is not known yet. Logic still decides what
//! it can: `0 && unknown` is 0.

use crate::Scalar;
use crate::cursor::Cursor;
use crate::error::{Fault, Result};
use crate::token::{Kind, Token};

/// An integer with its C type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Int {
    /// For an unsigned type of 128 bits, its bits.
    pub value: i128,
    pub bits: u32,
    pub signed: bool,
}

impl Int {
    /// `value`, wrapped into the type.
    pub fn new(value: i128, bits: u32, signed: bool) -> Self {
        let spare = 128 - bits;
        let value = match signed {
            true => (value << spare) >> spare,
            false => ((value as u128) << spare >> spare) as i128,
        };
        Self { value, bits, signed }
    }

    /// `value` in the first of `int`, `uint`, `long` and `ulong` that holds it and is allowed.
    pub fn fitting(value: i128, allowed: impl Fn(u32, bool) -> bool) -> Self {
        [(32, true), (32, false), (64, true)]
            .into_iter()
            .filter(|&(bits, signed)| allowed(bits, signed))
            .map(|(bits, signed)| Self::new(value, bits, signed))
            .find(|int| int.value == value)
            .unwrap_or(Self::new(value, 64, false))
    }

    /// Its type.
    pub fn scalar(self) -> Option<Scalar> {
        let wanted = (self.bits.into(), Some(self.signed));
        let is_wanted = |scalar: &Scalar| (8 * scalar.size(), scalar.signed_integer()) == wanted;
        Scalar::ALL.into_iter().find(is_wanted)
    }

    fn with(self, value: i128) -> Self {
        Self::new(value, self.bits, self.signed)
    }

    /// Both operands after C's usual arithmetic conversions.
    fn balance(self, other: Self) -> (Self, Self) {
        let rank = |int: &Self| (int.bits, !int.signed);
        let wider = std::cmp::max_by_key(self, other, rank);
        (wider.with(self.value), wider.with(other.value))
    }
}

pub(crate) type Value = Option<Int>;

/// The part of an expression's meaning that differs between `#if` and declarations.
pub(crate) trait Scope<'a> {
    /// The width of `int`.
    const INT_BITS: u32;

    fn cursor(&mut self) -> &mut Cursor<'a>;

    /// Reads an operand that starts with an identifier.
    fn named(&mut self) -> Result<Value>;

    /// Reads a cast and its operand, if one is next.
    fn cast(&mut self, _evaluated: bool) -> Result<Option<Value>> {
        Ok(None)
    }
}

pub(crate) fn evaluate<'a>(scope: &mut impl Scope<'a>) -> Result<Value> {
    conditional(scope, true)
}

pub(crate) fn truth<'a, S: Scope<'a>>(holds: bool) -> Int {
    Int::new(holds.into(), S::INT_BITS, true)
}

fn is_true(value: Value) -> Option<bool> {
    value.map(|int| int.value != 0)
}

/// `evaluated` is false on the side that `&&`, `||` or `?:` may skip, where 1/0 is no error.
fn conditional<'a, S: Scope<'a>>(scope: &mut S, evaluated: bool) -> Result<Value> {
    let test = binary(scope, 1, evaluated)?;
    if !scope.cursor().eat(b'?') {
        return Ok(test);
    }
    scope.cursor().descend()?;
    let test = is_true(test);
    let then = conditional(scope, evaluated && test == Some(true))?;
    scope.cursor().expect(b':')?;
    let otherwise = conditional(scope, evaluated && test == Some(false))?;
    scope.cursor().ascend();
    let (then, otherwise) = match then.zip(otherwise).map(|(a, b)| a.balance(b)) {
        Some((a, b)) => (Some(a), Some(b)),
        None => (then, otherwise),
    };
    Ok(test.and_then(|holds| if holds { then } else { otherwise }))
}

pub(crate) fn precedence(operator: &str) -> u8 {
    match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => 0,
    }
}

fn binary<'a, S: Scope<'a>>(scope: &mut S, weakest: u8, evaluated: bool) -> Result<Value> {
    let mut left = unary(scope, evaluated)?;
    loop {
        let operator = scope.cursor().word();
        let strength = precedence(operator);
        if strength < weakest {
            return Ok(left);
        }
        let token = scope.cursor().advance();
        scope.cursor().descend()?;
        left = if let "&&" | "||" = operator {
            let decisive = operator == "||";
            let needed = is_true(left) == Some(!decisive);
            let right = binary(scope, strength + 1, evaluated && needed)?;
            match [is_true(left), is_true(right)] {
                sides if sides.contains(&Some(decisive)) => Some(truth::<S>(decisive)),
                sides if sides.contains(&None) => None,
                _ => Some(truth::<S>(!decisive)),
            }
        } else {
            let right = binary(scope, strength + 1, evaluated)?;
            if evaluated && matches!(operator, "/" | "%") && is_true(right) == Some(false) {
                return Fault::at(token, "division by zero");
            }
            left.zip(right).map(|(left, right)| apply::<S>(operator, left, right))
        };
        scope.cursor().ascend();
    }
}

fn apply<'a, S: Scope<'a>>(operator: &str, left: Int, right: Int) -> Int {
    // OpenCL C, unlike C, takes a shift count modulo the width.
    let count = right.value as u32 % left.bits;
    let (common, right) = left.balance(right);
    let (a, b) = (common.value, right.value);
    let (unsigned_a, unsigned_b) = (a as u128, b as u128);
    let order = if common.signed { a.cmp(&b) } else { unsigned_a.cmp(&unsigned_b) };
    match operator {
        "<<" => left.with(left.value << count),
        ">>" if left.signed => left.with(left.value >> count),
        ">>" => left.with((left.value as u128 >> count) as i128),
        "==" => truth::<S>(order.is_eq()),
        "!=" => truth::<S>(order.is_ne()),
        "<" => truth::<S>(order.is_lt()),
        ">" => truth::<S>(order.is_gt()),
        "<=" => truth::<S>(order.is_le()),
        ">=" => truth::<S>(order.is_ge()),
        "|" => common.with(a | b),
        "^" => common.with(a ^ b),
        "&" => common.with(a & b),
        "+" => common.with(a.wrapping_add(b)),
        "-" => common.with(a.wrapping_sub(b)),
        "*" => common.with(a.wrapping_mul(b)),
        _ if b == 0 => common.with(0),
        "/" if common.signed => common.with(a.wrapping_div(b)),
        "/" => common.with((unsigned_a / unsigned_b) as i128),
        _ if common.signed => common.with(a.wrapping_rem(b)),
        _ => common.with((unsigned_a % unsigned_b) as i128),
    }
}

pub(crate) fn unary<'a, S: Scope<'a>>(scope: &mut S, evaluated: bool) -> Result<Value> {
    scope.cursor().descend()?;
    let (token, word) = (scope.cursor().peek(), scope.cursor().word());
    let value = if token.is_identifier() {
        scope.named()?
    } else if let Some(value) = scope.cast(evaluated)? {
        value
    } else if let Kind::Number | Kind::Character = token.kind {
        scope.cursor().advance();
        literal::<S>(token, word)?
    } else if scope.cursor().eat(b'(') {
        let value = conditional(scope, evaluated)?;
        scope.cursor().expect(b')')?;
        value
    } else if let "+" | "-" | "~" | "!" = word {
        scope.cursor().advance();
        unary(scope, evaluated)?.map(|int| match word {
            "+" => int,
            "-" => int.with(int.value.wrapping_neg()),
            "~" => int.with(!int.value),
            _ => truth::<S>(int.value == 0),
        })
    } else {
        return scope.cursor().expected("a value");
    };
    scope.cursor().ascend();
    Ok(value)
}

fn literal<'a, S: Scope<'a>>(token: Token, text: &str) -> Result<Value> {
    if text.contains(crate::OPEN) && token.kind == Kind::Number {
        return Ok(None);
    }
    let int = match token.kind {
        Kind::Number => number(text, S::INT_BITS),
        _ => character(text).map(|value| Int::new(value, S::INT_BITS, true)),
    };
    match int {
        Some(int) => Ok(Some(int)),
        None => Fault::at(token, format!("`{text}` is not an integer of at most 64 bits")),
    }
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
