//! The built-in functions that access memory through a pointer.

use cl_syntax::tree::ExprId;
use cl_syntax::{Builtin, Effect, Qualified, Run, Scalar, Space, Type};

use super::builtin::LOCAL_LINEAR_ID;
use super::expression::Value;
use super::place::Place;
use super::pointer::{Pointer, bytes};
use super::sanitize::{Footprint, Origin, Use};
use super::types::{layout, qualifier};
use super::{Check, Printer};
use crate::{Report, Result};

/// For a `vload` or a `vstore` through `pointer`: the bytes of one step of its offset, the bytes that it
/// touches, and the alignment that its guard has to test.
pub(crate) fn extent(report: &Report, pointer: ExprId, run: Run) -> Result<(u64, u64, u64)> {
    let expr = &report.survey.tree[pointer];
    let size = layout(&expr.ty.ty.pointee().unwrap_or(&expr.ty).ty, expr.span)?.size;
    let step = size * u64::from(run.stride);
    Ok(match run.is_aligned {
        // Drivers access three aligned halves as four.
        true => (step, step, step),
        false => {
            let align = if report.pointers.irregular.contains(&pointer) { size } else { 1 };
            (step, size * u64::from(run.count), align)
        }
    })
}

impl<'r> Printer<'r> {
    /// What the expression `pointer` points to.
    fn pointee(&self, pointer: ExprId) -> &'r Qualified {
        self.tree[pointer].ty.ty.pointee().expect("the function's form has a pointer here")
    }

    /// The element at `index` from `start`, which is the value of an argument `pointer` of the call `id`.
    fn reached(
        &mut self,
        id: ExprId,
        pointer: ExprId,
        start: &Pointer,
        index: &str,
    ) -> Result<Place> {
        self.element(start, pointer, (index, Scalar::Ulong), self.pointee(pointer), id)
    }

    /// Prints `call` under its guards, and gives its result or else zero. `watching` goes in front of it.
    pub(super) fn guarded_call(
        &mut self,
        id: ExprId,
        checks: Vec<Check>,
        is_write: bool,
        [watching, call]: [&str; 2],
    ) -> Result<Value> {
        let result = if *self.ty(id) == Type::Void { String::new() } else { self.zeroed_for(id)? };
        let assigned = if result.is_empty() { "" } else { " = " };
        self.guarded(checks, is_write, &format!("{watching}{result}{assigned}{call};"));
        Ok(Value::of(result, self.ty(id)))
    }

    /// A variable for what `pointer` points to, and code for its address.
    fn stand_in(&mut self, pointer: ExprId) -> Result<(String, String)> {
        let ty = self.types.of_value(&self.pointee(pointer).ty, self.tree[pointer].span)?;
        let variable = self.temporary(&ty);
        self.out.line(&format!("{variable} = 0;"));
        Ok((format!("&{variable}"), variable))
    }

    /// `sincos` and its kin write to a variable, which is then assigned as any value is.
    pub(super) fn output(&mut self, id: ExprId, name: &str, arguments: &[ExprId]) -> Result<Value> {
        let (values, &[pointer]) = arguments.split_at(arguments.len() - 1) else { unreachable!() };
        let (codes, start) = (self.codes(values)?, self.pointer(pointer)?);
        let (address, variable) = self.stand_in(pointer)?;
        let result =
            self.evaluate(id, &format!("{name}({}, {address})", codes.join(", ")), false)?;
        let place = self.reached(id, pointer, &start, "0")?;
        let write = self.writing(&place, variable)?;
        self.guarded(place.checks, true, &write);
        Ok(result)
    }

    /// `vload4`, `vstore_half` and their kin.
    pub(super) fn transfer(
        &mut self,
        id: ExprId,
        name: &str,
        run: Run,
        arguments: &[ExprId],
    ) -> Result<Value> {
        let (values, &[offset, pointer]) = arguments.split_at(arguments.len() - 2) else {
            unreachable!()
        };
        let (mut codes, offset, start) =
            (self.codes(values)?, self.code(offset)?, self.pointer(pointer)?);
        let (ty, (step, width, align)) =
            (&self.pointee(pointer).ty, extent(self.report, pointer, run)?);
        let start = start.moved_by(&bytes((&offset, Scalar::Ulong), &format!("{step}UL"), step));
        let (address, checks) = self.run(&start, width, align, id);
        let (is_write, origin) = (!values.is_empty(), Origin::Pointer(pointer, start.space));
        codes.push("0".into());
        let call = |space: &str, address: &str| {
            format!("{name}({}, ({space}{} *){address})", codes.join(", "), ty.unaligned())
        };
        let value =
            (is_write && self.compares_writes(origin)).then(|| self.value_variable("ulong16", 128));
        if let Some(value) = &value {
            self.out.line(&format!("{};", call("private ", &format!("&{value}"))));
        }
        let (span, call) = (self.tree[id].span, call(qualifier(start.space), &address));
        let footprint = Footprint {
            origin,
            span,
            address,
            offsets: vec![0],
            width: width.to_string(),
            grain: layout(ty, span)?.size,
        };
        let kind = if is_write { Use::Write } else { Use::Read };
        let watching =
            self.watching((!is_write).then_some(id), &footprint, kind, value.as_deref())?;
        self.guarded_call(id, checks, is_write, [&watching, &call])
    }

    pub(super) fn atomic(
        &mut self,
        id: ExprId,
        builtin: &Builtin,
        arguments: &[ExprId],
    ) -> Result<Value> {
        let (pointer, start) = (arguments[0], self.pointer(arguments[0])?);
        let compares = builtin.effect == Effect::CompareExchange;
        let expected = compares.then(|| self.pointer(arguments[1])).transpose()?;
        let mut codes = self.codes(&arguments[1 + usize::from(compares)..])?;
        let mut write_back = None;
        if let Some(expected) = expected {
            let (address, variable) = self.stand_in(arguments[1])?;
            let place = self.reached(id, arguments[1], &expected, "0")?;
            let read = self.reading(id, &place, &variable)?;
            self.guarded(place.checks, false, &read);
            codes.insert(0, address);
            write_back = Some((expected, variable));
        }
        let place = self.reached(id, pointer, &start, "0")?;
        if self.is_sanitized() && &*builtin.name == "atomic_init" {
            // It is a plain write.
            let write = self.writing(&place, codes.remove(0))?;
            self.guarded(place.checks, true, &write);
            return Ok(Value::Nothing);
        }
        codes.insert(
            0,
            format!(
                "(volatile {}{} *)&{}",
                qualifier(start.space),
                self.pointee(pointer).ty.unaligned(),
                place.lvalue
            ),
        );
        let call = format!("{}({})", builtin.name, codes.join(", "));
        let sets = ["xchg", "store", "flag_clear", "atomic_exchange"]
            .iter()
            .any(|part| builtin.name.contains(part));
        let kind = match builtin.effect {
            Effect::AtomicLoad => Use::AtomicRead,
            _ if sets && !builtin.name.contains("cmp") => Use::AtomicSet,
            _ => Use::AtomicUpdate,
        };
        let watching = self.watching_atomic(&place, kind)?;
        let result =
            self.guarded_call(id, place.checks, kind != Use::AtomicRead, [&watching, &call])?;
        if let Some((expected, variable)) = write_back {
            let place = self.reached(id, arguments[1], &expected, "0")?;
            let write =
                format!("if (!{}) {}", result.clone().code(), self.writing(&place, variable)?);
            self.guarded(place.checks, true, &write);
        }
        Ok(result)
    }

    /// `async_work_group_copy`. Each work-item copies its share at once, and the wait is a barrier.
    pub(super) fn copy(&mut self, id: ExprId, arguments: &[ExprId]) -> Result<Value> {
        let (to, from) = (self.pointer(arguments[0])?, self.pointer(arguments[1])?);
        let (numbers, index) = (self.codes(&arguments[2..])?, self.temporary("ulong"));
        let strided = |pointer: &Pointer| match &numbers[..] {
            [_, stride, _] if pointer.space != Some(Space::Local) => {
                format!("({index} * {stride})")
            }
            _ => index.clone(),
        };
        let step = "get_local_size(0) * get_local_size(1) * get_local_size(2)";
        self.toggle_copy();
        self.out.line(&format!("for ({index} = {LOCAL_LINEAR_ID}; {index} < {} && s->me.site == 0; {index} += {step}) {{", numbers[0]));
        let (_, variable) = self.stand_in(arguments[1])?;
        let place = self.reached(id, arguments[1], &from, &strided(&from))?;
        let read = self.reading(id, &place, &variable)?;
        self.guarded(place.checks, false, &read);
        let place = self.reached(id, arguments[0], &to, &strided(&to))?;
        let write = self.writing(&place, variable)?;
        self.guarded(place.checks, true, &write);
        self.out.line("}");
        self.toggle_copy();
        Ok(Value::Code("0".into()))
    }
}
