//! The open conditionals, when a condition can be unknown.

use crate::preprocess::Macros;
use crate::token::Symbol;

#[derive(Default)]
pub(super) struct Branches {
    groups: Vec<Group>,
    /// The macros that the open sides have changed, less those that are wholly unknown already.
    changed: Vec<Symbol>,
}

/// One `#if` with its `#elif`s and `#else`.
#[derive(Default)]
struct Group {
    /// No later side can be taken.
    exhausted: bool,
    /// Some device may be on the current side.
    reachable: bool,
    /// This side or an earlier one has an unknown condition.
    doubtful: bool,
    /// Where the current side's part of [`Branches::changed`] starts.
    first_change: usize,
    /// The macro that the group defines unless it is defined already.
    guard: Option<Symbol>,
}

impl Branches {
    pub fn is_reachable(&self) -> bool {
        self.groups.last().is_none_or(|group| group.reachable)
    }

    pub fn open(&mut self, guard: Option<Symbol>) {
        let (exhausted, first_change) = (!self.is_reachable(), self.changed.len());
        self.groups.push(Group { exhausted, first_change, guard, ..Group::default() });
    }

    pub fn changed(&mut self, name: Symbol) {
        self.changed.push(name);
    }

    /// Ends the current side, and says whether another can still be taken.
    pub fn leave_side(&mut self, macros: &mut Macros) -> bool {
        let Some(group) = self.groups.last_mut() else { return false };
        if group.doubtful {
            for name in self.changed.split_off(group.first_change) {
                // Taken or not, a guard leaves its macro defined, though with an unknown body.
                let is_guard = group.guard == Some(name);
                macros.doubt(name, is_guard);
                self.changed.extend(is_guard.then_some(name));
            }
        }
        group.first_change = self.changed.len();
        !group.exhausted
    }

    pub fn enter_side(&mut self, holds: Option<bool>) {
        if let Some(group) = self.groups.last_mut() {
            group.reachable = holds != Some(false);
            group.exhausted |= holds == Some(true);
            group.doubtful |= holds.is_none();
        }
    }

    pub fn close(&mut self, macros: &mut Macros) {
        self.leave_side(macros);
        self.groups.pop();
    }
}
