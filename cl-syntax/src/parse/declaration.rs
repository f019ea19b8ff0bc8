//! Declarations of types and variables, at the top level and in bodies.

use super::declarator::Declarator;
use super::specifiers::{Context, Specifiers};
use super::{Meaning, Parser};
use crate::error::{Fault, Result};
use crate::token::Token;
use crate::tree::{Initializer, Stmt, StmtKind, VariableId};
use crate::{Definer, Foreign, Formula, Length, Qualified, Space, Type};

impl Parser<'_> {
    pub(super) fn top_level(&mut self) -> Result<()> {
        if self.skip_non_declaration()? { Ok(()) } else { self.declaration(&mut Vec::new()) }
    }

    /// Reads an empty declaration, a static assertion or an `asm`, if one is next.
    pub(super) fn skip_non_declaration(&mut self) -> Result<bool> {
        if self.cursor.ahead(1).is(b'(') {
            match self.cursor.word() {
                "_Static_assert" | "static_assert" if self.bodies.is_some() => {
                    self.static_assertion()?
                }
                "_Static_assert" | "static_assert" | "asm" | "__asm" | "__asm__" => {
                    self.cursor.skip_to(b";")?;
                }
                _ => {}
            }
        }
        Ok(self.cursor.eat(b';'))
    }

    fn static_assertion(&mut self) -> Result<()> {
        let (keyword, _) = (self.cursor.advance(), self.cursor.advance());
        let value = self.constant(b",)")?.and_then(|id| self.typer.tree[id].integer());
        self.cursor.eat(b',');
        let message = self.cursor.symbols.spell(self.cursor.skip_to(b")")?);
        self.cursor.advance();
        match value {
            Some(0) => Fault::at(keyword, format!("this assertion fails {message}").trim_end()),
            _ => Ok(()),
        }
    }

    /// `declaration = specifiers (declarator ("=" initializer)?),* ";" | specifiers declarator body`
    ///
    /// Each variable that lasts only for a call adds a statement to `statements`.
    pub(super) fn declaration(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        let specifiers = self.specifiers(Context::File)?;
        if self.cursor.eat(b';') {
            // `struct Handle;` says that the struct is opaque on purpose.
            if let Type::Foreign(Foreign { tag: Some(_), name }) = &specifiers.ty.ty
                && let Some(tag) = self.cursor.symbols.find(name)
            {
                self.typer.tags.declare(tag, specifiers.ty.ty.clone());
            }
            return Ok(());
        }
        loop {
            let declarator = self.declarator(&specifiers)?;
            let Some(token) = declarator.name else {
                return self.cursor.expected("a name");
            };
            if specifiers.is_typedef {
                self.typedef(token, declarator.ty, declarator.attributes.aligned)?;
            } else if let Type::Function(signature) = declarator.ty.ty {
                let function =
                    self.function(token, signature.clone(), &specifiers, &declarator.attributes)?;
                if self.cursor.peek().is(b'{') && self.frame.is_none() {
                    return self.definition(token, function, signature);
                }
            } else {
                let variable = self.variable(token, declarator, &specifiers)?;
                if !self.typer.tree[variable].is_static {
                    statements.push(Stmt { kind: StmtKind::Declare(variable), span: token.into() });
                }
            }
            if !self.cursor.eat(b',') {
                let is_in_body = self.frame.is_some();
                return if is_in_body { self.semicolon() } else { self.end_of(&specifiers, b';') };
            }
        }
    }

    fn typedef(&mut self, token: Token, mut ty: Qualified, aligned: Option<Length>) -> Result<()> {
        let name = self.name(token);
        ty.ty = self.typer.complete(&ty.ty);
        ty.lend_name(&name, aligned.is_some());
        // A repeated typedef keeps the alignment of the first.
        let earlier = match self.typedef_named(token.symbol).map(|earlier| &earlier.ty) {
            Some(Type::Aligned(_, alignment)) if self.frame.is_none() => Some(alignment.clone()),
            _ => None,
        };
        if let Some(alignment) = aligned.or(earlier) {
            ty.ty = self.within_limits(Type::Aligned(ty.ty.into(), alignment))?;
        }
        self.define(Foreign { tag: None, name }, ty.ty.clone(), token);
        self.names.declare(token.symbol, Meaning::Type(ty));
        Ok(())
    }

    /// Declares the variable that `token` names, and reads its initializer if it has one.
    fn variable(
        &mut self,
        token: Token,
        declarator: Declarator,
        specifiers: &Specifiers,
    ) -> Result<VariableId> {
        let ty = declarator.ty.with(self.typer.complete(&declarator.ty.ty));
        let (is_top, has_initializer) = (self.frame.is_none(), self.cursor.eat(b'='));
        if !is_top {
            self.check_local(token, &ty.ty, specifiers)?;
        }
        let id = match self.names.get(token.symbol) {
            // `extern constant int n;` and its definition are one variable.
            Some(&Meaning::Variable(earlier)) if is_top && !has_initializer => return Ok(earlier),
            Some(&Meaning::Variable(earlier))
                if is_top && self.typer.tree[earlier].ty.ty.is_same(&ty.ty) =>
            {
                earlier
            }
            _ => self.typer.variable(token, self.name(token), ty.clone()),
        };
        let variable = self.typer.variable_mut(id);
        variable.is_static = is_top || specifiers.is_static || ty.space == Some(Space::Constant);
        if let Some(Length::Known(bytes)) = declarator.attributes.aligned {
            variable.aligned = bytes;
        }
        self.names.declare(token.symbol, Meaning::Variable(id));
        self.unit.variables.push(self.name(token));
        let (start, depth) = (self.cursor.position, self.cursor.depth);
        match self.bodies {
            _ if !has_initializer => {}
            None => self.constant_variable(token, id)?,
            Some(_) if !is_top => self.initialize(id)?,
            Some(_) => {
                if let Err(fault) = self.initialize(id) {
                    self.typer.variable_mut(id).flaw = Some(fault.into());
                    (self.cursor.position, self.cursor.depth) = (start, depth);
                    self.cursor.skip_to(b";,")?;
                }
            }
        }
        Ok(id)
    }

    /// Refuses a variable of a function if its name is taken, or if its type has no values.
    fn check_local(&self, token: Token, ty: &Type, specifiers: &Specifiers) -> Result<()> {
        let name = self.cursor.symbols.text(token);
        let why = match ty.innermost() {
            _ if self.names.is_innermost(token.symbol) && !specifiers.is_static => {
                "is already declared in this block".into()
            }
            Type::Void => "cannot have the type `void`".into(),
            absent @ Type::Foreign(_) if !self.awaits_types() => {
                format!("has the type `{absent}`, which is not defined")
            }
            _ => return Ok(()),
        };
        Fault::at(token, format!("`{name}` {why}"))
    }

    pub(super) fn initialize(&mut self, id: VariableId) -> Result<()> {
        let mut ty = self.typer.tree[id].ty.ty.clone();
        let initializer = self.initializer(&mut ty)?;
        let variable = self.typer.variable_mut(id);
        (variable.ty.ty, variable.initializer) = (ty, Some(initializer));
        Ok(())
    }

    /// Skips an initializer, unless it is that of an integer which other declarations can rest on.
    fn constant_variable(&mut self, token: Token, id: VariableId) -> Result<()> {
        let ty = self.typer.tree[id].ty.clone();
        if let Type::Array(_, Length::Missing) = ty.ty {
            self.initializers.insert(id, self.cursor.position);
        }
        let value =
            self.constant(b";,")?.and_then(|value| self.typer.cast(token, value, &ty.ty).ok());
        self.typer.variable_mut(id).initializer = value.map(Initializer::Value);
        if (ty.is_const || ty.space == Some(Space::Constant)) && may_be_integer(&ty.ty) {
            let formula = value.and_then(|value| Formula::of(&self.typer.tree, value));
            if let Some(open) = formula.as_ref().filter(|one| !matches!(one, Formula::Known(..))) {
                self.formulas.insert(id, open.clone());
            }
            self.add_named(token, Definer::Variable, formula);
        }
        Ok(())
    }
}

fn may_be_integer(ty: &Type) -> bool {
    match ty.unaligned() {
        Type::Scalar(scalar) => scalar.signed_integer().is_some(),
        Type::Enum(_) | Type::Unportable(..) | Type::Foreign(_) | Type::Unknown(_) => true,
        _ => false,
    }
}
