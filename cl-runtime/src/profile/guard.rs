//! The guards that a launch has run with.

use std::fmt;
use std::sync::Arc;

use cl_check::GuardReason;

/// One guard of a checked kernel that was not proved away, from [`TimedCommand::kept_guards`](crate::TimedCommand::kept_guards).
///
/// It prints as `blur.cl:12: the index comes from data`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Guard {
    pub(crate) file: Arc<str>,
    pub(crate) line: usize,
    pub(crate) reason: GuardReason,
}

impl Guard {
    /// The file of the access or the barrier.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Its line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Why it is there.
    pub fn reason(&self) -> GuardReason {
        self.reason
    }
}

impl fmt::Display for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.reason)
    }
}

/// Each distinct one of `guards`, in the order of the source.
pub(super) fn distinct<'g>(guards: impl IntoIterator<Item = &'g Guard>) -> Vec<&'g Guard> {
    let mut all = Vec::from_iter(std::collections::HashSet::<_>::from_iter(guards));
    all.sort_by_key(|guard| (&guard.file, guard.line, guard.reason as u8));
    all
}
