//! Prototypes and definitions of functions.

use std::collections::HashSet;
use std::sync::Arc;

use super::specifiers::Specifiers;
use super::{Attributes, Meaning, Parser};
use crate::error::{Fault, Result};
use crate::token::{Symbol, Symbols, Token};
use crate::tree::{Body, Flaw, Function, FunctionId, Stmt, StmtKind};
use crate::{Kernel, Parameter, RESULT, Signature, Type, limits};

/// What the statements of one function need to know of their surroundings.
pub(super) struct Frame {
    pub name: Arc<str>,
    /// The position of its body's first token.
    pub start: usize,
    pub result: Type,
    pub labels: HashSet<Symbol>,
    /// The label of each `goto`.
    pub gotos: Vec<Token>,
    /// The cases of the innermost `switch` so far, with `None` for `default`.
    pub cases: HashSet<Option<i128>>,
    pub enclosing: Enclosing,
}

/// The statements around the current one that a jump can leave or enter.
#[derive(Clone, Default)]
pub(super) struct Enclosing {
    pub has_loop: bool,
    /// The type that the innermost `switch` compares in.
    pub switch: Option<Type>,
    /// How many `else if`s lead to the current statement.
    pub links: usize,
}

impl Parser<'_> {
    /// Declares the function that `token` names, or adds to its earlier declaration.
    pub(super) fn function(
        &mut self,
        token: Token,
        signature: Arc<Signature>,
        specifiers: &Specifiers,
        attributes: &Attributes,
    ) -> Result<FunctionId> {
        let mut known = match self.names.get(token.symbol) {
            Some(Meaning::Functions(known)) => known.clone(),
            _ => Vec::new(),
        };
        if known.len() > limits::OVERLOADS && self.bodies.is_some() {
            return Fault::at(token, limits::exceeded("overloads of one name", limits::OVERLOADS));
        }
        let functions = &mut self.typer.tree.functions;
        let is_it = |id: &FunctionId| {
            let earlier = &functions[id.0 as usize];
            !(attributes.is_overloadable || earlier.is_overloadable)
                || takes_the_same(&earlier.signature, &signature)
        };
        let id = known.iter().copied().find(is_it).unwrap_or_else(|| {
            known.push(FunctionId(functions.len() as u32));
            functions.push(Function {
                name: self.cursor.symbols.spelling(token.symbol).clone(),
                signature: signature.clone(),
                is_kernel: false,
                group_size: None,
                sub_group_size: None,
                is_noinline: false,
                is_overloadable: attributes.is_overloadable,
                body: None,
                span: token.into(),
            });
            known[known.len() - 1]
        });
        let function = &mut functions[id.0 as usize];
        let earlier = &function.signature;
        let agrees =
            takes_the_same(earlier, &signature) && earlier.result.is_same(&signature.result);
        if !agrees
            && self.bodies.is_some_and(|bodies| !bodies.awaits_types)
            && !earlier.parameters.is_empty()
        {
            return Fault::at(token, format!("`{}` has had another type before", function.name));
        }
        function.is_kernel |= specifiers.is_kernel && !self.is_in_part
            || self.settings.function.as_deref() == Some(&function.name);
        function.is_noinline |= attributes.is_noinline;
        function.group_size = attributes.group_size.or(function.group_size);
        function.sub_group_size = attributes.sub_group_size.or(function.sub_group_size);
        self.names.declare(token.symbol, Meaning::Functions(known));
        Ok(id)
    }

    /// Reads or skips the body of the function that `token` names.
    pub(super) fn definition(
        &mut self,
        token: Token,
        id: FunctionId,
        signature: Arc<Signature>,
    ) -> Result<()> {
        let (start, depth) = (self.cursor.position, self.cursor.depth);
        self.cursor.skip_tree()?;
        let end = self.cursor.position;
        if self.bodies.is_none() {
            if self.typer.tree[id].is_kernel {
                let (name, place) = (self.name(token), self.place(token));
                let mut parameters = signature.parameters.clone();
                if self.settings.function.as_deref() == Some(&name) {
                    let (name, ty) = (RESULT.into(), signature.result.clone().into());
                    let result = Parameter { name, ty, is_aliased: false, place: place.clone() };
                    parameters = parameters.iter().cloned().chain([result]).collect();
                }
                self.unit.kernels.push(Kernel { name, parameters, place, offset: self.offset });
            }
            let [first, last] = [start, end - 1].map(|one| self.expansions.site(self.tokens[one]));
            self.unit.bodies.push(first..last);
            return Ok(());
        }
        self.cursor.position = start;
        let earlier = &self.typer.tree[id];
        let body = if earlier.body.is_some() {
            Fault::at(token, format!("`{}` is defined twice", earlier.name))
        } else {
            self.scoped(|parser| parser.body(token, &signature))
        };
        (self.cursor.position, self.cursor.depth, self.frame) = (end, depth, None);
        let function = &mut self.typer.tree.functions[id.0 as usize];
        (function.body, function.span) = (Some(body.map_err(Flaw::from)), token.into());
        function.signature = signature;
        Ok(())
    }

    fn body(&mut self, token: Token, signature: &Signature) -> Result<Body> {
        self.typer.doubts.clear();
        let mut parameters = Vec::new();
        for parameter in &*signature.parameters {
            let ty = parameter.ty.with(self.typer.complete(&parameter.ty.ty));
            let variable = self.typer.variable(token, parameter.name.clone(), ty);
            if let Some(name) = self.cursor.symbols.find(&parameter.name) {
                self.names.declare(name, Meaning::Variable(variable));
            }
            parameters.push(variable);
        }
        let (result, contracts) = (self.typer.plain(&signature.result), self.outer_contraction());
        self.frame = Some(Frame {
            name: self.name(token),
            start: self.cursor.position,
            result,
            labels: HashSet::new(),
            gotos: Vec::new(),
            cases: HashSet::new(),
            enclosing: Enclosing::default(),
        });
        let opening = self.cursor.peek().into();
        let mut statements = self.unscoped_block()?;
        if let Some(contracts) = contracts {
            statements = vec![Stmt {
                kind: StmtKind::Contracting(contracts, statements),
                span: token.into(),
            }];
        }
        let Frame { labels, gotos, .. } = &*self.frame();
        if let Some(&label) = gotos.iter().find(|label| !labels.contains(&label.symbol)) {
            return Fault::at(label, "this function has no such label");
        }
        Ok(Body { parameters, opening, statements, doubts: std::mem::take(&mut self.typer.doubts) })
    }

    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frame.as_mut().expect("statements are read only inside a function")
    }

    /// The pragmas that stand right before the next token.
    pub(super) fn pragmas_here(&self) -> impl Iterator<Item = &str> {
        let position = self.cursor.position;
        let later = &self.pragmas[self.pragmas.partition_point(|&(at, _)| at < position)..];
        let here = later.iter().take_while(move |&&(at, _)| at == position);
        here.map(|&(_, text)| &**self.cursor.symbols.spelling(text))
    }

    /// What the latest `#pragma OPENCL FP_CONTRACT` outside all functions has said.
    fn outer_contraction(&self) -> Option<bool> {
        let count = self.contractions.partition_point(|&(at, _)| at <= self.cursor.position);
        self.contractions[..count].last().map(|&(_, contracts)| contracts)
    }
}

/// The position and the state of each `#pragma OPENCL FP_CONTRACT` outside all functions.
pub(super) fn outer_contractions(
    pragmas: &[(usize, Symbol)],
    tokens: &[Token],
    symbols: &Symbols,
) -> Vec<(usize, bool)> {
    // Inside a function, that pragma is allowed only at the start of a block.
    let is_inner = |at: usize| at > 0 && tokens.get(at - 1).is_some_and(|token| token.is(b'{'));
    let outer = pragmas.iter().filter(|&&(at, _)| !is_inner(at));
    outer.filter_map(|&(at, text)| Some((at, contraction(symbols.spelling(text))?))).collect()
}

/// Whether `pragma` allows `a * b + c` to be fused, if it is about that.
pub(super) fn contraction(pragma: &str) -> Option<bool> {
    pragma.strip_prefix("FP_CONTRACT ").map(|state| state != "OFF")
}

fn takes_the_same(a: &Signature, b: &Signature) -> bool {
    let mut pairs = a.parameters.iter().zip(&*b.parameters);
    a.parameters.len() == b.parameters.len() && pairs.all(|(a, b)| a.ty.ty.is_same(&b.ty.ty))
}
