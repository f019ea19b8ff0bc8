//! Places, and the obligations of an access to one.

use cl_syntax::Type;
use cl_syntax::tree::{ExprId, ExprKind, Initializer, VariableId};

use super::Lowering;
use super::pointer::Pointer;
use super::value::{Value, lane_type};
use crate::pointers::is_flexible;
use crate::prove::model::{Id, Kind};
use crate::prove::range::{Integer, Operator};
use crate::shape::count;

pub(super) struct Place {
    /// The variable that it is in, unless a pointer leads to it.
    root: Option<VariableId>,
    /// The parts that lead to it from there, as far as they are known, each with the type of its whole.
    path: Vec<(Type, usize)>,
    end: End,
    /// Whether it passes all its guards.
    pub is_inside: Id,
}

/// What a place is of the value at the end of its path.
enum End {
    All,
    /// These lanes of a vector of this type.
    Lanes(Box<[u8]>, Type),
    /// A part that an index picks while the kernel runs.
    SomePart,
}

impl Place {
    fn part(mut self, whole: &Type, index: Option<usize>) -> Self {
        match (&self.end, index) {
            (End::All, Some(index)) => self.path.push((whole.clone(), index)),
            _ => self.end = End::SomePart,
        }
        self
    }
}

impl Lowering<'_> {
    pub(super) fn place(&mut self, id: ExprId) -> Option<Place> {
        self.nested(|own| own.place_by_kind(id))
    }

    fn place_by_kind(&mut self, id: ExprId) -> Option<Place> {
        let (tree, always) = (self.tree, self.build.constant(1, Integer::INT));
        let whole = |root, is_inside| Place { root, path: Vec::new(), end: End::All, is_inside };
        Some(match tree[id].kind {
            ExprKind::Variable(variable) => whole(Some(variable), always),
            ExprKind::Temporary(variable) => {
                self.initialize(variable).map(|()| whole(Some(variable), always))?
            }
            ExprKind::String(_) => whole(None, always),
            ExprKind::Member(record, index) => {
                self.place(record)?.part(&tree[record].ty.ty, Some(index))
            }
            ExprKind::Swizzle(vector, ref lanes) => match self.place(vector)? {
                place @ Place { end: End::All, .. } => {
                    Place { end: End::Lanes(lanes.clone(), tree[vector].ty.ty.clone()), ..place }
                }
                place => Place { end: End::SomePart, ..place },
            },
            ExprKind::Index([pointer, index])
                if !tree[pointer].is_place() || is_flexible(tree, pointer) =>
            {
                let start = if tree[pointer].is_place() {
                    self.address(pointer)?
                } else {
                    self.pointer(pointer)?
                };
                let index = self.subscript(index)?;
                whole(None, self.element(id, start, pointer, index, &tree[id].ty.ty)?)
            }
            ExprKind::Index([array, index]) => {
                let (mut place, ty) = (self.place(array)?, &tree[array].ty.ty);
                let length = match ty.unaligned() {
                    Type::Array(_, length) => count(length),
                    _ => ty.number()?.lanes.into(),
                };
                let known =
                    tree[index].integer().filter(|known| (0..length.into()).contains(known));
                if known.is_none() {
                    let index = self.value(index)?.integer()?;
                    let length = self.build.size(length);
                    let is_inside = self.index(id, index, length);
                    place.is_inside = self.build.logical(true, [place.is_inside, is_inside]);
                }
                place.part(ty, known.map(|known| known as usize))
            }
            _ => return None,
        })
    }

    /// Obliges the expression `access` to find an element at `index` from `start`, which is the value of
    /// the expression `pointer`. It gives that condition.
    pub(super) fn element(
        &mut self,
        access: ExprId,
        start: Pointer,
        pointer: ExprId,
        index: Id,
        ty: &Type,
    ) -> Option<Id> {
        let layout = ty.layout()?;
        let is_regular = !self.report.pointers.irregular.contains(&pointer)
            && layout.size.is_multiple_of(layout.align);
        if is_regular && self.build.model[start.at].kind == Kind::Constant(0) {
            let size = self.build.size(layout.size);
            let length = self.build.apply(Operator::Divide, [start.size, size]);
            return Some(self.index(access, index, length));
        }
        let start = start.moved_by(&mut self.build, index, layout.size);
        Some(self.run(access, start, layout.size, if is_regular { 1 } else { layout.align }))
    }

    /// Obliges `access` to have an `index` below `length`, and gives that condition.
    fn index(&mut self, access: ExprId, index: Id, length: Id) -> Id {
        let is_inside = self.build.condition(Kind::IsIndex([index, length]));
        self.oblige(access, is_inside);
        is_inside
    }

    /// Obliges `access` to find `width` bytes at `start`, inside and aligned. It gives that condition.
    pub(super) fn run(&mut self, access: ExprId, start: Pointer, width: u64, align: u64) -> Id {
        let width = self.build.size(width);
        let mut condition = self.build.condition(Kind::Within([start.at, width, start.size]));
        for part in [start.alignment, start.at].into_iter().filter(|_| align > 1) {
            let is_aligned = self.build.condition(Kind::IsMultiple(part, align));
            condition = self.build.logical(true, [condition, is_aligned]);
        }
        self.oblige(access, condition);
        condition
    }

    pub(super) fn read(&mut self, place: &Place) -> Value {
        let Some(root) = place.root else { return Value::Opaque };
        let variable = &self.tree[root];
        let mut value = match (&variable.initializer, lane_type(&variable.ty.ty)) {
            (&Some(Initializer::Value(value)), Some(ty)) if variable.is_static => self.tree[value]
                .integer()
                .map(|known| Value::Integer(self.build.constant(known, ty))),
            _ => self.state.variables.get(&root).cloned(),
        }
        .unwrap_or(Value::Opaque);
        for (whole, index) in &place.path {
            value = match whole.number() {
                Some(_) => self.concrete(value, whole),
                None => value,
            }
            .select(whole, *index);
        }
        match &place.end {
            End::All => value,
            End::Lanes(lanes, ty) => {
                let value = self.concrete(value, ty);
                let picked = lanes.iter().map(|&lane| value.part(lane.into())?.integer());
                picked
                    .collect::<Option<Vec<_>>>()
                    .map_or(Value::Opaque, |lanes| Value::of_lanes(&lanes))
            }
            End::SomePart => Value::Opaque,
        }
    }

    pub(super) fn write(&mut self, place: &Place, new: Value) {
        let Some(value) = place.root.and_then(|root| self.state.variables.get_mut(&root)) else {
            return;
        };
        let path = Vec::from_iter(place.path.iter().map(|&(_, index)| index));
        *value = match (&place.end, new.lanes()) {
            (End::All, _) => value.with(&path, new),
            (End::Lanes(lanes, _), Some(new)) => {
                lanes.iter().zip(new).fold(value.clone(), |value, (&lane, new)| {
                    value.with(&[&path[..], &[lane.into()]].concat(), Value::Integer(new))
                })
            }
            _ => value.with(&path, Value::Opaque),
        };
    }
}
