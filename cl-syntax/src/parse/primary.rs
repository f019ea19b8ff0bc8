//! Literals, names, calls, and expressions in parentheses.

use super::missing::Sought;
use super::{Meaning, Parser};
use crate::error::{Fault, Result};
use crate::grammar::Grammar;
use crate::token::{Kind, Token};
use crate::tree::{Constant, ExprId, ExprKind, Stmt, StmtKind, VariableId};
use crate::typing::open;
use crate::{Formula, Length, OPEN, Qualified, Scalar, Space, Type, library, literal};

impl Parser<'_> {
    /// `primary = number | character | string+ | name arguments? | "(" (expression | block) ")"`
    pub(super) fn primary(&mut self) -> Result<ExprId> {
        let token = self.cursor.peek();
        match token.kind {
            Kind::Identifier => self.named(),
            Kind::Number | Kind::Character => self.number(),
            Kind::String => self.string(),
            _ if self.is_at_parenthesized_function() => {
                let name = self.cursor.ahead(1);
                self.cursor.position += 3;
                self.call(name, self.cursor.symbols.text(name))
            }
            _ if self.cursor.eat(b'(') => {
                let is_block = self.cursor.peek().is(b'{') && self.frame.is_some();
                let inner =
                    if is_block { self.statement_expression(token) } else { self.expression() }?;
                self.cursor.expect(b')').map(|()| inner)
            }
            _ => self.cursor.expected("a value"),
        }
    }

    /// Whether `(name)(` is next, which calls a function even if a macro has the same name.
    pub(super) fn is_at_parenthesized_function(&self) -> bool {
        let [opening, name, closing, next] = [0, 1, 2, 3].map(|one| self.cursor.ahead(one));
        (opening.is(b'(') && name.is_identifier() && closing.is(b')') && next.is(b'('))
            && match self.names.get(name.symbol) {
                Some(meaning) => matches!(meaning, Meaning::Functions(_)),
                None => library::overloads(self.cursor.symbols.text(name), &[]).is_some(),
            }
    }

    fn statement_expression(&mut self, at: Token) -> Result<ExprId> {
        let mut statements = self.block()?;
        let is_value = |last: &mut Stmt| matches!(last.kind, StmtKind::Expr(_));
        // A last statement that is inside a further block is no value.
        let ends_plainly = self.cursor.tokens[self.cursor.position - 2].is(b';');
        let value = match statements.pop_if(|last| ends_plainly && is_value(last)) {
            Some(Stmt { kind: StmtKind::Expr(value), .. }) => Some(value),
            _ => None,
        };
        let ty = value.map_or(Type::Void, |value| self.typer.ty(value).clone());
        self.typer.add(at, ExprKind::Block(statements.into(), value), ty)
    }

    fn number(&mut self) -> Result<ExprId> {
        let (word, token) = (self.cursor.word(), self.cursor.advance());
        let float = literal::split_float(word).filter(|_| token.kind == Kind::Number);
        if token.kind == Kind::Number && word.contains(OPEN) {
            return self.typer.unknown(token, None, open());
        }
        let Some((digits, suffix)) = float else {
            return Ok(self.typer.int(token, literal::integer(token, word, 32)?));
        };
        let scalar = match suffix {
            "" | "l" | "L" if self.bodies.is_none_or(|bodies| bodies.has_double_literals) => {
                Some(Scalar::Double)
            }
            "" | "l" | "L" | "f" | "F" => Some(Scalar::Float),
            "h" | "H" => Some(Scalar::Half),
            _ => None,
        };
        let Some((scalar, value)) =
            scalar.zip(literal::float(digits, scalar == Some(Scalar::Float)))
        else {
            return Fault::at(token, format!("`{word}` is not a number"));
        };
        let (kind, ty) = (ExprKind::Float(digits.into()), Type::Scalar(scalar));
        match scalar {
            Scalar::Half => self.typer.add(token, kind, ty),
            _ => Ok(self.typer.literal(token, kind, ty, Constant::Float(value))),
        }
    }

    fn string(&mut self) -> Result<ExprId> {
        let (first, mut bytes) = (self.cursor.peek(), Vec::new());
        while self.cursor.peek().kind == Kind::String {
            let inside =
                self.cursor.word().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            let Some(more) = inside.and_then(literal::unescape) else {
                return Fault::at(
                    self.cursor.peek(),
                    "this string is wide, or has an escape that is no byte",
                );
            };
            bytes.extend(more);
            self.cursor.advance();
        }
        self.string_of(first, &bytes)
    }

    fn string_of(&mut self, at: Token, bytes: &[u8]) -> Result<ExprId> {
        let array =
            Type::Array(Type::Scalar(Scalar::Char).into(), Length::Known(bytes.len() as u64 + 1));
        self.typer.add(
            at,
            ExprKind::String(bytes.into()),
            Qualified { space: Some(Space::Constant), ..array.into() },
        )
    }

    /// Reads an operand that starts with an identifier.
    fn named(&mut self) -> Result<ExprId> {
        if self.is_at_type(0) {
            return self.cursor.expected("a value");
        }
        let (word, token) = (self.cursor.word(), self.cursor.advance());
        match self.names.get(token.symbol) {
            Some(&Meaning::Variable(variable)) => self.variable_named(token, variable),
            Some(&Meaning::Constant(Some(int), _)) => Ok(self.typer.int(token, int)),
            Some(Meaning::Constant(None, formula)) => {
                self.typer.unknown(token, formula.clone(), open())
            }
            _ => match self.inquiry(token, word)? {
                Some(answer) => Ok(answer),
                None if self.cursor.peek().is(b'(') => self.call(token, word),
                None => self.undeclared(token, word),
            },
        }
    }

    fn variable_named(&mut self, token: Token, variable: VariableId) -> Result<ExprId> {
        if self.bodies.is_none() {
            if let Some(formula) = self.formulas.get(&variable) {
                let ty = self.typer.plain(&self.typer.tree[variable].ty.ty);
                return self.typer.unknown(token, Some(formula.clone()), ty);
            }
            self.count_elements(variable);
        }
        self.typer.add(token, ExprKind::Variable(variable), self.typer.tree[variable].ty.clone())
    }

    /// Gives an array the length of its initializer, which was skipped.
    fn count_elements(&mut self, variable: VariableId) {
        let Some(start) = self.initializers.remove(&variable) else { return };
        let cursor = &mut self.cursor;
        let before = (cursor.tokens, cursor.position, cursor.depth);
        (cursor.tokens, cursor.position) = (self.tokens, start);
        // If it cannot be read, the length stays missing.
        let _ = self.initialize(variable);
        (self.cursor.tokens, self.cursor.position, self.cursor.depth) = before;
    }

    fn call(&mut self, token: Token, name: &str) -> Result<ExprId> {
        if self.bodies.is_none() {
            self.cursor.skip_tree()?;
            return self.typer.unknown(token, None, open());
        }
        let arguments = self.arguments()?;
        let own = match self.names.get(token.symbol) {
            Some(Meaning::Functions(own)) => own.clone(),
            _ => Vec::new(),
        };
        match (name, &arguments[..]) {
            ("__builtin_expect", &[value, _]) => {
                return self.typer.convert(value, &Type::Scalar(Scalar::Long));
            }
            _ if name.contains(OPEN) => return self.typer.unknown(token, None, open()),
            _ => {}
        }
        self.typer
            .call(token, &own, &arguments)?
            .ok_or_else(|| Fault { token, message: self.no_such(Sought::Function, name) })
    }

    /// A name that is neither one of the source's variables nor one of its enum constants.
    fn undeclared(&mut self, token: Token, name: &str) -> Result<ExprId> {
        if let "true" | "false" = name {
            return Ok(self.typer.literal(
                token,
                ExprKind::Integer,
                Type::BOOL,
                Constant::Integer((name == "true").into()),
            ));
        }
        if let Some((name, ty)) = self.bodies.and_then(|_| library::constant(name)) {
            return self.typer.add(token, ExprKind::Named(name), Type::Scalar(ty));
        }
        if self.bodies.is_none() || name.contains(OPEN) {
            return self.typer.unknown(token, Formula::open(name), open());
        }
        if let ("__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__", Some(frame)) =
            (name, &self.frame)
        {
            return self.string_of(token, frame.name.clone().as_bytes());
        }
        if self.names.get(token.symbol).is_some() {
            return Fault::at(token, format!("`{name}` is a function, which can only be called"));
        }
        self.missing(Sought::Variable, token)?;
        self.typer.unknown(token, None, open())
    }
}
