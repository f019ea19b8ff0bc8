//! Code for operators, conversions and the built-in functions on numbers, defined for all values.

use cl_syntax::tree::ExprId;
use cl_syntax::{Binary, Number, Scalar, Type, Unary};

use super::Printer;
use crate::misjudged::ONE;
use crate::prove::Guard;

pub(super) fn integer(value: i128, ty: Number) -> String {
    match ty.scalar {
        Scalar::Int if value >= 0 => value.to_string(),
        Scalar::Uint => format!("{value}u"),
        Scalar::Ulong => format!("{value}UL"),
        // The lowest `long` is no literal, so it is made from its bits.
        _ if value == i64::MIN.into() => format!("((long){}UL)", value as u64),
        _ => format!("(({ty}){value})"),
    }
}

/// The bits of `code` as the integers `to`, which have the same size.
fn reinterpret(code: &str, to: Number) -> String {
    if to.lanes == 1 { format!("({to}){code}") } else { format!("as_{to}({code})") }
}

impl Printer<'_> {
    /// Code that calls a small function on numbers, which is defined once for each type.
    ///
    /// `body` is an expression in the parameters `a`, `b` and `c`.
    pub(super) fn helper(
        &mut self,
        name: &str,
        result: Number,
        ty: Number,
        arguments: &[&str],
        body: impl FnOnce() -> String,
    ) -> String {
        let name = format!("{name}_of_{ty}");
        let call = format!("{name}({})", arguments.join(", "));
        self.helpers.entry(name).or_insert_with_key(|name| {
            let parameters = Vec::from_iter(
                ["a", "b", "c"][..arguments.len()].iter().map(|one| format!("{ty} {one}")),
            );
            format!(
                "static inline {result} {name}({}) {{ return {}; }}\n",
                parameters.join(", "),
                body()
            )
        });
        call
    }

    pub(super) fn unary(&mut self, operator: Unary, code: &str, ty: Number) -> String {
        match operator {
            Unary::Negate if ty.is_signed() && !self.frame.is_constant => {
                format!(
                    "({})",
                    reinterpret(&format!("(-{})", reinterpret(code, ty.unsigned())), ty)
                )
            }
            _ => format!("({}{code})", operator.spelling()),
        }
    }

    /// The `code` of the operand `id` of `operator`, or what hides it if it could be a counter's step.
    pub(super) fn step(&self, operator: Binary, id: ExprId, code: String) -> String {
        let is_step = operator == Binary::Add && self.tree[id].integer() == Some(1);
        match self.ty(id).number() {
            Some(ty) if is_step && self.hides_counters && !self.frame.is_constant => {
                format!("(({ty}){ONE})")
            }
            _ => code,
        }
    }

    /// C's own signed operator for the expression `id`, if that has been proved not to overflow.
    pub(super) fn unwrapped(
        &self,
        id: ExprId,
        operator: Binary,
        [a, b]: [&str; 2],
    ) -> Option<String> {
        // An idle work-item computes a call's arguments too, from whatever its variables hold.
        let is_proved =
            !self.has_masks && self.options.proof.removed.contains(&Guard::Wrapping(id));
        is_proved.then(|| format!("({a} {} {b})", operator.spelling()))
    }

    /// `ty` is the type of `a`. `known` is the value of `b`, if that is a constant.
    pub(super) fn binary(
        &mut self,
        operator: Binary,
        [a, b]: [&str; 2],
        ty: Number,
        known: Option<i128>,
    ) -> String {
        let (sign, bits) = (operator.spelling(), 8 * ty.scalar.size());
        let wrapping = |b: &str| {
            format!(
                "({})",
                reinterpret(&format!("({} {sign} {b})", reinterpret(a, ty.unsigned())), ty)
            )
        };
        match operator {
            _ if !ty.is_integer() || self.frame.is_constant => format!("({a} {sign} {b})"),
            Binary::Add | Binary::Subtract | Binary::Multiply if ty.is_signed() => {
                wrapping(&reinterpret(b, ty.unsigned()))
            }
            Binary::ShiftLeft | Binary::ShiftRight => {
                let count = known.map_or_else(
                    || format!("({b} & (char){})", bits - 1),
                    |count| (count as u64 % bits).to_string(),
                );
                if operator == Binary::ShiftLeft && ty.is_signed() && ty.lanes == 1 {
                    wrapping(&count)
                } else {
                    format!("({a} {sign} {count})")
                }
            }
            Binary::Divide | Binary::Remainder
                if known.is_none_or(|divisor| matches!(divisor, 0 | -1)) =>
            {
                let name = if operator == Binary::Divide { "quotient" } else { "remainder" };
                self.helper(name, ty, ty, &[a, b], || {
                    let lowest = integer(-1 << (bits - 1), ty.scalar.into());
                    let overflows = if ty.is_signed() {
                        format!(" | ((a == {lowest}) & (b == ({ty})(-1)))")
                    } else {
                        String::new()
                    };
                    format!("a {sign} (((b == ({ty})(0)){overflows}) ? ({ty})(1) : b)")
                })
            }
            _ => format!("({a} {sign} {b})"),
        }
    }

    /// Converts a number to another.
    pub(super) fn convert(&mut self, code: String, from: Number, to: &Type) -> String {
        match to.number() {
            _ if to.is_bool() => format!("({code} != 0)"),
            Some(to) if to.is_integer() && !from.is_integer() && !self.frame.is_constant => {
                self.saturate(&code, from, to, "")
            }
            Some(to) if to != from => format!("(({to})({code}))"),
            _ => code,
        }
    }

    /// Floats as integers, with 0 for NaN. `rounding` is a suffix such as `_rte`.
    fn saturate(&mut self, code: &str, from: Number, to: Number, rounding: &str) -> String {
        let body = || format!("convert_{to}_sat{rounding}(a == a ? a : ({from})(0))");
        self.helper(&format!("{to}{rounding}"), to, from, &[code], body)
    }

    /// A call of a built-in function whose result rests on its arguments alone. `ty` is that of the first.
    pub(super) fn pure_call(
        &mut self,
        name: &str,
        arguments: &[&str],
        ty: Number,
        result: Number,
    ) -> String {
        let unsigned = |code: &str| reinterpret(code, result);
        match (name, arguments) {
            ("mul24", &[a, b]) => self.binary(Binary::Multiply, [a, b], ty, None),
            ("mad24" | "mad_hi", &[a, b, c]) => {
                let product = self.pure_call(
                    if name == "mad24" { "mul24" } else { "mul_hi" },
                    &[a, b],
                    ty,
                    ty,
                );
                // Scalars smaller than `int` are promoted on the way.
                format!("(({ty})({}))", self.binary(Binary::Add, [&product, c], ty, None))
            }
            // The highest bit decides, and no proof should rest on a driver knowing that of a scalar.
            ("any" | "all", &[code]) if ty.lanes == 1 => format!("({code} < 0)"),
            ("abs", _) if ty.is_signed() => self.helper(name, result, ty, arguments, || {
                let negated = reinterpret(&format!("(-{})", unsigned("a")), ty);
                unsigned(&format!("max(a, {negated})"))
            }),
            ("abs_diff", _) if ty.is_signed() => self.helper(name, result, ty, arguments, || {
                format!("{} - {}", unsigned("max(a, b)"), unsigned("min(a, b)"))
            }),
            (_, &[code])
                if name.starts_with("convert_") && result.is_integer() && !ty.is_integer() =>
            {
                self.saturate(code, ty, result, name.find("_rt").map_or("", |start| &name[start..]))
            }
            // The fourth lane of three is undefined.
            (_, &[code]) if name.starts_with("as_") && ty.lanes == 3 => {
                format!("as_{result}({})", super::types::to_memory(code.into(), &ty.into()))
            }
            (_, &[code]) if name.starts_with("as_") => format!("as_{result}(({ty})({code}))"),
            _ => format!("{name}({})", arguments.join(", ")),
        }
    }
}
