//! Works out what each holder can point to, by going over all assignments until nothing is added.

use std::collections::{HashMap, HashSet};

use cl_syntax::tree::{ExprId, ExprKind, StmtKind, Tree, VariableId};
use cl_syntax::{Effect, Type};

use super::{is_flexible, keeps_outer_bounds};
use crate::shape::Shape;
use crate::survey::Survey;
use crate::{Result, refuse};

/// How many calls of one function are told apart. Further ones share the last.
const CALLS: usize = 32;
/// The most steps that one kernel may take.
const EFFORT: usize = 20_000_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Object {
    /// The memory behind the kernel's parameter with this index.
    Argument(usize),
    /// A variable, in the [`Call`] with this index.
    Variable(usize, VariableId),
    /// A string, or a variable in constant memory.
    Constant,
}

/// The indices of the fields that lead into a holder.
type Path = Vec<usize>;

/// Somewhere that a pointer can point.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Target {
    pub object: Object,
    path: Path,
    /// The type of the elements that its bounds span, unless it may point between two of them.
    pub element: Option<Shape>,
    pub is_holder: bool,
}

pub(super) type Targets = Vec<Target>;
/// Each pointer in a value, by its path in the value. A value that is itself a pointer has empty paths.
type Held = Vec<(Path, Target)>;

/// One way in which a function is called.
pub(super) struct Call {
    pub rank: usize,
    returned: HashSet<(Path, Target)>,
}

pub(super) struct Flow<'s> {
    survey: &'s Survey<'s>,
    tree: &'s Tree,
    pub calls: Vec<Call>,
    /// For each function, the indices of its calls.
    calls_of: Vec<Vec<usize>>,
    /// The call that an expression makes, inside another call.
    callees: HashMap<(usize, ExprId), usize>,
    contents: HashMap<Object, HashSet<(Path, Target)>>,
    has_grown: bool,
    effort: usize,
}

impl Target {
    fn whole(object: Object, ty: &Type) -> Self {
        Self { object, path: Path::new(), element: Shape::of(ty), is_holder: ty.holds_pointers() }
    }

    /// After a step over elements of type `ty`.
    fn moved(self, ty: &Type) -> Self {
        Self { element: self.element.filter(|&own| Some(own) == Shape::of(ty)), ..self }
    }
}

impl<'s> Flow<'s> {
    pub fn of(survey: &'s Survey<'s>) -> Result<Self> {
        let (tree, kernel, count) = (survey.tree, survey.kernel(), survey.functions.len());
        let (calls, callees, contents, calls_of) =
            (Vec::new(), HashMap::new(), HashMap::new(), vec![Vec::new(); count]);
        let mut flow =
            Self { survey, tree, calls, calls_of, callees, contents, has_grown: true, effort: 0 };
        flow.add_call(count - 1);
        for (index, &parameter) in kernel.body.parameters.iter().enumerate() {
            let target = tree[parameter]
                .ty
                .ty
                .pointee()
                .map(|pointee| Target::whole(Object::Argument(index), &pointee.ty));
            flow.store(
                Object::Variable(0, parameter),
                &[],
                &Held::from_iter(target.map(|target| (Path::new(), target))),
            );
        }
        let moves = Vec::from_iter(survey.functions.iter().map(|function| {
            let moves = |&id: &ExprId| match tree[id].kind {
                ExprKind::Assign(_) | ExprKind::Update(_) => tree[id].ty.ty.holds_pointers(),
                ref kind => matches!(kind, ExprKind::Call(..)),
            };
            Vec::from_iter(function.exprs.iter().copied().filter(moves))
        }));
        while std::mem::take(&mut flow.has_grown) {
            let mut call = 0;
            while call < flow.calls.len() && flow.effort < EFFORT {
                flow.go_over(call, &moves[flow.calls[call].rank]);
                call += 1;
            }
            flow.check_effort()?;
        }
        Ok(flow)
    }

    /// Fails if the steps have run out. All answers since then have been incomplete.
    pub fn check_effort(&self) -> Result<()> {
        if self.effort < EFFORT {
            return Ok(());
        }
        refuse(
            self.tree[self.survey.kernel().id].span,
            format!("the limit on steps to follow its pointers ({EFFORT}) is exceeded"),
        )
    }

    fn add_call(&mut self, rank: usize) {
        self.calls_of[rank].push(self.calls.len());
        self.calls.push(Call { rank, returned: HashSet::new() });
    }

