//! Adds nodes and scopes to a model.

use std::collections::HashMap;

use super::model::{Axis, Id, Join, Kind, Model, Node, Obligation, Scope, ScopeId, Step};
use super::range::{Integer, Operator};
use super::{Guard, Input};

pub(super) struct Builder {
    pub model: Model,
    /// How many loops are around the current place, those of its callers included.
    pub level: u32,
    /// An expression that is written twice is one node, so what is learned of one holds of both.
    known: HashMap<(Kind, Integer), Id>,
    guards: HashMap<Guard, usize>,
}

impl Builder {
    pub fn new() -> Self {
        let whole = Scope { outer: 0, depth: 0, level: 0, step: Step::Holds(0) };
        let model = Model { scopes: vec![whole], ..Model::default() };
        let mut builder = Self { model, level: 0, known: HashMap::new(), guards: HashMap::new() };
        builder.constant(1, Integer::INT);
        builder
    }

    /// The one node of this kind. Its operands must settle its value, so it cannot be a
    /// [`Kind::Unknown`], a [`Kind::Bytes`], a [`Kind::Provided`] or a [`Kind::Join`].
    pub fn node(&mut self, kind: Kind, ty: Integer) -> Id {
        let Self { model, known, .. } = self;
        *known.entry((kind, ty)).or_insert_with(|| {
            let operands = || kind.operands().iter().map(|&id| &model[id]);
            let is_condition = match kind {
                Kind::Constant(value) => matches!(value, 0 | 1),
                Kind::Convert(operand) => model[operand].is_condition,
                Kind::Input(_) | Kind::Apply(..) => false,
                _ => true,
            };
            let level = operands().map(|one| one.level).max().unwrap_or(0);
            let is_data = operands().any(|one| one.is_data);
            model.nodes.push(Node { kind, ty, level, is_condition, is_data });
            model.nodes.len() as Id - 1
        })
    }

    /// A node that is no other, and can be different in each turn of the loops around it.
    fn distinct(&mut self, kind: Kind, ty: Integer, is_condition: bool, is_data: bool) -> Id {
        self.model.nodes.push(Node { kind, ty, level: self.level, is_condition, is_data });
        self.model.nodes.len() as Id - 1
    }

    pub fn unknown(&mut self, ty: Integer, is_data: bool) -> Id {
        self.distinct(Kind::Unknown, ty, false, is_data)
    }

    pub fn join(&mut self, start: ScopeId, ways: Vec<(ScopeId, Id)>, before: Option<Id>) -> Id {
        let leaves_loop = ways.iter().any(|&(scope, _)| self.model.scope(scope).level > self.level);
        let join = Join { start, ways, leaves_loop, before };
        let values = || join.ways.iter().map(|&(_, value)| &self.model[value]);
        let (is_condition, is_data) =
            (values().all(|one| one.is_condition), values().any(|one| one.is_data));
        let (kind, ty) = (Kind::Join(self.model.joins.len()), self.model[join.ways[0].1].ty);
        self.model.joins.push(join);
        self.distinct(kind, ty, is_condition, is_data)
    }

    pub fn constant(&mut self, value: i128, ty: Integer) -> Id {
        self.node(Kind::Constant(ty.wrap(value)), ty)
    }

    pub fn size(&mut self, value: u64) -> Id {
        self.constant(value.into(), Integer::ULONG)
    }

    pub fn input(&mut self, input: Input) -> Id {
        self.node(Kind::Input(input), Integer::ULONG)
    }

    pub fn convert(&mut self, id: Id, ty: Integer) -> Id {
        match self.model[id].kind {
            _ if self.model[id].ty == ty => id,
            Kind::Constant(value) => self.constant(value, ty),
            _ => self.node(Kind::Convert(id), ty),
        }
    }

    /// `operator` in the type of `a`.
    pub fn apply(&mut self, operator: Operator, [a, b]: [Id; 2]) -> Id {
        let ty = self.model[a].ty;
        let b = self.convert(b, ty);
        match (operator, &self.model[a], &self.model[b]) {
            (Operator::Add, _, Node { kind: Kind::Constant(0), .. }) => a,
            (Operator::Add, Node { kind: Kind::Constant(0), .. }, _) => b,
            (Operator::BitAnd | Operator::BitOr, x, y) if x.is_condition && y.is_condition => {
                let both = self.logical(operator == Operator::BitAnd, [a, b]);
                self.convert(both, ty)
            }
            _ => self.node(Kind::Apply(operator, [a, b]), ty),
        }
    }

