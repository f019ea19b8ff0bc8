//! The code that gives a contract the value which the kernel sees for a macro.

use cl_syntax::{Formula, Scalar};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::BinOp;

use super::compiler::Compiler;
use super::node::operator;
use super::seen::Seen;
use crate::kernel::bind::binding::Binding;
use crate::kernel::bind::supplied;
use crate::kernel::emit::layout::{Layouts, is_exact, scalar_variant};
use crate::kernel::emit::source;
use crate::kernel::input::ast::Slot;
use crate::kernel::input::macros::Meaning;

/// Writes the code for one name.
pub struct Writer<'c, 'a> {
    pub compiler: &'c mut Compiler<'a>,
    pub binding: &'a Binding,
    /// The slots of the `#[cl(define)]` parameters that the code reads.
    pub slots: Vec<usize>,
}

impl Writer<'_, '_> {
    /// The runtime's `Leaf`, or `None` if something in `seen` is no number.
    pub fn leaf(&mut self, seen: &Seen) -> Option<TokenStream> {
        let private = self.compiler.private.clone();
        Some(match seen {
            Seen::Value(Formula::Open(name)) => self.given(name)?.0,
            Seen::Value(Formula::Known(value, _)) => {
                let ty = if *value < 0 { quote!(i64) } else { quote!(u64) };
                self.compiler.add_operand(quote!((#value) as ::core::primitive::#ty))
            }
            _ => {
                let formula = self.seen(seen)?;
                quote!(#private::Leaf::Derived(const { &#formula }))
            }
        })
    }

    /// The `Leaf` for the macro `name`, if Rust gives it as the text of a float.
    pub fn float(&mut self, name: &str) -> Option<TokenStream> {
        let given = self.binding.loaded.macros.iter().find(|one| one.name == name)?;
        let Meaning::Text(define) = &given.meaning else { return None };
        let text = define.body().trim_matches(['(', ')']);
        let digits = text.trim_end_matches(['f', 'F']);
        let value = digits.parse().ok().filter(|value: &f64| value.is_finite())?;
        let ty = if digits == text { quote!(f64) } else { quote!(f32) };
        let value = Literal::f64_suffixed(value);
        Some(self.compiler.add_operand(quote!((#value) as ::core::primitive::#ty)))
    }

    fn seen(&mut self, seen: &Seen) -> Option<TokenStream> {
        match seen {
            Seen::Value(formula) => self.formula(formula),
            Seen::Branch(test, sides) => {
                let parts = [self.formula(test)?, self.seen(&sides[0])?, self.seen(&sides[1])?];
                let private = &self.compiler.private;
                Some(quote!(#private::Formula::Branch(&[#(#parts),*])))
            }
        }
    }

    /// The runtime's `Formula`.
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
                let layout = Layouts { krate: &krate, macros, supplied }.of(ty).ok()?;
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
        match &macros[position].meaning {
            Meaning::Constant(constant) => Some((
                self.compiler.add_operand(constant.clone()),
                quote!(#private::Operand::width(#constant)),
            )),
            // These come last among the macros and among the slots, in the same order.
            Meaning::Argument => {
                let index = self.compiler.slots.len() - (macros.len() - position);
                let define = Slot::parameter(self.compiler.slots[index]);
                self.slots.push(index);
                let width = source::width(&self.compiler.attribute.krate(), define);
                (!define.is_text()).then(|| (quote!(#private::Leaf::Computed(#index)), width))
            }
            _ => None,
        }
    }
}
