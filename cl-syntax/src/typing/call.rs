//! Calls, and the choice among overloads.

use super::{Typer, open};
use crate::error::{Fault, Result};
use crate::library::{self, Effect, Overload};
use crate::token::Token;
use crate::tree::{ExprId, ExprKind, FunctionId};
use crate::{Builtin, Number, Qualified, Scalar, Type};

impl Typer<'_> {
    /// Calls the function that the token `at` names: one of the source's `own`, or else a built-in one.
    ///
    /// It is `None` if there is no function of that name.
    pub fn call(
        &mut self,
        at: Token,
        own: &[FunctionId],
        arguments: &[ExprId],
    ) -> Result<Option<ExprId>> {
        let arguments = arguments.iter().map(|&one| self.value(one)).collect::<Result<Vec<_>>>()?;
        let name = self.symbols.spelling(at.symbol);
        if let [only] = *own
            && !self.tree[only].is_overloadable
        {
            return self.own_call(at, only, &arguments).map(Some);
        }
        let types = Vec::from_iter(arguments.iter().map(|&one| &self.tree[one].ty));
        let found = library::overloads(name, &types);
        let parameters_of = |&id: &FunctionId| {
            Vec::from_iter(self.tree[id].signature.parameters.iter().map(|one| one.ty.ty.clone()))
        };
        let best_own = self.best(own, &arguments, parameters_of);
        let (effect, overloads) = match &found {
            Some((effect, overloads)) => (*effect, &overloads[..]),
            None if own.is_empty() => return Ok(None),
            None => (Effect::Pure, &[][..]),
        };
        let best = self.best(overloads, &arguments, |one| one.parameters.clone());
        let builtin = Box::new(Builtin { name: name.clone(), effect });
        let is_open = types.iter().any(|one| one.ty.pointee().unwrap_or(one).ty.is_open());
        Some(match (best_own, best) {
            (Some((cost, &id)), _) if best.is_none_or(|(other, _)| cost <= other) => {
                self.own_call(at, id, &arguments)
            }
            _ if effect == Effect::Print => self.print(at, builtin, arguments),
            _ if is_open => self.add(at, ExprKind::Builtin(builtin, arguments.into()), open()),
            (_, Some((_, overload))) => self.builtin_call(at, builtin, overload, arguments),
            _ => {
                let types = Vec::from_iter(types.iter().map(|one| one.to_string())).join(", ");
                Fault::at(at, format!("`{name}` cannot be called with `({types})`"))
            }
        })
        .transpose()
    }

    /// The first of the candidates whose parameters need the least conversion, with that cost.
    fn best<'c, T>(
        &self,
        candidates: &'c [T],
        arguments: &[ExprId],
        parameters: impl Fn(&T) -> Vec<Type>,
    ) -> Option<(u32, &'c T)> {
        let costs = candidates.iter().filter_map(|candidate| {
            let parameters = parameters(candidate);
            let each = arguments.iter().zip(&parameters).map(|(&one, to)| self.cost(one, to));
            Some((
                each.sum::<Option<u32>>().filter(|_| parameters.len() == arguments.len())?,
                candidate,
            ))
        });
        costs.min_by_key(|&(cost, _)| cost)
    }

    /// 0 for no conversion, 1 for a promotion, and more for the others, in the order that clang prefers.
    fn cost(&self, argument: ExprId, to: &Type) -> Option<u32> {
        let (from, to) = (self.ty(argument), &self.plain(to));
        match (from, to, from.number().zip(to.number())) {
            _ if from.is_open() || to.is_open() => Some(1),
            (_, Type::Pointer(_) | &Type::EVENT, _) if self.is_null(argument) => Some(2),
            (Type::Pointer(a), Type::Pointer(b), _) if self.reaches(a, b, false) => {
                let is_same = a.ty.is_same(&b.ty) || a.ty.is_open();
                let changes = u32::from(a.space != b.space) + u32::from(a.is_const != b.is_const);
                Some(changes + if is_same { 0 } else { 8 })
            }
            _ if from.is_same(to) => Some(0),
            (.., Some((Number { lanes: 2.., .. }, _))) => None,
            (.., Some((_, Number { lanes: 2.., .. }))) => Some(4),
            (.., Some((a, b)))
                if a.promoted() == b || (a.scalar, b.scalar) == (Scalar::Float, Scalar::Double) =>
            {
                Some(1)
            }
            (.., Some(_)) => Some(2),
            (Type::Scalar(_), Type::Sampler, _) => Some(2),
            _ => None,
        }
    }

    fn own_call(
        &mut self,
        at: Token,
        function: FunctionId,
        arguments: &[ExprId],
    ) -> Result<ExprId> {
        let signature = self.tree[function].signature.clone();
        let (name, wanted, given) =
            (self.symbols.text(at), signature.parameters.len(), arguments.len());
        if wanted != given {
            let noun = if wanted == 1 { "argument" } else { "arguments" };
            return Fault::at(at, format!("`{name}` takes {wanted} {noun}, and is given {given}"));
        }
        let pairs = arguments.iter().zip(&*signature.parameters);
        let converted =
            pairs.map(|(&one, to)| self.convert(one, &to.ty.ty)).collect::<Result<_>>()?;
        self.add(at, ExprKind::Call(function, converted), self.plain(&signature.result))
    }

    fn builtin_call(
        &mut self,
        at: Token,
        builtin: Box<Builtin>,
        overload: &Overload,
        mut arguments: Vec<ExprId>,
    ) -> Result<ExprId> {
        for (index, (argument, to)) in arguments.iter_mut().zip(&overload.parameters).enumerate() {
            let is_fixed =
                |one: &Qualified| one.is_const || one.space == Some(crate::Space::Constant);
            if builtin.effect.writes_through(index, overload.parameters.len())
                && self.ty(*argument).pointee().is_some_and(is_fixed)
            {
                let message = format!(
                    "`{}` writes through this pointer, which is to `const` memory",
                    builtin.name
                );
                return Fault::at(self.tree[*argument].span.token(), message);
            }
            *argument = self.convert(*argument, to)?;
        }
        self.add(at, ExprKind::Builtin(builtin, arguments.into()), overload.result.clone())
    }

    /// Calls `printf`, whose format must be a literal that fits the other arguments.
    fn print(
        &mut self,
        at: Token,
        builtin: Box<Builtin>,
        mut arguments: Vec<ExprId>,
    ) -> Result<ExprId> {
        let Some(format) = arguments.first().and_then(|&first| self.tree.string(first)) else {
            return Fault::at(at, "the format of `printf` must be a string literal");
        };
        let format_at = self.tree[arguments[0]].span.token();
        let conversions = library::conversions(format).or_else(|why| Fault::at(format_at, why))?;
        let (wanted, given) = (conversions.len(), arguments.len() - 1);
        if wanted != given {
            return Fault::at(
                format_at,
                format!("this format prints {wanted} of the arguments, and there are {given}"),
            );
        }
        for (argument, conversion) in arguments[1..].iter_mut().zip(conversions) {
            *argument = self.promote(*argument)?;
            let (ty, is_literal) = (self.ty(*argument), self.tree.string(*argument).is_some());
            if let Some(wanted) = conversion.wants(ty, is_literal).filter(|_| !ty.is_open()) {
                let message =
                    format!("`{}` prints {wanted}, and this is a `{ty}`", conversion.text);
                return Fault::at(self.tree[*argument].span.token(), message);
            }
        }
        self.add(at, ExprKind::Builtin(builtin, arguments.into()), Type::Scalar(Scalar::Int))
    }
}
