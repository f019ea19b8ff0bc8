//! Builds the replacement for one call of a macro: arguments, `#` and `##`.

use super::Expander;
use super::macros::Piece;
use crate::error::{Fault, Result};
use crate::token::{Kind, Token};
use crate::{lex, limits};

/// What a call costs beside its tokens, so that a bomb of empty macros is also stopped in time.
const CALL_COST: usize = 4;
/// A token counts once more for each of these many bytes, as it may have to be spelled out.
const TOKEN_BYTES: usize = 32;

/// What a call gives for the `...` of its macro.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rest {
    /// The macro has none.
    Absent,
    /// Not even the comma before it.
    Omitted,
    Given,
}

impl Expander<'_> {
    pub(super) fn substitute(
        &mut self,
        call: Token,
        body: &[Piece],
        arguments: &[Vec<Token>],
        rest: Rest,
    ) -> Result<Vec<Token>> {
        self.spend(call, CALL_COST + body.len())?;
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut output: Vec<Token> = Vec::with_capacity(body.len());
        // Where the operand to the left of a `##` starts. It may be empty.
        let mut left = 0;
        let mut pasting = false;
        let mut index = 0;
        while index < body.len() {
            let piece = body[index];
            index += 1;
            let start = output.len();
            match piece {
                Piece::Paste => {
                    pasting = true;
                    continue;
                }
                Piece::Optional(length) => {
                    let last = arguments.len() - 1;
                    let is_empty =
                        self.expand_once(&arguments[last], &mut expanded[last])?.is_empty();
                    if !is_empty && length > 0 {
                        continue;
                    }
                    index += length;
                }
                Piece::Token(token) => output.push(token),
                Piece::Stringified(hash, parameter) => {
                    output.push(self.stringify(hash, &arguments[parameter])?)
                }
                Piece::Parameter(name, parameter) => {
                    let mut argument = &*arguments[parameter];
                    let is_rest = rest != Rest::Absent && parameter + 1 == arguments.len();
                    if pasting && is_rest && start > left && output[start - 1].is(b',') {
                        // GNU's `, ## __VA_ARGS__` pastes nothing, and drops a comma left over.
                        pasting = false;
                        output.truncate(start - usize::from(rest == Rest::Omitted));
                    } else if !pasting && !matches!(body.get(index), Some(Piece::Paste)) {
                        argument = self.expand_once(argument, &mut expanded[parameter])?;
                    }
                    self.spend(call, argument.len())?;
                    output.extend_from_slice(argument);
                    if let Some(first) = output.get_mut(start) {
                        first.spaced = name.spaced;
                    }
                }
            }
            if !pasting {
                left = start;
            } else if left < start && start < output.len() {
                let right = output.remove(start);
                output[start - 1] = self.paste(call, output[start - 1], right)?;
            }
            pasting = false;
        }

        if self.symbols.longest >= TOKEN_BYTES {
            let extra = output.iter().map(|&token| self.symbols.text(token).len() / TOKEN_BYTES);
            self.spend(call, extra.sum())?;
        }
        let expansion = self.expansions.record(call);
        for token in &mut output {
            token.expansion = expansion;
        }
        if let Some(first) = output.first_mut() {
            first.spaced = call.spaced;
        }
        Ok(output)
    }

    fn expand_once<'t>(
        &mut self,
        argument: &[Token],
        slot: &'t mut Option<Vec<Token>>,
    ) -> Result<&'t [Token]> {
        if let Some(tokens) = slot {
            return Ok(tokens);
        }
        let tokens = slot.insert(Vec::new());
        self.expand(argument, tokens)?;
        Ok(tokens)
    }

    fn paste(&mut self, call: Token, left: Token, right: Token) -> Result<Token> {
        let (a, b) = (self.symbols.text(left), self.symbols.text(right));
        let text = [a, b].concat();
        let (kind, length) = lex::measure(text.as_bytes());
        if length != text.len() {
            return Fault::at(call, format!("pasting `{a}` and `{b}` does not give one token"));
        }
        self.respell(left, kind, &text)
    }

    fn stringify(&mut self, hash: Token, argument: &[Token]) -> Result<Token> {
        let mut text = String::from('"');
        for (index, &token) in argument.iter().enumerate() {
            if token.spaced && index > 0 {
                text.push(' ');
            }
            let spelling = self.symbols.text(token);
            match token.kind {
                Kind::String | Kind::Character => {
                    text += &spelling.replace('\\', "\\\\").replace('"', "\\\"")
                }
                _ => text += spelling,
            }
            if text.len() > limits::SPELLED_BYTES {
                break;
            }
        }
        text.push('"');
        self.respell(hash, Kind::String, &text)
    }

    fn respell(&mut self, token: Token, kind: Kind, text: &str) -> Result<Token> {
        self.spelled += text.len();
        if self.spelled > limits::SPELLED_BYTES {
            let message = limits::exceeded("bytes spelled by `#` and `##`", limits::SPELLED_BYTES);
            return Fault::at(token, message);
        }
        Ok(Token { kind, symbol: self.symbols.intern(text), painted: false, ..token })
    }
}
