//! A kernel as the prover sees it: integers, the conditions under which code runs, and what has to hold there.

use std::collections::HashMap;

use super::range::{Integer, Operator};
use super::{Guard, Input};

/// The index of a [`Node`].
pub(super) type Id = u32;
/// The index of a [`Scope`]. That of the whole kernel is 0.
pub(super) type ScopeId = u32;

/// One integer of one work-item, in the current turn of each loop. Computing it has no effect.
pub(super) struct Node {
    pub kind: Kind,
    pub ty: Integer,
    /// How many loops are around the innermost one in which it can change.
    pub level: u32,
    /// Whether it is 1 or 0, as a condition holds or not.
    pub is_condition: bool,
    /// Whether it rests on memory or on floats.
    pub is_data: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Constant(i128),
    /// A number that a launch gives.
    Input(Input),
    /// Any value of its type. An [`Axis`] or a [`Loop`] can know more of it.
    Unknown,
    Convert(Id),
    Apply(Operator, [Id; 2]),
    /// The bytes of so many elements of this size, or any value if that is farther than a pointer steps.
    Bytes(Id, u64),
    /// The second if the first holds, and else any value.
    Provided([Id; 2]),
    /// The value of the [`Join`] with this index.
    Join(usize),

    Less([Id; 2]),
    Equal([Id; 2]),
    Not(Id),
    And([Id; 2]),
    /// Whether the first is at least 0, and below the second.
    IsIndex([Id; 2]),
    /// Whether the bytes from an offset on, of some width, lie inside memory of some size.
    Within([Id; 3]),
    IsMultiple(Id, u64),
    /// Whether the operator's result fits its type without wrapping.
    Fits(Operator, [Id; 2]),
    /// Whether a condition is the same for a whole work-group.
    IsUniform(Id),
    /// Whether the [`Loop`] with this index has few enough turns to run without looking for faults.
    Ends(usize),
}

/// A place in the kernel, as the steps by which each work-item there has come.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub outer: ScopeId,
    /// How many scopes it is inside, and how many loops.
    pub depth: u32,
    pub level: u32,
    pub step: Step,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// This condition has held.
    Holds(Id),
    /// Some turn of the [`Loop`] with this index has begun.
    Enters(usize),
}

/// A value that depends on the way by which a work-item has come.
pub(super) struct Join {
    /// The scope that all ways start from.
    pub start: ScopeId,
    /// Where each way ends, and the value there.
    pub ways: Vec<(ScopeId, Id)>,
    /// Whether a way comes out of a loop.
    pub leaves_loop: bool,
    /// The variable's value before the ways have parted.
    pub before: Option<Id>,
}

#[derive(Default)]
pub(super) struct Loop {
    /// How many turns have come before the current one.
    pub turn: Id,
    /// The scope of its body's start, and the one in which a further turn begins.
    pub start: ScopeId,
    pub again: ScopeId,
    /// A condition without which there is no further turn.
    pub test: Option<Id>,
    pub carried: Vec<Carried>,
    /// Whether it holds a barrier.
    pub is_collective: bool,
}

/// An integer that a loop changes.
#[derive(Clone, Copy)]
pub(super) struct Carried {
    /// Its value at the start of the current turn, of the first turn, and of the next.
    pub current: Id,
    pub first: Id,
    pub next: Id,
    /// What each turn adds to it, if that is always the same.
    pub stride: Option<Id>,
}

/// The answers to a kernel's queries about one dimension of its grid.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// These three are inputs.
    pub size: Id,
    pub offset: Id,
    pub given_group: Id,
    pub global_id: Id,
    pub local_id: Id,
    pub local_size: Id,
    pub group_id: Id,
    pub groups: Id,
    /// Whether the kernel asks for one of the last four.
    pub sees_groups: bool,
}

/// A guard can go if `condition` holds throughout `scope`, in each of that guard's obligations.
pub(super) struct Obligation {
    /// The index in [`Model::guards`].
    pub guard: usize,
    pub scope: ScopeId,
    /// It is `None` if a proof is not worth its time.
    pub condition: Option<Id>,
    /// For a loop, the index of the first obligation inside it. Those end right before this one.
    pub inside: Option<usize>,
}

