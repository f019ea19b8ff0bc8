//! A struct or union that can have a C typedef.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Data, DeriveInput, Member, Type, Visibility};

use super::attr::{Options, Repr};
use crate::errors::{Errors, fail};
use crate::spelling::{has_identifier, last_segment, unfit};

pub struct Record<'a> {
    pub input: &'a DeriveInput,
    pub krate: TokenStream,
    pub c_name: String,
    pub repr: Repr,
    pub pod: bool,
    /// Without the markers, which are `PhantomData` and `AlignTo`.
    pub fields: Vec<Field<'a>>,
    /// The markers that stand before no field.
    pub markers: Vec<&'a Type>,
}

pub struct Field<'a> {
    pub member: Member,
    /// Empty if it is anonymous.
    pub c_name: String,
    pub ty: &'a Type,
    pub vis: &'a Visibility,
    /// The markers just before it.
    pub markers: Vec<&'a Type>,
}

impl<'a> Record<'a> {
    pub fn parse(input: &'a DeriveInput) -> syn::Result<Self> {
        let ident = &input.ident;
        let declared: Vec<&syn::Field> = match &input.data {
            Data::Struct(data) => data.fields.iter().collect(),
            Data::Union(data) => data.fields.named.iter().collect(),
            Data::Enum(_) => {
                let cause = "a kernel can write any bits, and most are no variant of an enum";
                let remedy =
                    format!("derive `ClEnum` instead, and store `cl_runtime::Enum<{ident}>`");
                fail!(ident, "{cause}; {remedy}, which checks the number");
            }
        };
        let options = Options::parse(&input.attrs, &["name", "pod", "crate"])?;
        let repr = Repr::parse(&input.attrs)?;

        let mut errors = Errors::default();
        let c_name = errors.keep(options.c_name_of(ident)).unwrap_or_default();
        if !repr.c && !repr.transparent {
            errors.at(ident, format!("Rust may reorder the fields of `{ident}`; add `#[repr(C)]`"));
        }
        let mut fields: Vec<Field> = Vec::new();
        let is_marker = |field: &syn::Field| {
            last_segment(&field.ty)
                .is_some_and(|(name, _)| name == "PhantomData" || name == "AlignTo")
        };
        let mut markers = Vec::new();
        for (index, field) in declared.iter().enumerate() {
            if is_marker(field) {
                markers.push(&field.ty);
                continue;
            }
            let Some(mut field) = errors.keep(Field::parse(index, field, &repr)) else { continue };
            if !repr.transparent {
                field.markers = std::mem::take(&mut markers);
            }
            let name = &field.c_name;
            if !name.is_empty() && fields.iter().any(|earlier| earlier.c_name == *name) {
                let message = format!("two fields are both called `{name}` in OpenCL C");
                errors.at(&field.member, message);
            }
            fields.push(field);
        }
        if declared.iter().all(|field| is_marker(field)) {
            errors.at(ident, "OpenCL C has no empty structs; add a field, such as `unused: u8`");
        }
        if let (true, [_, extra, ..]) = (repr.transparent, &fields[..]) {
            let message = "a transparent struct holds one field, and beside it only `PhantomData`";
            errors.at(extra.ty, message);
        }
        errors.finish()?;
        if let Some(lifetime) = input.generics.lifetimes().next() {
            fail!(lifetime, "what lives on a device cannot borrow; remove the lifetime");
        }
        Ok(Self { input, krate: options.krate(), c_name, repr, pod: options.pod, fields, markers })
    }

    pub fn is_union(&self) -> bool {
        matches!(self.input.data, Data::Union(_))
    }

    pub fn all_markers(&self) -> impl Iterator<Item = &'a Type> {
        self.fields.iter().flat_map(|field| &field.markers).chain(&self.markers).copied()
    }

    pub fn has_align_to(&self) -> bool {
        self.all_markers().any(|ty| last_segment(ty).is_some_and(|(name, _)| name == "AlignTo"))
    }

    pub fn is_generic(&self) -> bool {
        !self.input.generics.params.is_empty()
    }

    /// Whether `ty` has one of the record's generic parameters in it.
    pub fn varies(&self, ty: &Type) -> bool {
        let generics = &self.input.generics;
        has_identifier(ty.to_token_stream(), &|ident, _| {
            generics.type_params().any(|parameter| parameter.ident == *ident)
                || generics.const_params().any(|parameter| parameter.ident == *ident)
        })
    }
}

impl<'a> Field<'a> {
    fn parse(index: usize, field: &'a syn::Field, repr: &Repr) -> syn::Result<Self> {
        let options = Options::parse(&field.attrs, &["name", "anonymous"])?;
        if let Some(why) = unfit(&field.ty) {
            fail!(&field.ty, "{why}");
        }
        let c_name = match &field.ident {
            _ if options.anonymous && repr.packed > Some(1) => {
                let remedy = "use `packed` without a number, or a named field";
                fail!(field, "C cannot realign an anonymous member; {remedy}")
            }
            // The field of a transparent struct does not appear in C.
            _ if options.anonymous || repr.transparent => String::new(),
            Some(ident) => options.c_name_of(ident)?,
            None => options.c_name(format!("_{index}"), field)?,
        };
        let member = field.ident.clone().map_or_else(|| index.into(), Member::Named);
        Ok(Self { member, c_name, ty: &field.ty, vis: &field.vis, markers: Vec::new() })
    }
}
