//! Statements.

use super::function::{Enclosing, contraction};
use super::{Attributes, Parser};
use crate::error::{Fault, Result};
use crate::token::Token;
use crate::tree::{ExprId, Loop, Stmt, StmtKind};
use crate::{Type, limits, literal};

impl Parser<'_> {
    /// `block = "{" statement* "}"`
    pub(super) fn block(&mut self) -> Result<Vec<Stmt>> {
        self.scoped(Self::unscoped_block)
    }

    /// Reads a block in the current scope, as a function's body shares that of its parameters.
    pub(super) fn unscoped_block(&mut self) -> Result<Vec<Stmt>> {
        let span = self.cursor.peek().into();
        self.cursor.expect(b'{')?;
        let contracts = self.pragmas_here().find_map(contraction);
        let mut statements = Vec::new();
        while !self.cursor.eat(b'}') {
            self.statement(&mut statements)?;
        }
        Ok(match contracts {
            Some(contracts) => {
                vec![Stmt { kind: StmtKind::Contracting(contracts, statements), span }]
            }
            None => statements,
        })
    }

    /// Reads the statement that an `if`, a loop or a `switch` governs.
    fn governed(&mut self) -> Result<Vec<Stmt>> {
        let mut statements = Vec::new();
        self.scoped(|parser| parser.statement(&mut statements))?;
        Ok(statements)
    }

    /// As [`Parser::governed`], inside what `change` makes of the enclosing statements.
    fn enclosed(&mut self, change: impl FnOnce(&mut Enclosing)) -> Result<Vec<Stmt>> {
        let outer = self.frame().enclosing.clone();
        change(&mut self.frame().enclosing);
        let statements = self.governed();
        self.frame().enclosing = outer;
        statements
    }

    /// Reads one statement with its labels, or one declaration, into `statements`.
    fn statement(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        self.cursor.descend()?;
        let start = self.cursor.position;
        while let (token, Some(kind)) = (self.cursor.peek(), self.label()?) {
            statements.push(Stmt { kind, span: token.into() });
        }
        let token = self.cursor.peek();
        if token.is(b'{') {
            statements.append(&mut self.block()?);
        } else if token.is(b'}') && self.cursor.position > start {
            // Compilers forgive a label at the end of a block.
        } else if let Some(kind) = self.keyword_statement()? {
            statements.push(Stmt { kind, span: token.into() });
        } else {
            self.simple_statement(statements)?;
        }
        self.cursor.ascend();
        Ok(())
    }

    /// `simple = declaration | expression? ";"`
    fn simple_statement(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        let (start, span) = (self.cursor.position, self.cursor.peek().into());
        self.skip_attributes()?;
        if self.skip_non_declaration()? {
            return Ok(());
        }
        if self.is_at_declaration() {
            self.cursor.position = start;
            return self.declaration(statements);
        }
        let value = self.full_expression()?;
        statements.push(Stmt { kind: StmtKind::Expr(value), span });
        self.semicolon()
    }

    /// Expects a `;`. A missing one is shown at the end of its own line, and not on the next.
    pub(super) fn semicolon(&mut self) -> Result<()> {
        match self.cursor.eat(b';') {
            true => Ok(()),
            false => {
                Fault::at(self.cursor.tokens[self.cursor.position - 1], "expected `;` after this")
            }
        }
    }

    /// `label = (name | "case" constant | "default") ":"`
    fn label(&mut self) -> Result<Option<StmtKind>> {
        let (token, word) = (self.cursor.peek(), self.cursor.word());
        if !(word == "case" || token.is_identifier() && self.cursor.ahead(1).is(b':')) {
            return Ok(None);
        }
        self.cursor.advance();
        let kind = match (word, self.frame().enclosing.switch.clone()) {
            ("case" | "default", None) => return Fault::at(token, "this is not inside a `switch`"),
            ("default", _) => StmtKind::Case(None),
            ("case", Some(ty)) => {
                let value = self.case_constant()?;
                StmtKind::Case(Some(self.typer.convert(value, &ty)?))
            }
            _ if self.frame().labels.insert(token.symbol) => StmtKind::Label(self.name(token)),
            _ => return Fault::at(token, "this function has this label twice"),
        };
        if let StmtKind::Case(value) = kind
            && let key @ (None | Some(Some(_))) = value.map(|id| self.typer.tree[id].integer())
            && !self.frame().cases.insert(key.flatten())
        {
            return Fault::at(token, "this `switch` has this case twice");
        }
        self.cursor.expect(b':')?;
        Ok(Some(kind))
    }

    /// Reads a statement that starts with a keyword, if one is next.
    fn keyword_statement(&mut self) -> Result<Option<StmtKind>> {
        let start = self.cursor.position;
        self.skip_attributes()?;
        let (word, token) = (self.cursor.word(), self.cursor.advance());
        Ok(Some(match word {
            "if" => self.if_statement()?,
            "switch" => self.switch_statement()?,
            "for" | "while" | "do" => {
                let after = std::mem::replace(&mut self.cursor.position, start);
                let unroll = self.unrolling()?;
                self.cursor.position = after;
                let one = self.scoped(|parser| parser.loop_statement(word))?;
                StmtKind::Loop(Loop { unroll, ..one }.into())
            }
            "break" | "continue" | "goto" | "return" => self.jump(token, word)?,
            "asm" | "__asm" | "__asm__" => {
                self.cursor.skip_to(b";")?;
                self.cursor.advance();
                StmtKind::Assembly
            }
            _ => {
                self.cursor.position = start;
                return Ok(None);
            }
        }))
    }

    /// Reads what a pragma or an attribute says about unrolling the loop that follows.
    fn unrolling(&mut self) -> Result<Option<u32>> {
        let count = |text: &str| {
            literal::number(text.trim_matches(['(', ')', ' ']), 32).map(|int| int.value as u32)
        };
        let pragma = self.pragmas_here().find_map(|text| text.strip_prefix("unroll "));
        let pragma = pragma.map(|text| count(text).map_or(0, |count| count.max(1)));
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        Ok(attributes.unroll.or(pragma))
    }

    /// `if = "if" "(" expression ")" statement ("else" statement)?`
    fn if_statement(&mut self) -> Result<StmtKind> {
        let (outer, mut links) = (self.frame().enclosing.links, Vec::new());
        let mut span = self.cursor.peek().into();
        // A chain of `else if` is read in a loop, so that it does not count as nesting.
        let mut otherwise = loop {
            links.push((span, self.condition()?, self.governed()?));
            if !self.cursor.eat_word("else") {
                break Vec::new();
            }
            let token = self.cursor.peek();
            if !self.cursor.eat_word("if") {
                break self.governed()?;
            } else if outer + links.len() > limits::BRANCHES {
                return Fault::at(
                    token,
                    limits::exceeded("`else if`s in a chain", limits::BRANCHES),
                );
            }
            (span, self.frame().enclosing.links) = (token.into(), outer + links.len());
        };
        self.frame().enclosing.links = outer;
        for (span, test, then) in links.into_iter().rev() {
            otherwise = vec![Stmt { kind: StmtKind::If(test, then, otherwise), span }];
        }
        Ok(otherwise.remove(0).kind)
    }

    /// `switch = "switch" "(" expression ")" statement`
    fn switch_statement(&mut self) -> Result<StmtKind> {
        let value = self.in_parentheses()?;
        let value = self.typer.whole_number(value, "what a `switch` compares")?;
        let ty = self.typer.ty(value).clone();
        let outer = std::mem::take(&mut self.frame().cases);
        let body = self.enclosed(|around| around.switch = Some(ty))?;
        self.frame().cases = outer;
        Ok(StmtKind::Switch(value, body))
    }

    /// ```text
    /// loop = "for" "(" simple expression? ";" expression? ")" statement
    ///      | "while" "(" expression ")" statement
    ///      | "do" statement "while" "(" expression ")" ";"
    /// ```
    fn loop_statement(&mut self, keyword: &str) -> Result<Loop> {
        let mut one = Loop { tests_last: keyword == "do", ..Loop::default() };
        if keyword == "for" {
            self.cursor.expect(b'(')?;
            self.simple_statement(&mut one.start)?;
            one.test = self.clause(b';')?.map(|test| self.typer.test(test)).transpose()?;
            one.step = self.clause(b')')?;
        } else if keyword == "while" {
            one.test = Some(self.condition()?);
        }
        one.body = self.enclosed(|around| around.has_loop = true)?;
        if one.tests_last {
            if !self.cursor.eat_word("while") {
                return self.cursor.expected("`while`");
            }
            one.test = Some(self.condition()?);
            self.semicolon()?;
        }
        Ok(one)
    }

    /// `clause = expression? end`
    fn clause(&mut self, end: u8) -> Result<Option<ExprId>> {
        let value = (!self.cursor.peek().is(end)).then(|| self.full_expression()).transpose()?;
        self.cursor.expect(end).map(|()| value)
    }

    fn in_parentheses(&mut self) -> Result<ExprId> {
        self.cursor.expect(b'(')?;
        let value = self.full_expression()?;
        self.cursor.expect(b')').map(|()| value)
    }

    fn condition(&mut self) -> Result<ExprId> {
        let value = self.in_parentheses()?;
        self.typer.test(value)
    }

    /// `jump = ("break" | "continue" | "goto" name | "return" expression?) ";"`
    fn jump(&mut self, keyword: Token, word: &str) -> Result<StmtKind> {
        let (Enclosing { has_loop, switch, .. }, result) =
            (self.frame().enclosing.clone(), self.frame().result.clone());
        let kind = match word {
            "break" if has_loop || switch.is_some() => StmtKind::Break,
            "continue" if has_loop => StmtKind::Continue,
            "break" | "continue" => return Fault::at(keyword, "this is not inside a loop"),
            "goto" if self.cursor.peek().is_identifier() => {
                let label = self.cursor.advance();
                self.frame().gotos.push(label);
                StmtKind::Goto(self.name(label))
            }
            "goto" => return self.cursor.expected("a label"),
            _ if self.cursor.peek().is(b';') => StmtKind::Return(None),
            _ => {
                let value = self.full_expression()?;
                let ty = self.typer.ty(value);
                if result == Type::Void && *ty != Type::Void && !ty.is_open() {
                    return Fault::at(keyword, "this function returns nothing");
                }
                StmtKind::Return(Some(self.typer.convert(value, &result)?))
            }
        };
        self.semicolon().map(|()| kind)
    }
}
