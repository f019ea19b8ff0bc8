//! The code that gives a contract the value which the kernel sees for a macro.

use cl_syntax::{Formula, Scalar};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::BinOp;

use super::compiler::Compiler;
use super::node::operator;
use super::visible::{VisibleValue, visible_float};
use crate::kernel::bind::binding::Binding;
use crate::kernel::bind::supplied;
use crate::kernel::emit::layout::{LayoutWriter, is_exact, scalar_variant};
use crate::kernel::emit::source;
use crate::kernel::input::MacroValue;

/// Writes the code for the value of one macro or constant of the source.
pub struct FormulaWriter<'c, 'a> {
    pub compiler: &'c mut Compiler<'a>,
    pub binding: &'a Binding,
    /// The indices of the `#[cl(define)]` arguments that the code reads.
    pub defines_read: Vec<usize>,
}

impl FormulaWriter<'_, '_> {
    /// Code for the runtime's `Leaf`, or `None` if some part of `visible` is not a number.
    pub fn leaf(&mut self, visible: &VisibleValue) -> Option<TokenStream> {
        let private = self.compiler.private.clone();
        Some(match visible {
            VisibleValue::Value(Formula::Open(name)) => self.given(name)?.0,
            VisibleValue::Value(Formula::Known(value, _)) => {
                let ty = if *value < 0 { quote!(i64) } else { quote!(u64) };
                self.compiler.add_operand(quote!((#value) as ::core::primitive::#ty))
            }
            _ => {
                let formula = self.visible(visible)?;
                quote!(#private::Leaf::Derived(const { &#formula }))
            }
        })
    }

    /// The `Leaf` for the macro `name`, if it is a known float.
    pub fn float(&mut self, name: &str) -> Option<TokenStream> {
        let (ty, value) = match self.binding.loaded.macros.iter().find(|one| one.name == name) {
            Some(given) => {
                let MacroValue::Text(define) = &given.value else { return None };
                let text = define.body().trim_matches(['(', ')']);
                let digits = text.trim_end_matches(['f', 'F']);
                (if digits == text { Scalar::Double } else { Scalar::Float }, digits.parse().ok()?)
            }
            None => visible_float(self.binding, name).map(|float| (float.ty, float.value))?,
        };
        let (ty, value) = (
            format_ident!("{}", ty.rust_name()),
            Literal::f64_suffixed(Some(value).filter(|value| value.is_finite())?),
        );
        Some(self.compiler.add_operand(quote!((#value) as ::core::primitive::#ty)))
    }

    fn visible(&mut self, visible: &VisibleValue) -> Option<TokenStream> {
        match visible {
            VisibleValue::Value(formula) => self.formula(formula),
            VisibleValue::Branch(test, sides) => {
                let parts =
                    [self.formula(test)?, self.visible(&sides[0])?, self.visible(&sides[1])?];
                let private = &self.compiler.private;
                Some(quote!(#private::Formula::Branch(&[#(#parts),*])))
            }
        }
    }

    /// Code for the runtime's `Formula`.
    fn formula(&mut self, formula: &Formula) -> Option<TokenStream> {
        let (krate, private) = (self.compiler.attribute.krate(), self.compiler.private.clone());
        let mut each = |parts: &[Formula]| -> Option<Vec<_>> {
            parts.iter().map(|part| self.formula(part)).collect()
        };
        let variant = match formula {
            Formula::Known(value, scalar) => {
                let scalar = scalar_variant(&krate, *scalar);
                quote!(Known(#value, #scalar))
            }
            Formula::Binary(spelling, parts) => {
                let parts = each(&**parts)?;
                let name = format_ident!("{}", operator(&syn::parse_str::<BinOp>(spelling).ok()?)?);
                quote!(Binary(#private::Operator::#name, &[#(#parts),*]))
            }
            Formula::Choice(parts) => {
                let parts = each(&**parts)?;
                quote!(Choice(&[#(#parts),*]))
            }
            Formula::Cast(scalar, inner) => {
                let scalar = if *scalar == Scalar::SignedChar { Scalar::Char } else { *scalar };
                let (scalar, inner) = (scalar_variant(&krate, scalar), self.formula(inner)?);
                quote!(Cast(#scalar, &#inner))
            }
            Formula::Enumerator(inner) => {
                let inner = self.formula(inner)?;
                quote!(Enumerator(&#inner))
            }
            Formula::Open(name) => {
                let (value, width) = self.given(name)?;
                let reach = self.compiler.add_operand(quote!(#width.reach()));
                quote!(Given(#value, #reach))
            }
            Formula::SizeOf(ty) => {
                let macros = &*self.binding.loaded.macros;
                let Compiler { attribute, function, .. } = *self.compiler;
                let supplied = &supplied::supplied(attribute, function, self.binding).ok()?;
                let layout = LayoutWriter { krate: &krate, macros, supplied }.of(ty).ok()?;
                if !is_exact(macros, ty) || ty.obstacle().is_some() {
                    return None;
                }
                let size =
                    self.compiler.add_operand(quote!(const { #private::size_in_c(#layout) }));
                let reach = self.compiler.add_operand(quote!(#private::Width::Ulong.reach()));
                quote!(Given(#size, #reach))
            }
        };
        Some(quote!(#private::Formula::#variant))
    }

    /// The `Leaf` and the `Width` of a macro that Rust gives as a number.
    fn given(&mut self, name: &str) -> Option<(TokenStream, TokenStream)> {
        let (macros, private) = (&self.binding.loaded.macros, self.compiler.private.clone());
        let position = macros.iter().position(|one| one.name == name)?;
        match &macros[position].value {
            MacroValue::Constant(constant) => Some((
                self.compiler.add_operand(constant.clone()),
                quote!(#private::Operand::width_in_c(#constant)),
            )),
            // `#[cl(define)]` parameters come last among both the macros and the arguments, in the
            // same order.
            MacroValue::Argument => {
                let index = self.compiler.arguments.len() - (macros.len() - position);
                let define = self.compiler.arguments[index].parameter();
                self.defines_read.push(index);
                let width = source::width(&self.compiler.attribute.krate(), define);
                (!define.is_text()).then(|| (quote!(#private::Leaf::Computed(#index)), width))
            }
            _ => None,
        }
    }
}
