//! `#[derive(ClStruct)]` and `#[derive(ClEnum)]`.

use proc_macro2::TokenStream;
use syn::DeriveInput;

mod ast;
mod attr;
mod enumeration;
mod expand;
mod pod;

use crate::spelling::exempt_from_case_lints;

pub fn record(mut input: DeriveInput) -> TokenStream {
    exempt_from_case_lints(&mut input.generics);
    match ast::Record::parse(&input) {
        Ok(record) => expand::record(&record),
        Err(error) => {
            TokenStream::from_iter([error.into_compile_error(), expand::fallback(&input)])
        }
    }
}

pub fn enumeration(input: &DeriveInput) -> TokenStream {
    enumeration::expand(input).unwrap_or_else(syn::Error::into_compile_error)
}
