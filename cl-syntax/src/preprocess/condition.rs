//! Decides `#if` and its kin, asking an [`Oracle`] about whatever is up to the device.

use super::Expander;
use super::macros::Macros;
use super::predefined::{self, DEVICE_VERSION, DEVICE_VERSIONS};
use crate::cursor::Cursor;
use crate::error::{Fault, Result};
use crate::grammar::Grammar;
use crate::int::Int;
use crate::token::{Kind, Symbol, Token};
use crate::{Binary, OPEN, Target, Unary, literal};

/// `intmax_t` is `long long`, which OpenCL C reserves for 128 bits, and clang computes so.
const INT_BITS: u32 = 128;

/// What a part of a condition comes to. Logic decides what it can: `0 && unknown` is 0.
#[derive(Clone, Copy)]
enum Value {
    Known(Int),
    /// It rests on something that is not known yet.
    Unknown,
    /// This operator divides by zero, which is an error unless `&&`, `||` or `?:` skips it.
    Undefined(Token),
}

impl Value {
    fn truth(holds: Option<bool>) -> Self {
        holds.map_or(Self::Unknown, |holds| Self::Known(Int::truth(holds, INT_BITS)))
    }

    fn holds(self) -> Option<bool> {
        if let Self::Known(int) = self { Some(int.value != 0) } else { None }
    }
}

pub(crate) trait Oracle {
    /// Whether the condition `question` holds. `typical` is the answer on most devices.
    fn answer(&mut self, question: &str, typical: bool) -> Option<bool>;
}

/// The oracle that knows nothing.
pub(crate) struct Undecided;

impl Oracle for Undecided {
    fn answer(&mut self, _: &str, _: bool) -> Option<bool> {
        None
    }
}

/// Whether the side that `line` opens is taken. `line` starts at the directive's keyword.
pub(crate) fn condition(
    line: &[Token],
    expander: &mut Expander,
    oracle: &mut dyn Oracle,
) -> Result<Option<bool>> {
    let keyword = expander.symbols.spelling(line[0].symbol).clone();
    let mut tokens = line[1..].to_vec();
    match &*keyword {
        "else" => return Ok(Some(true)),
        "if" | "elif" => match expander.expand_condition(&tokens)? {
            Some(expanded) => tokens = expanded,
            None => return Ok(None),
        },
        _ => {}
    }
    if tokens.is_empty() {
        return Fault::at(line[0], format!("`#{keyword}` has nothing to test"));
    }
    let mut test = Test {
        cursor: Cursor::new(&tokens, expander.symbols),
        macros: &mut expander.macros,
        target: expander.target,
        oracle,
        device_version: 0,
    };
    match &*keyword {
        "ifdef" | "elifdef" => test.is_defined(),
        "ifndef" | "elifndef" => Ok(test.is_defined()?.map(|defined| !defined)),
        _ => test.holds(),
    }
}

struct Test<'a> {
    cursor: Cursor<'a>,
    macros: &'a mut Macros,
    target: Target,
    oracle: &'a mut dyn Oracle,
    device_version: u16,
}

