//! Tests signed arithmetic for overflow, and each division of integers for a zero.

use cl_syntax::tree::ExprId;
use cl_syntax::{Binary, Number, Scalar};

use crate::GuardReason;
use crate::finding::Test;
use crate::print::arithmetic::integer;
use crate::print::{Check, Printer};

impl Printer<'_> {
    /// Prints the tests of the operator in `id`, if it needs any, and gives the code for its operands.
    ///
    /// `known` is the value of the second operand, if that is a constant.
    pub(in crate::print) fn tested_operands(
        &mut self,
        id: ExprId,
        operator: Binary,
        operands: [String; 2],
        ty: Number,
        known: Option<i128>,
    ) -> [String; 2] {
        if !self.is_sanitized() || !ty.is_integer() {
            return operands;
        }
        let (bits, zero) = (8 * ty.scalar.size(), format!("({ty})(0)"));
        let divides = matches!(operator, Binary::Divide | Binary::Remainder);
        let mut wrapped = || self.binary(operator, ["a", "b"], ty, None);
        let overflows = match operator {
            _ if !ty.is_signed() => None,
            Binary::Add => Some(("sum", format!("((a ^ {0}) & (b ^ {0})) < {zero}", wrapped()))),
            Binary::Subtract => {
                Some(("difference", format!("((a ^ b) & (a ^ {})) < {zero}", wrapped())))
            }
            Binary::Multiply => {
                Some(("product", format!("mul_hi(a, b) != {} >> {}", wrapped(), bits - 1)))
            }
            _ if divides && known.is_none_or(|divisor| divisor == -1) => {
                let lowest = integer(-1 << (bits - 1), ty.scalar.into());
                Some(("quotient", format!("(a == {lowest}) & (b == ({ty})(-1))")))
            }
            _ => None,
        };
        let may_be_zero = divides && known.is_none_or(|divisor| divisor == 0);
        let tests = Vec::from_iter(
            overflows
                .map(|(name, test)| (name, test, Test::Overflow(operator, ty)))
                .into_iter()
                .chain(may_be_zero.then(|| ("divisor", format!("b == {zero}"), Test::Divisor))),
        );
        if tests.is_empty() {
            return operands;
        }
        let [a, b] = operands.map(|code| {
            let kept = self.temporary(&ty.to_string());
            self.out.line(&format!("{kept} = {code};"));
            kept
        });
        let checks = tests.into_iter().map(|(name, code, test)| {
            let body = || if ty.lanes == 1 { code } else { format!("any({code})") };
            let shown = |operand: &str| if ty.lanes == 1 { operand.into() } else { "0".into() };
            Check {
                fails: self.helper(
                    &format!("is_bad_{name}"),
                    Scalar::Int.into(),
                    ty,
                    &[&a, &b],
                    body,
                ),
                span: self.tree[id].span,
                test,
                details: ["0".into(), shown(&a), shown(&b)],
                reason: GuardReason::Sanitizer,
            }
        });
        let checks = checks.collect();
        self.guarded(checks, false, ";");
        [a, b]
    }
}
