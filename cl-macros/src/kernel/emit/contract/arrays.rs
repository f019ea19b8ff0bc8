//! What a contract can ask of an array.

use quote::{format_ident, quote};
use syn::{BinOp, Expr, Member};

use super::compiler::Compiler;
use super::node::Node;
use crate::errors::fail;
use crate::kernel::input::{MAX_RANK, Rank, RustParameter};
use crate::spelling::tidy;

/// When two shapes of dynamic rank differ, the error lists their first four axes.
const SHOWN_AXES: usize = 4;

pub const GRAMMAR: &str = "of an array a contract knows `shape()[axis]`, `strides()[axis]`, `ndim()`, `len()` and `is_empty()`, \
    and it can compare two `shape()`s with `==`";

impl<'a> Compiler<'a> {
    /// Compiles a question about an array, such as `a.shape()[0]`. `None` for any other expression.
    pub fn of_array(&mut self, expr: &Expr) -> syn::Result<Option<Node>> {
        Ok(Some(match expr {
            Expr::Index(index)
                if let Some((array, Rank(rank), list)) = self.property(&index.expr) =>
            {
                let (name, rank) = (&array.ident, rank.unwrap_or(MAX_RANK));
                if list != "shape" && list != "strides" {
                    fail!(expr, "{GRAMMAR}");
                }
                match tidy(&index.index).parse() {
                    Ok(axis) if axis < rank => self.axis(array, &list, axis),
                    _ => fail!(&index.index, "an axis of `{name}` is a literal below {rank}"),
                }
            }
            Expr::Binary(binary)
                if let (BinOp::Eq(_), Some(left), Some(right)) =
                    (binary.op, self.property(&binary.left), self.property(&binary.right))
                    && left.2 == "shape"
                    && right.2 == "shape" =>
            {
                let axes = match (left.1, right.1) {
                    (Rank(Some(a)), Rank(Some(b))) if a != b => fail!(expr, "their ranks differ"),
                    (Rank(a), Rank(b)) => a.or(b).unwrap_or(MAX_RANK),
                };
                let mut all = self.integer(1);
                if left.1.0.is_none() || right.1.0.is_none() {
                    let [a, b] = [left.0, right.0].map(|array| self.field(array, "ndim", "rank"));
                    all = self.binary("Eq", a, b);
                }
                for axis in 0..axes {
                    let shown = self.leaves.len();
                    let [a, b] = [left.0, right.0].map(|array| self.axis(array, "shape", axis));
                    all = self.binary("And", all, self.binary("Eq", a, b));
                    if axes == MAX_RANK && axis >= SHOWN_AXES {
                        self.leaves.truncate(shown);
                    }
                }
                all.shown_as(format!("{} == {}", tidy(&binary.left), tidy(&binary.right)))
            }
            _ if let Some((array, _, name)) = self.property(expr) => match &*name {
                "len" => self.field(array, "len", "len"),
                "ndim" => self.field(array, "ndim", "rank"),
                "is_empty" => {
                    let len = self.field(array, "len", "len");
                    self.is_zero(len).shown_as(tidy(expr))
                }
                _ => fail!(expr, "{GRAMMAR}"),
            },
            _ => return Ok(None),
        }))
    }

    /// The array, its rank and the name in `array.name()` or `array.name`.
    fn property(&self, expr: &Expr) -> Option<(&'a RustParameter, Rank, String)> {
        let (base, name) = match expr {
            Expr::Group(group) => return self.property(&group.expr),
            Expr::MethodCall(call) if call.args.is_empty() => (&call.receiver, &call.method),
            Expr::Field(field) if let Member::Named(name) = &field.member => (&field.base, name),
            _ => return None,
        };
        let (_, array) = self.parameter(base)?;
        Some((array, array.rank?, name.to_string()))
    }

    fn field(&mut self, array: &RustParameter, method: &str, field: &str) -> Node {
        let (axes, field) = (array.axes_ident(), format_ident!("{field}"));
        let text = format!("{}.{method}()", array.ident);
        self.operand(text, array.ident.span(), quote!(#axes.#field))
    }

    fn axis(&mut self, array: &RustParameter, list: &str, axis: usize) -> Node {
        let (axes, field) = (array.axes_ident(), format_ident!("{list}"));
        let text = format!("{}.{list}()[{axis}]", array.ident);
        let node = self.operand(text, array.ident.span(), quote!(#axes.#field[#axis]));
        self.non_negative(node)
    }
}