    /// The call that the expression `id` makes of the function with this rank.
    fn callee(&mut self, call: usize, id: ExprId, rank: usize) -> usize {
        if let Some(&known) = self.callees.get(&(call, id)) {
            return known;
        }
        let parameters = &self.survey.functions[rank].body.parameters;
        let takes_pointers = parameters.iter().any(|&one| self.tree[one].ty.ty.holds_pointers());
        if self.calls_of[rank].len() < if takes_pointers { CALLS } else { 1 } {
            self.add_call(rank);
        }
        *self
            .callees
            .entry((call, id))
            .or_insert(self.calls_of[rank][self.calls_of[rank].len() - 1])
    }

    /// Carries out each initializer, assignment, call and `return` of one call.
    fn go_over(&mut self, call: usize, moves: &[ExprId]) {
        let (tree, function) = (self.tree, &self.survey.functions[self.calls[call].rank]);
        for &variable in function.variables.iter().filter(|&&one| tree[one].ty.ty.holds_pointers())
        {
            let Some(initializer) = &tree[variable].initializer else { continue };
            initializer.values(&mut Vec::new(), &mut |indices, value| {
                let held = self.value(call, value);
                self.store(
                    Object::Variable(call, variable),
                    &fields(&tree[variable].ty.ty, indices),
                    &held,
                );
            });
        }
        for &id in moves {
            if let Some(place) = tree[id].written() {
                let held = self.value(call, id);
                self.place(call, place)
                    .iter()
                    .for_each(|target| self.store(target.object, &target.path, &held));
            } else if let ExprKind::Call(callee, arguments) = &tree[id].kind {
                let rank = self.survey.rank(*callee);
                let inner = self.callee(call, id, rank);
                for (&parameter, &argument) in
                    self.survey.functions[rank].body.parameters.iter().zip(arguments)
                {
                    let held = self.value(call, argument);
                    self.store(Object::Variable(inner, parameter), &[], &held);
                }
            }
        }
        if function.result.holds_pointers() {
            for statement in &function.statements {
                let StmtKind::Return(Some(value)) = statement.kind else { continue };
                for pointer in self.value(call, value) {
                    self.has_grown |= self.calls[call].returned.insert(pointer);
                }
            }
        }
    }

    fn store(&mut self, object: Object, path: &[usize], held: &Held) {
        for (inner, target) in held {
            self.effort += 1;
            self.has_grown |= self
                .contents
                .entry(object)
                .or_default()
                .insert(([path, inner].concat(), target.clone()));
        }
    }

    /// Where a value that is a pointer can point.
    pub fn pointer(&mut self, call: usize, id: ExprId) -> Targets {
        self.value(call, id).into_iter().map(|(_, target)| target).collect()
    }

    fn value(&mut self, call: usize, id: ExprId) -> Held {
        let expr = &self.tree[id];
        if !expr.ty.ty.holds_pointers() || self.effort >= EFFORT {
            return Held::new();
        }
        let alone = |targets: Targets| {
            Held::from_iter(targets.into_iter().map(|target| (Path::new(), target)))
        };
        let moved = |held: Held| {
            let pointee = expr.ty.ty.pointee().map_or(&Type::Void, |pointee| &pointee.ty);
            Held::from_iter(held.into_iter().map(|(path, target)| (path, target.moved(pointee))))
        };
        let held = match &expr.kind {
            ExprKind::Load(place) => self.load(call, *place),
            ExprKind::Address(place) => alone(self.place(call, *place)),
            ExprKind::Decay(array) if is_flexible(self.tree, *array) => {
                alone(self.place(call, *array))
            }
            ExprKind::Decay(array) => alone(self.elements(call, *array)),
            ExprKind::Convert { operand: value, .. }
            | ExprKind::Comma([_, value])
            | ExprKind::Assign([_, value])
            | ExprKind::Block(_, Some(value)) => self.value(call, *value),
            ExprKind::Binary(_, [pointer, _]) => moved(self.value(call, *pointer)),
            ExprKind::Update(update) => moved(self.load(call, update.place)),
            ExprKind::Choice([_, a, b]) => {
                let both: HashSet<_> =
                    self.value(call, *a).into_iter().chain(self.value(call, *b)).collect();
                both.into_iter().collect()
            }
            ExprKind::Call(callee, _) => {
                let inner = self.callee(call, id, self.survey.rank(*callee));
                self.calls[inner].returned.iter().cloned().collect()
            }
            ExprKind::Builtin(builtin, arguments) if builtin.effect == Effect::Narrow => {
                self.value(call, arguments[0])
            }
            _ => Held::new(),
        };
        self.effort += 1 + held.len();
        held
    }

    fn load(&mut self, call: usize, place: ExprId) -> Held {
        let mut loaded = HashSet::new();
        for from in self.place(call, place).iter().filter(|from| from.is_holder) {
            for (path, target) in self.contents.get(&from.object).into_iter().flatten() {
                loaded.extend(
                    path.strip_prefix(&from.path[..]).map(|rest| (rest.to_vec(), target.clone())),
                );
                self.effort += 1;
            }
        }
        loaded.into_iter().collect()
    }