#[derive(Default)]
pub(super) struct Model {
    pub nodes: Vec<Node>,
    pub scopes: Vec<Scope>,
    pub joins: Vec<Join>,
    pub loops: Vec<Loop>,
    pub axes: [Option<Axis>; 3],
    /// In the order of the source.
    pub obligations: Vec<Obligation>,
    pub guards: Vec<Guard>,
    /// The inputs that some obligation rests on.
    pub inputs: Vec<(Id, Input)>,
}

impl std::ops::Index<Id> for Model {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }
}

impl Kind {
    pub fn operands(&self) -> &[Id] {
        use Kind::*;
        match self {
            Constant(_) | Input(_) | Unknown | Join(_) | Ends(_) => &[],
            Convert(one) | Bytes(one, _) | Not(one) | IsMultiple(one, _) | IsUniform(one) => {
                std::slice::from_ref(one)
            }
            Apply(_, two)
            | Fits(_, two)
            | Provided(two)
            | Less(two)
            | IsIndex(two)
            | Equal(two)
            | And(two) => two,
            Within(three) => three,
        }
    }
}

impl Model {
    pub fn scope(&self, id: ScopeId) -> Scope {
        self.scopes[id as usize]
    }

    /// Leaves out what no obligation rests on, so that a launch neither gives nor computes it.
    pub fn prune(&mut self) {
        // Only the sums and products of indices are worth a proof that they do not wrap.
        let is_live = self.live(|guard| !matches!(guard, Guard::Wrapping(_)));
        let is_index = |&id: &Id| {
            is_live[id as usize] || matches!(self.nodes[id as usize].kind, Kind::Constant(_))
        };
        for one in &mut self.obligations {
            one.condition
                .take_if(|id| !self.nodes[*id as usize].kind.operands().iter().all(is_index));
        }
        let is_live = self.live(|_| true);
        let is_live = |id: &Id| is_live[*id as usize];
        self.loops.iter_mut().for_each(|one| one.carried.retain(|it| is_live(&it.current)));
        self.joins.iter_mut().for_each(|one| one.before = one.before.filter(is_live));
        let inputs =
            (0..self.nodes.len() as Id).filter(is_live).filter_map(|id| match self[id].kind {
                Kind::Input(input) => Some((id, input)),
                _ => None,
            });
        self.inputs = inputs.collect();
    }

    /// For each node, whether the obligations of the guards that `counts` rest on it.
    fn live(&self, counts: impl Fn(Guard) -> bool) -> Vec<bool> {
        let obligations = || {
            self.obligations
                .iter()
                .filter(|one| one.condition.is_some() && counts(self.guards[one.guard]))
        };
        let carried = self.loops.iter().flat_map(|one| one.carried.iter().map(move |it| (one, it)));
        let carried = HashMap::<_, _>::from_iter(carried.map(|both| (both.1.current, both)));
        let (mut is_live, mut is_entered) =
            (vec![false; self.nodes.len()], vec![false; self.scopes.len()]);
        let mut nodes = Vec::from_iter(obligations().filter_map(|one| one.condition));
        let mut scopes = Vec::from_iter(obligations().map(|one| one.scope));
        nodes.extend(self.axes.iter().flatten().flat_map(|it| [it.size, it.offset]));
        nodes.extend(
            self.axes.iter().flatten().filter(|it| it.sees_groups).map(|it| it.given_group),
        );
        let is_new = |list: &mut [bool], id: u32| !std::mem::replace(&mut list[id as usize], true);
        while !(nodes.is_empty() && scopes.is_empty()) {
            if let Some(id) = scopes.pop().filter(|&id| id != 0 && is_new(&mut is_entered, id)) {
                scopes.push(self.scope(id).outer);
                nodes.extend(match self.scope(id).step {
                    Step::Holds(condition) => Some(condition),
                    Step::Enters(index) => self.loops[index].test,
                });
            }
            let Some(id) = nodes.pop().filter(|&id| is_new(&mut is_live, id)) else { continue };
            nodes.extend(self[id].kind.operands());
            if let Kind::Join(index) = self[id].kind {
                scopes.extend(self.joins[index].ways.iter().map(|&(scope, _)| scope));
                nodes.extend(self.joins[index].ways.iter().map(|&(_, value)| value));
            } else if let Some((owner, Carried { first, next, stride, .. })) = carried.get(&id) {
                scopes.push(owner.again);
                nodes.extend([*first, *next].into_iter().chain(*stride));
            }
        }
        is_live
    }
}