impl Test<'_> {
    fn holds(&mut self) -> Result<Option<bool>> {
        let question = self.question();
        let versions = if question.contains(DEVICE_VERSION) { &DEVICE_VERSIONS[..] } else { &[0] };
        let mut outcomes = Vec::new();
        for &version in versions {
            self.device_version = version;
            self.cursor.position = 0;
            match self.conditional()? {
                Value::Undefined(operator) => return Fault::at(operator, "division by zero"),
                value => outcomes.push(value.holds()),
            }
            if !self.cursor.is_at_end() {
                return self.cursor.expected("an operator");
            }
        }
        let typical = outcomes[outcomes.len() - 1];
        if typical.is_some() && outcomes.iter().all(|&outcome| outcome == typical) {
            return Ok(typical);
        }
        Ok(self.oracle.answer(&question, typical.unwrap_or(true)))
    }

    /// The condition with each name that the source has decided about replaced by its value, so
    /// that it means the same on any line.
    fn question(&mut self) -> String {
        let (mut rest, mut text) = (self.cursor.tokens, String::new());
        while let [first, after @ ..] = rest {
            let (name, length) = match (first.symbol == Symbol::DEFINED, after) {
                (true, [open, name, _, ..]) if open.is(b'(') => (name, 4),
                (true, [name, ..]) => (name, 2),
                _ => (first, 1),
            };
            if first.spaced && !text.is_empty() {
                text.push(' ');
            }
            let entry = self.macros.entry(name.symbol);
            match entry.claimed {
                true if length > 1 && entry.definition.is_some() => text.push_str(" 1 "),
                true => text.push_str(" 0 "),
                false => text += &self.cursor.symbols.spell(&rest[..length]),
            }
            rest = &rest[length..];
        }
        text
    }

    /// Reads a name, and says whether it is a macro.
    fn is_defined(&mut self) -> Result<Option<bool>> {
        if !self.cursor.peek().is_identifier() {
            return self.cursor.expected("the name of a macro");
        }
        let name = self.cursor.word();
        let entry = self.macros.entry(self.cursor.advance().symbol);
        Ok(if entry.unknown_presence {
            None
        } else if entry.definition.is_some()
            || predefined::is_feature_test(name)
            || !entry.claimed && predefined::is_flag(name)
        {
            Some(true)
        } else if !entry.claimed
            && self.target == Target::AnyDevice
            && predefined::is_device_macro(name)
        {
            self.oracle.answer(&format!("defined({name})"), predefined::is_typical(name))
        } else {
            Some(false)
        })
    }

    /// Reads `__has_builtin(…)` or one of its kin.
    fn has_feature(&mut self) -> Result<Option<bool>> {
        let (start, name) = (self.cursor.position, self.cursor.word());
        self.cursor.advance();
        self.cursor.expect(b'(')?;
        let operand = self.cursor.word();
        self.cursor.skip_to(b")")?;
        self.cursor.advance();
        Ok(if name == "__has_attribute" && predefined::is_standard_attribute(operand) {
            Some(true)
        } else if self.target == Target::BareDevice {
            Some(false)
        } else {
            let question =
                self.cursor.symbols.spell(&self.cursor.tokens[start..self.cursor.position]);
            self.oracle.answer(&question, false)
        })
    }

    /// Reads an operand that starts with an identifier.
    fn named(&mut self) -> Result<Value> {
        let (token, name) = (self.cursor.peek(), self.cursor.word());
        let holds = match name {
            "defined" => {
                self.cursor.advance();
                let parenthesized = self.cursor.eat(b'(');
                let defined = self.is_defined()?;
                if parenthesized {
                    self.cursor.expect(b')')?;
                }
                defined
            }
            DEVICE_VERSION => {
                self.cursor.advance();
                return Ok(Value::Known(Int::new(self.device_version.into(), INT_BITS, true)));
            }
            _ if predefined::is_feature_test(name) => self.has_feature()?,
            _ if name == "true" || name.contains(OPEN) => {
                self.cursor.advance();
                (name == "true").then_some(true)
            }
            // A name that expansion has left is 0, unless a device gives it a value.
            _ => match self.is_defined()? {
                Some(true) if self.macros.entry(token.symbol).definition.is_some() => Some(false),
                Some(true) if !predefined::is_switch(name) => None,
                defined => defined,
            },
        };
        Ok(Value::truth(holds))
    }
}

impl<'a> Grammar<'a> for Test<'a> {
    type Value = Value;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    fn operand(&mut self) -> Result<Value> {
        let (token, word) = (self.cursor.peek(), self.cursor.word());
        match token.kind {
            Kind::Identifier => self.named(),
            Kind::Number if word.contains(OPEN) => {
                self.cursor.advance();
                Ok(Value::Unknown)
            }
            Kind::Number | Kind::Character => {
                literal::integer(self.cursor.advance(), word, INT_BITS).map(Value::Known)
            }
            _ if self.cursor.eat(b'(') => {
                let value = self.conditional()?;
                self.cursor.expect(b')').map(|()| value)
            }
            _ => self.cursor.expected("a value"),
        }
    }

    fn unary(&mut self, _: Token, operator: Unary, operand: Value) -> Result<Value> {
        Ok(match operand {
            Value::Known(int) => Value::Known(int.unary(operator, INT_BITS)),
            other => other,
        })
    }

    fn binary(&mut self, at: Token, operator: Binary, operands: [Value; 2]) -> Result<Value> {
        let decisive = Some(operator == Binary::Or);
        Ok(match operands {
            [left @ Value::Undefined(_), _] => left,
            _ if operator.is_logical() && operands.iter().any(|one| one.holds() == decisive) => {
                Value::truth(decisive)
            }
            [Value::Unknown, _] if operator.is_logical() => Value::Unknown,
            [_, right @ Value::Undefined(_)] => right,
            [_, right] if operator.is_division() && right.holds() == Some(false) => {
                Value::Undefined(at)
            }
            [Value::Known(left), Value::Known(right)] => {
                left.binary(operator, right, INT_BITS).map_or(Value::Unknown, Value::Known)
            }
            _ => Value::Unknown,
        })
    }

    fn choice(&mut self, _: Token, [test, then, otherwise]: [Value; 3]) -> Result<Value> {
        let Some(holds) = test.holds() else { return Ok(test) };
        Ok(match if holds { (then, otherwise) } else { (otherwise, then) } {
            (Value::Known(chosen), Value::Known(other)) => Value::Known(chosen.balance(other).0),
            (chosen, _) => chosen,
        })
    }
}