    /// Where the address of a place can point.
    pub fn place(&mut self, call: usize, id: ExprId) -> Targets {
        let (tree, ty) = (self.tree, &self.tree[id].ty.ty);
        match tree[id].kind {
            ExprKind::Variable(variable) | ExprKind::Temporary(variable)
                if !tree[variable].is_static =>
            {
                vec![Target::whole(Object::Variable(call, variable), ty)]
            }
            ExprKind::Index([whole, _]) if !tree[whole].is_place() => {
                self.pointer(call, whole).into_iter().map(|target| target.moved(ty)).collect()
            }
            ExprKind::Index([array, _]) if keeps_outer_bounds(tree, array) => {
                let inner = |target: Target| Target {
                    element: target.element.and(Shape::of(ty)),
                    ..target
                };
                self.place(call, array).into_iter().map(inner).collect()
            }
            ExprKind::Index([array, _]) => self.elements(call, array),
            ExprKind::Member(whole, field) if tree[whole].ty.ty.holds_pointers() => {
                // A holder that is taken for another type is refused later. Until then, its paths must not grow.
                let targets =
                    self.place(call, whole).into_iter().filter(|target| target.element.is_some());
                targets
                    .map(|target| Target {
                        path: [&target.path[..], &[field]].concat(),
                        ..self.narrowed(target, id, ty)
                    })
                    .collect()
            }
            ExprKind::Member(whole, _) | ExprKind::Swizzle(whole, _) => self
                .place(call, whole)
                .into_iter()
                .map(|target| Target { element: None, ..target })
                .collect(),
            _ => vec![Target::whole(Object::Constant, ty)],
        }
    }

    /// Where the pointer to the first element of an array can point.
    fn elements(&mut self, call: usize, array: ExprId) -> Targets {
        let element = match self.tree[array].ty.ty.unaligned() {
            Type::Array(element, _) => element,
            lanes_or_open => lanes_or_open,
        };
        self.place(call, array)
            .into_iter()
            .map(|target| self.narrowed(target, array, element))
            .collect()
    }

    /// `target` with the bounds of `place`, which has elements of type `ty`.
    fn narrowed(&self, target: Target, place: ExprId, ty: &Type) -> Target {
        let is_holder = ty.holds_pointers();
        Target {
            element: Shape::of(ty).filter(|_| is_holder || !is_packed(self.tree, place)),
            is_holder,
            ..target
        }
    }

    /// The variables that a pointer can still point to after their function has returned.
    pub fn outlived(&self) -> HashSet<VariableId> {
        let mut outlived = HashSet::new();
        let variable = |object: Object| match object {
            Object::Variable(call, variable) => Some((self.calls[call].rank, variable)),
            _ => None,
        };
        for Call { rank, returned } in &self.calls {
            let variables = returned.iter().filter_map(|(_, target)| variable(target.object));
            outlived
                .extend(variables.filter(|(owner, _)| owner == rank).map(|(_, variable)| variable));
        }
        loop {
            let before = outlived.len();
            for ((rank, holder), held) in
                self.contents.iter().filter_map(|(&object, held)| Some((variable(object)?, held)))
            {
                let lasts = outlived.contains(&holder);
                // A caller has a higher rank than the functions that it calls.
                let variables = held.iter().filter_map(|(_, target)| variable(target.object));
                outlived.extend(
                    variables
                        .filter(|&(owner, _)| lasts || owner < rank)
                        .map(|(_, variable)| variable),
                );
            }
            if outlived.len() == before {
                return outlived;
            }
        }
    }
}

/// The fields among the `indices` that lead into a `ty`.
fn fields(mut ty: &Type, indices: &[u64]) -> Path {
    let mut path = Path::new();
    for &index in indices {
        match ty.unaligned() {
            Type::Array(element, _) => ty = element,
            Type::Record(record) => {
                path.push(index as usize);
                ty = &record.fields[index as usize].ty;
            }
            _ => break,
        }
    }
    path
}

/// Whether a place can be less aligned than the elements that it has.
fn is_packed(tree: &Tree, place: ExprId) -> bool {
    let has_own_alignment = matches!(tree[place].ty.ty, Type::Aligned(..));
    has_own_alignment
        || match tree[place].kind {
            ExprKind::Member(whole, field) => {
                let record = tree[whole].ty.ty.unaligned();
                matches!(record, Type::Record(record) if record.pack.is_some() || record.fields[field].packed)
                    || is_packed(tree, whole)
            }
            ExprKind::Index([whole, _]) => tree[whole].is_place() && is_packed(tree, whole),
            _ => false,
        }
}
