//! The grammar of C's operators, which `#if` shares with the language proper.

use crate::cursor::Cursor;
use crate::error::Result;
use crate::token::Token;
use crate::{Binary, Unary};

/// A reader of expressions. It has the operands, and says what an operator makes of them.
pub(crate) trait Grammar<'a> {
    /// What an expression is read into.
    type Value;

    fn cursor(&mut self) -> &mut Cursor<'a>;

    /// Reads an operand that starts with none of `+`, `-`, `~` and `!`.
    fn operand(&mut self) -> Result<Self::Value>;

    fn unary(&mut self, at: Token, operator: Unary, operand: Self::Value) -> Result<Self::Value>;

    fn binary(&mut self, at: Token, op: Binary, operands: [Self::Value; 2]) -> Result<Self::Value>;

    fn choice(&mut self, at: Token, operands: [Self::Value; 3]) -> Result<Self::Value>;

    /// Reads the widest kind of expression, which is what stands in parentheses.
    fn expression(&mut self) -> Result<Self::Value> {
        self.conditional()
    }

    /// `conditional = operators ("?" expression ":" conditional)?`
    fn conditional(&mut self) -> Result<Self::Value> {
        let test = self.operators(1)?;
        if !self.cursor().peek().is(b'?') {
            return Ok(test);
        }
        let at = self.cursor().advance();
        self.cursor().descend()?;
        let then = self.expression()?;
        self.cursor().expect(b':')?;
        let otherwise = self.conditional()?;
        self.cursor().ascend();
        self.choice(at, [test, then, otherwise])
    }

    /// `operators = prefixed (operator prefixed)*`, for the operators from precedence `weakest` on.
    fn operators(&mut self, weakest: u8) -> Result<Self::Value> {
        let mut left = self.prefixed()?;
        while let Some(operator) = Binary::spelled(self.cursor().word())
            && operator.precedence() >= weakest
        {
            let at = self.cursor().advance();
            self.cursor().descend()?;
            let right = self.operators(operator.precedence() + 1)?;
            self.cursor().ascend();
            left = self.binary(at, operator, [left, right])?;
        }
        Ok(left)
    }

    /// `prefixed = ("+" | "-" | "~" | "!") prefixed | operand`
    fn prefixed(&mut self) -> Result<Self::Value> {
        self.cursor().descend()?;
        let value = match Unary::spelled(self.cursor().word()) {
            Some(operator) => {
                let at = self.cursor().advance();
                let operand = self.prefixed()?;
                self.unary(at, operator, operand)
            }
            None => self.operand(),
        }?;
        self.cursor().ascend();
        Ok(value)
    }
}