    pub fn negate(&mut self, id: Id) -> Id {
        let zero = self.constant(0, self.model[id].ty);
        self.apply(Operator::Subtract, [zero, id])
    }

    pub fn condition(&mut self, kind: Kind) -> Id {
        self.node(kind, Integer::INT)
    }

    /// The condition that `id` is not 0.
    pub fn truth(&mut self, id: Id) -> Id {
        match self.model[id].kind {
            Kind::Convert(operand) if self.model[id].is_condition => self.truth(operand),
            _ if self.model[id].is_condition => id,
            _ => {
                let zero = self.constant(0, self.model[id].ty);
                let is_zero = self.condition(Kind::Equal([id, zero]));
                self.not(is_zero)
            }
        }
    }

    pub fn not(&mut self, id: Id) -> Id {
        let condition = self.truth(id);
        match self.model[condition].kind {
            Kind::Not(opposite) => opposite,
            _ => self.condition(Kind::Not(condition)),
        }
    }

    /// `a && b`, or else `a || b`.
    pub fn logical(&mut self, is_and: bool, both: [Id; 2]) -> Id {
        let both = both.map(|one| if is_and { self.truth(one) } else { self.not(one) });
        let and = match both.map(|one| self.model[one].kind) {
            [Kind::Constant(1), _] => both[1],
            [_, Kind::Constant(1)] => both[0],
            _ => self.condition(Kind::And(both)),
        };
        if is_and { and } else { self.not(and) }
    }

    pub fn provided(&mut self, condition: Id, value: Id) -> Id {
        match self.model[condition].kind {
            Kind::Constant(1) => value,
            _ => {
                let is_data = self.model[condition].is_data || self.model[value].is_data;
                self.distinct(
                    Kind::Provided([condition, value]),
                    self.model[value].ty,
                    false,
                    is_data,
                )
            }
        }
    }

    /// The bytes of `count` elements of this size.
    ///
    /// The guarded text limits a huge step of a pointer, and not a huge index. So two of these need not cancel.
    pub fn bytes(&mut self, count: Id, size: u64) -> Id {
        let count = self.convert(count, Integer::LONG);
        let Node { kind, level, is_data, .. } = self.model[count];
        if kind == Kind::Constant(0) {
            return count;
        }
        let id = self.distinct(Kind::Bytes(count, size), Integer::LONG, false, is_data);
        self.model.nodes[id as usize].level = level;
        id
    }

    pub fn scope(&mut self, outer: ScopeId, step: Step) -> ScopeId {
        let Scope { depth, level, .. } = self.model.scope(outer);
        let level = level + u32::from(matches!(step, Step::Enters(_)));
        self.model.scopes.push(Scope { outer, depth: depth + 1, level, step });
        self.model.scopes.len() as ScopeId - 1
    }

    /// The innermost scope that both are inside, and that is in no loop which has ended.
    pub fn around(&self, mut a: ScopeId, mut b: ScopeId) -> ScopeId {
        while a != b || self.model.scope(a).level > self.level {
            // A scope comes after the one around it.
            (a, b) = (self.model.scope(a.max(b)).outer, a.min(b));
        }
        a
    }

    /// `sees_groups` says whether the caller needs more of the axis than its global numbers.
    pub fn axis(&mut self, dimension: usize, sees_groups: bool) -> Axis {
        let mut axis = self.model.axes[dimension].unwrap_or_else(|| {
            let level = std::mem::take(&mut self.level);
            let [size, offset, given_group] =
                [Input::GlobalSize, Input::GlobalOffset, Input::GroupSize]
                    .map(|input| self.input(input(dimension)));
            let [global_id, local_id, local_size, group_id, groups] =
                [(); 5].map(|()| self.unknown(Integer::ULONG, false));
            self.level = level;
            Axis {
                size,
                offset,
                given_group,
                global_id,
                local_id,
                local_size,
                group_id,
                groups,
                sees_groups,
            }
        });
        axis.sees_groups |= sees_groups;
        *self.model.axes[dimension].insert(axis)
    }

    pub fn oblige(&mut self, guard: Guard, scope: ScopeId, condition: Id) -> &mut Obligation {
        let guard = *self.guards.entry(guard).or_insert_with(|| {
            self.model.guards.push(guard);
            self.model.guards.len() - 1
        });
        self.model.obligations.push_mut(Obligation {
            guard,
            scope,
            condition: Some(condition),
            inside: None,
        })
    }
}
