//! `#[cl_kernel]`.
//!
//! [`attr`] and [`ast`] read the attribute and the declaration, and [`load`] the C. [`bind`]
//! compares the two as far as syntax can. Types may be aliases, so comparing those is left to
//! constant evaluation: [`declaration`] writes both sides down for it, and [`function`] writes the
//! function that launches.

use proc_macro2::TokenStream;
use quote::quote;

mod ast;
mod attr;
mod bind;
mod c_layout;
mod contract;
mod declaration;
mod function;
mod load;
mod macros;
mod options;
mod supply;

use ast::Function;
use attr::Attribute;

pub fn expand(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let (function, mut errors) = match Function::parse(item) {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };
    let attribute: Option<Attribute> = errors.keep(syn::parse2(attribute));
    let attribute = attribute.unwrap_or_default();
    match errors.finish().and_then(|()| bound(&attribute, &function)) {
        Ok(tokens) => tokens,
        Err(error) => {
            let (error, stub) = (error.into_compile_error(), function::stub(&attribute, &function));
            quote!(#error #stub)
        }
    }
}

fn bound(attribute: &Attribute, function: &Function) -> syn::Result<TokenStream> {
    let mut errors = crate::errors::Errors::default();
    errors.keep(function.check_vouching(attribute));
    let contracts = errors.keep(contract::compile(attribute, function));
    let binding = errors.keep(
        load::load(attribute, function).and_then(|loaded| bind::bind(attribute, function, loaded)),
    );
    errors.finish()?;
    let Some((contracts, binding)) = contracts.zip(binding) else {
        unreachable!("each has left an error")
    };

    let declaration = declaration::expand(attribute, function, &binding, &contracts)?;
    let function = function::expand(attribute, function, &binding, &contracts);
    Ok(quote!(#declaration #function))
}
