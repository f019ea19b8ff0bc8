//! Follows each pointer back to the arguments and variables that it can point into.
//!
//! A printed pointer carries its bounds, so the guards do not rest on this. Five other things do:
//!
//! - which arguments the kernel may write, and so which accesses the sanitizer watches;
//! - which reads give all work-items the same value, since nothing can write that memory meanwhile;
//! - which accesses are *regular*: they have the type of the memory's own elements, so they need no
//!   guard on their alignment;
//! - that a *holder*, which is memory with pointers in it, is only ever accessed as its own type, so that
//!   no pointer's bounds can be forged;
//! - which variables a pointer can outlive.
//!
//! The analysis ignores the order of statements, and takes all elements of an array for one. It tells a
//! function's calls apart, so that one helper can return pointers into an input and into an output.

use std::collections::{HashMap, HashSet};

use cl_syntax::tree::{ExprId, ExprKind, Span, Tree, VariableId};
use cl_syntax::{Effect, Length, Space, Type};

use crate::shape::Shape;
use crate::survey::Survey;
use crate::{Result, refuse};

mod flow;

use flow::{Flow, Object, Target, Targets};

/// What is known of all pointers of one kernel.
#[derive(Default)]
pub(crate) struct Pointers {
    /// For each parameter of the kernel that it may write through, the first such write.
    pub writes: HashMap<usize, Span>,
    /// The pointers through which an access may not be regular.
    pub irregular: HashSet<ExprId>,
    /// The pointers that may point to memory which changes while the kernel runs.
    pub changeable: HashSet<ExprId>,
    /// The pointers that may point into an argument which the kernel may write.
    pub to_written: HashSet<ExprId>,
    /// The private variables that a pointer may outlive.
    pub outlived: HashSet<VariableId>,
    /// Each pointer of an access, with the index of each argument that it may point into.
    arguments: Vec<(ExprId, usize)>,
}

impl Pointers {
    pub fn of(survey: &Survey) -> Result<Self> {
        let mut flow = Flow::of(survey)?;
        let mut pointers = Self { outlived: flow.outlived(), ..Self::default() };
        for call in 0..flow.calls.len() {
            for &id in &survey.functions[flow.calls[call].rank].exprs {
                pointers.note(survey.tree, &mut flow, call, id)?;
            }
        }
        let to_written =
            pointers.arguments.drain(..).filter(|(_, index)| pointers.writes.contains_key(index));
        pointers.to_written = to_written.map(|(pointer, _)| pointer).collect();
        if survey.kernel().is_collective {
            pointers.find_changeable(survey, &mut flow);
        }
        flow.check_effort().map(|()| pointers)
    }

    /// An argument that the kernel does not write is borrowed, so nothing else writes it either.
    fn find_changeable(&mut self, survey: &Survey, flow: &mut Flow) {
        let (tree, parameters) = (survey.tree, &survey.kernel().body.parameters);
        let is_local = |index: usize| {
            tree[parameters[index]].ty.ty.pointee().is_some_and(|to| to.space == Some(Space::Local))
        };
        for call in 0..flow.calls.len() {
            for &id in &survey.functions[flow.calls[call].rank].exprs {
                let ExprKind::Index([pointer, _]) = tree[id].kind else { continue };
                let changes = |target: &Target| match target.object {
                    Object::Argument(index) => self.writes.contains_key(&index) || is_local(index),
                    Object::Variable(..) => true,
                    Object::Constant => false,
                };
                if !tree[pointer].is_place() && flow.pointer(call, pointer).iter().any(changes) {
                    self.changeable.insert(pointer);
                }
            }
        }
    }

    fn note(&mut self, tree: &Tree, flow: &mut Flow, call: usize, id: ExprId) -> Result<()> {
        let expr = &tree[id];
        match &expr.kind {
            ExprKind::Index([pointer, _]) if tree[*pointer].ty.ty.pointee().is_some() => {
                self.access(*pointer, &flow.pointer(call, *pointer), &expr.ty.ty, expr.span)?;
            }
            ExprKind::Index([array, _]) if is_flexible(tree, *array) => {
                self.irregular.insert(*array);
            }
            ExprKind::Builtin(builtin, arguments)
                if !matches!(
                    builtin.effect,
                    Effect::Hint | Effect::Narrow | Effect::Print | Effect::Wait
                ) =>
            {
                for (index, &pointer) in arguments.iter().enumerate() {
                    let Some(pointee) = tree[pointer].ty.ty.pointee() else { continue };
                    let targets = flow.pointer(call, pointer);
                    self.access(pointer, &targets, &pointee.ty, expr.span)?;
                    if builtin.effect.writes_through(index, arguments.len()) {
                        self.write(&targets, expr.span);
                    }
                }
            }
            _ => {
                if let Some(place) = expr.written().filter(|&place| tree.root(place).is_none()) {
                    self.write(&flow.place(call, place), tree[place].span);
                }
            }
        }
        Ok(())
    }

    fn access(&mut self, pointer: ExprId, targets: &Targets, ty: &Type, span: Span) -> Result<()> {
        self.arguments.extend(targets.iter().filter_map(|target| match target.object {
            Object::Argument(index) => Some((pointer, index)),
            _ => None,
        }));
        let shape = Shape::of(ty);
        let others = || targets.iter().filter(|target| shape.is_none() || target.element != shape);
        if others().any(|target| target.is_holder) && !ty.is_open() {
            return refuse(span, format!("this takes memory that has pointers in it for a `{ty}`"));
        } else if others().next().is_some() && ty.holds_pointers() {
            return refuse(
                span,
                "this takes other memory for pointers; only private variables can hold them",
            );
        } else if others().next().is_some() {
            self.irregular.insert(pointer);
        }
        Ok(())
    }

    fn write(&mut self, targets: &Targets, span: Span) {
        for target in targets {
            if let Object::Argument(index) = target.object {
                self.writes.entry(index).or_insert(span);
            }
        }
    }
}

/// Whether the address of an element of `array` keeps the bounds of what is around the array.
///
/// So `&tile[0][0]` can reach all rows, while a row that is passed on its own cannot reach the next.
pub(crate) fn keeps_outer_bounds(tree: &Tree, array: ExprId) -> bool {
    matches!(tree[array].kind, ExprKind::Index(_)) && !tree[array].ty.ty.holds_pointers()
        || is_flexible(tree, array)
}

/// Whether `array` is a field such as `int rest[]` behind a pointer. It reaches as far as that
/// pointer does.
pub(crate) fn is_flexible(tree: &Tree, array: ExprId) -> bool {
    let ExprKind::Member(whole, _) = tree[array].kind else { return false };
    matches!(tree[array].ty.ty, Type::Array(_, Length::Missing))
        && !tree[whole].ty.ty.holds_pointers()
        && tree.root(array).is_none()
}
