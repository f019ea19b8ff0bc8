//! Collects the names that stand for integers, with a formula for each value that is still open.

use std::ops::Range;

use super::Parser;
use crate::cursor::Cursor;
use crate::grammar::Grammar;
use crate::preprocess::Snapshot;
use crate::token::Token;
use crate::tree::Constant;
use crate::{Definer, Float, Formula, Integer, Named, Tag, Unit};

impl<'a> Parser<'a> {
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
        let value = self
            .conditional()
            .and_then(|id| self.typer.value(id))
            .ok()
            .filter(|_| self.cursor.is_at_end());
        let named = Named {
            name: self.cursor.symbols.spelling(*name).clone(),
            by: Definer::Macro,
            value: value.and_then(|value| Formula::of(&self.typer.tree, value)),
            site: site.map(|offset| (self.source.place(offset), offset as usize)),
            scope: scope.clone(),
            settled: *settled,
        };
        if let (Some(Formula::Known(value, ty)), true) = (&named.value, named.lasts()) {
            unit.integers.push(Integer { name: named.name.clone(), ty: *ty, value: *value });
        }
        if let Some(expr) = value.map(|value| &self.typer.tree[value]).filter(|_| named.lasts())
            && let (Some(Constant::Float(value)), Some(number)) =
                (expr.constant, expr.ty.ty.number())
        {
            unit.floats.push(Float { name: named.name.clone(), ty: number.scalar, value });
        }
        unit.named.push(named);
    }

    /// Adds to the finished `unit` the constants of the enum whose keyword is at `position` in `body`.
    ///
    /// Bodies are not checked here, so an enum that cannot be read is left to the driver.
    pub(super) fn add_local_enum(&mut self, position: usize, body: Range<u32>, unit: &mut Unit) {
        self.cursor = Cursor::new(&self.tokens[position..], self.cursor.symbols);
        let _ = self.scoped(|parser| parser.tagged(Tag::Enum));
        for named in std::mem::take(&mut self.unit.named) {
            unit.named.push(Named { scope: body.clone(), ..named });
        }
    }
}
