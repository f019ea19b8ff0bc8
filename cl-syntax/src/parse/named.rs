//! Collects the names that stand for integers, with a formula for each value that is still open.

use std::ops::Range;
use std::rc::Rc;

use super::Parser;
use crate::constant::Value;
use crate::cursor::Cursor;
use crate::formula::{self, Symbolic};
use crate::preprocess::Snapshot;
use crate::token::Token;
use crate::{Definer, Formula, Integer, Named, OPEN, Tag, Type, Unit};

impl<'a> Parser<'a> {
    /// The formula of the expression that was just read from `start` on, and has given `value`.
    pub(super) fn formula(&mut self, start: usize, value: Value) -> Option<Formula> {
        if let Some(int) = value {
            return Formula::known(int);
        }
        let (end, depth) = (self.cursor.position, self.cursor.depth);
        self.cursor.position = start;
        let formula = formula::read(self).filter(|_| self.cursor.position == end);
        (self.cursor.position, self.cursor.depth) = (end, depth);
        formula
    }

    /// Adds the enum constant or the variable that `token` names.
    pub(super) fn add_named(&mut self, token: Token, by: Definer, value: Option<Formula>) {
        let site = Some((self.place(token), self.expansions.site(token) as usize));
        let name = self.name(token);
        self.unit.named.push(Named { name, by, value, site, scope: 0..u32::MAX, settled: 0 });
    }

    /// Adds a macro to the finished `unit`.
    pub(super) fn add_macro(&mut self, snapshot: &'a Snapshot, unit: &mut Unit) {
        let Snapshot { name, tokens, site, scope, settled } = snapshot;
        // A macro with parameters expands to its own name here.
        if tokens.iter().all(|token| token.symbol == *name) {
            return;
        }
        self.cursor = Cursor::new(tokens, self.cursor.symbols);
        let int =
            crate::constant::evaluate(self).ok().flatten().filter(|_| self.cursor.is_at_end());
        (self.cursor.position, self.cursor.depth) = (tokens.len(), 0);
        let named = Named {
            name: self.cursor.symbols.spelling(*name).clone(),
            by: Definer::Macro,
            value: self.formula(0, int),
            site: site.map(|offset| (self.source.place(offset), offset as usize)),
            scope: scope.clone(),
            settled: *settled,
        };
        if let (Some(Formula::Known(value, ty)), true) = (&named.value, named.lasts()) {
            unit.integers.push(Integer { name: named.name.clone(), ty: *ty, value: *value });
        }
        unit.named.push(named);
    }

    /// Adds to the finished `unit` the constants of the enum whose keyword is at `position` in `body`.
    ///
    /// Bodies are not checked here, so an enum that cannot be read is left to the driver.
    pub(super) fn add_local_enum(&mut self, position: usize, body: Range<u32>, unit: &mut Unit) {
        self.cursor = Cursor::new(&self.tokens[position..], self.cursor.symbols);
        let _ = self.tagged(Tag::Enum);
        for named in std::mem::take(&mut self.unit.named) {
            // In the next body, the name may stand for something else.
            self.constants.remove(&named.name);
            self.formulas.remove(&named.name);
            unit.named.push(Named { scope: body.clone(), ..named });
        }
    }

    /// Lets later formulas rest on the constant `name`, if it has a formula and no value.
    pub(super) fn remember(&mut self, name: Rc<str>, value: Option<&Formula>) {
        if let Some(formula) = value.filter(|formula| !matches!(formula, Formula::Known(..))) {
            self.formulas.insert(name, formula.clone());
        }
    }
}

impl<'a> Symbolic<'a> for Parser<'a> {
    fn symbol(&mut self) -> Option<Formula> {
        let word = self.cursor.word();
        self.cursor.advance();
        let inside = self.cursor.symbols.text(self.cursor.ahead(1));
        match word {
            "sizeof" if inside.contains(OPEN) => {
                self.cursor.expect(b'(').ok()?;
                self.cursor.advance();
                self.cursor.eat(b')').then(|| Formula::SizeOf(Type::Unknown(inside.into())))
            }
            "sizeof" => Some(Formula::SizeOf(self.operand().ok()?.ty)),
            _ => Formula::open(word).or_else(|| self.formulas.get(word).cloned()),
        }
    }

    fn cast_type(&mut self) -> Option<Type> {
        // An open macro in parentheses is taken for a number.
        if self.cursor.symbols.text(self.cursor.ahead(1)).contains(OPEN) {
            return None;
        }
        Some(self.parenthesized_type().ok()??.ty)
    }
}
