//! Reads, writes and updates of places.

use cl_syntax::tree::{ExprId, Update, VariableId};

use super::Printer;
use super::expression::Value;
use super::pointer::Pointer;
use crate::Result;
use crate::refusals::is_handle;

impl Printer<'_> {
    pub(super) fn load(&mut self, id: ExprId, place: ExprId) -> Result<Value> {
        let (tree, root) = (self.tree, self.tree.root(place));
        if is_handle(self.ty(id)) {
            return self.handle(place);
        } else if let Some(value) = self.unchanging(place)? {
            return Ok(value);
        }
        let place = self.place(place)?;
        let read = place.read();
        if !place.checks.is_empty() || self.is_watched(&place) {
            let temporary = self.zeroed_for(id)?;
            let read = self.reading(id, &place, &temporary)?;
            self.guarded(place.checks, false, &read);
            self.after_copy(self.ty(id));
            return Ok(Value::of(temporary, self.ty(id)));
        }
        let may_change = |root: VariableId| {
            tree[root].ty.space.is_some()
                || tree[root].ty.is_volatile
                || self.survey.addressed.contains(&root)
        };
        // A region changes no pointer, and needs their bounds before it starts.
        let is_fixed = self.is_quick() && self.ty(id).holds_pointers();
        match !is_fixed
            && !self.frame.is_constant
            && root.is_none_or(|root| {
                !tree[root].is_static && (self.frame.writes_midway || may_change(root))
            }) {
            true => self.keep(id, Value::Code(read)),
            false => Ok(Value::of(read, self.ty(id))),
        }
    }

    pub(super) fn assignment(&mut self, id: ExprId, place: ExprId, value: ExprId) -> Result<Value> {
        let is_used = self.frame.unused != Some(id);
        // The place comes last, so that nothing runs between its guards and the write.
        let mut value = if is_used { self.value(value) } else { self.value_as_region(value) }?;
        if is_used {
            value = self.keep(id, value)?;
        }
        self.frame.written = Some(place);
        let place = self.place(place)?;
        let write = self.writing(&place, value.clone().code())?;
        self.guarded(place.checks, true, &write);
        self.after_copy(self.ty(id));
        Ok(value)
    }

    pub(super) fn update(&mut self, id: ExprId, update: &Update) -> Result<Value> {
        let (ty, is_used) = (&self.tree[id].ty.ty, self.frame.unused != Some(id));
        let operand = self.code(update.operand)?;
        let operand = self.step(update.operator, update.operand, operand);
        self.frame.written = Some(update.place);
        let mut place = self.place(update.place)?;
        let read = self.read_for_update(id, &mut place)?;
        let new = match update.computed.number() {
            Some(computed) => {
                let old = self.convert(read.clone(), self.number_of(id)?, &update.computed);
                let (operator, known) = (update.operator, self.tree[update.operand].integer());
                let new = self.unwrapped(id, operator, [&old, &operand]).unwrap_or_else(|| {
                    let [a, b] =
                        self.tested_operands(id, operator, [old, operand], computed, known);
                    self.binary(operator, [&a, &b], computed, known)
                });
                self.convert(new, computed, ty)
            }
            None => {
                let old = Pointer::held_by(&read, ty.pointee().and_then(|pointee| pointee.space));
                self.moved(old, id, update.operator, update.operand, &operand)?.code()
            }
        };
        if !is_used {
            let write = self.writing(&place, new)?;
            self.guarded(place.checks, true, &write);
            self.after_copy(ty);
            return Ok(Value::Nothing);
        }
        let result = self.zeroed_for(id)?;
        let access = match update.is_postfix {
            true => format!("{{ {result} = {read}; {} }}", self.writing(&place, new)?),
            false => format!("{{ {result} = {new}; {} }}", self.writing(&place, result.clone())?),
        };
        self.guarded(place.checks, true, &access);
        self.after_copy(ty);
        Ok(Value::of(result, ty))
    }
}
