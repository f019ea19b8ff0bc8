//! A recursive-descent parser, which reads either the top-level declarations alone or everything.
//!
//! [`declarations`] skips function bodies, and takes an expression that it cannot read for an unknown
//! value. So nothing in a body can keep a kernel's signature from being read. [`everything`] builds the
//! [`Tree`], in which a mistake in one function is kept with that function.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::cursor::Cursor;
use crate::error::{Fault, Result};
use crate::int::Int;
use crate::preprocess::{Expansions, Preprocessor, Snapshot};
use crate::read::{PART_END, PART_START};
use crate::scope::Scopes;
use crate::token::{Symbol, Token};
use crate::tree::{FunctionId, Tree, VariableId};
use crate::typing::Typer;
use crate::{
    Definition, Error, Foreign, Formula, Place, Qualified, Record, Settings, Source, Type, Unit,
    limits,
};

mod attribute;
mod constant;
mod declaration;
mod declarator;
mod expression;
mod function;
mod initializer;
mod missing;
mod named;
mod packing;
mod primary;
mod specifiers;
mod statement;
mod tagged;

use attribute::Attributes;
use function::Frame;
use missing::Missing;
use packing::Packing;

/// How the bodies of a source are to be read.
#[derive(Clone, Copy)]
pub(crate) struct Bodies {
    /// Whether Rust is yet to give the source types and enum constants.
    pub awaits_types: bool,
    /// Whether a literal such as `1.0` is a `double`, and not a `float`.
    pub has_double_literals: bool,
    pub has_generic_pointers: bool,
}

pub(crate) fn declarations(
    tokens: &[Token],
    macros: &[Snapshot],
    preprocessor: &Preprocessor,
    source: &Source,
    settings: &Settings,
) -> Result<Unit, Error> {
    let mut parser = Parser::new(tokens, preprocessor, source, settings, None);
    let (expander, symbols) = (&preprocessor.expander, parser.cursor.symbols);
    let mut mentioned = vec![false; symbols.len()];
    let enum_keyword = symbols.find("enum").map_or(u32::MAX, |symbol| symbol.0);
    let mut local_enums = Vec::new();
    while !parser.cursor.is_at_end() {
        let start = parser.cursor.position;
        parser.offset = parser.expansions.site(tokens[start]) as usize;
        parser.top_level().map_err(|fault| preprocessor.explain(&fault))?;
        for token in &tokens[start..parser.cursor.position] {
            if token.symbol.0 == enum_keyword
                && let Some(body) = parser.unit.bodies.last()
                && body.contains(&parser.expansions.site(*token))
                && let Some(position) = tokens.element_offset(token)
            {
                local_enums.push((position, body.clone()));
            }
            if token.is_identifier()
                && !std::mem::replace(&mut mentioned[token.symbol.0 as usize], true)
            {
                parser.unit.mentions.insert(symbols.spelling(token.symbol).clone(), parser.offset);
            }
        }
    }
    parser.unit.macros = expander.macros.own().map(|name| symbols.spelling(name).clone()).collect();
    let mut unit = parser.finish();
    macros.iter().for_each(|snapshot| parser.add_macro(snapshot, &mut unit));
    for (position, body) in local_enums {
        parser.add_local_enum(position, body, &mut unit);
    }
    Ok(unit)
}

/// The tree, less what it needs to show a place in the source.
pub(crate) fn everything(
    tokens: &[Token],
    preprocessor: &Preprocessor,
    source: &Source,
    settings: &Settings,
    bodies: Bodies,
) -> Result<Tree, Error> {
    let mut parser = Parser::new(tokens, preprocessor, source, settings, Some(bodies));
    parser.typer.tree.has_generic_pointers = bodies.has_generic_pointers;
    while !parser.cursor.is_at_end() {
        parser.bound_parts();
        parser.top_level().map_err(|fault| preprocessor.explain(&fault))?;
    }
    let pragmas = parser.pragmas.iter().map(|&(_, text)| parser.cursor.symbols.spelling(text));
    let enabled =
        pragmas.filter_map(|text| text.strip_prefix("EXTENSION ")?.strip_suffix(" : enable"));
    parser.typer.tree.extensions = enabled.map(Arc::from).collect();
    Ok(parser.typer.tree)
}

/// What a name stands for, unless it is a tag or a label.
enum Meaning {
    Type(Qualified),
    Variable(VariableId),
    /// An enum constant, with its value, or else with its formula if it has one.
    Constant(Option<Int>, Option<Formula>),
    /// There are several if they are `overloadable`.
    Functions(Vec<FunctionId>),
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    /// The whole source, while the cursor may be in a macro.
    tokens: &'a [Token],
    source: &'a Source,
    expansions: &'a Expansions,
    settings: &'a Settings,
    /// `None` if bodies are skipped.
    bodies: Option<Bodies>,
    pragmas: &'a [(usize, Symbol)],
    packing: Packing,
    typer: Typer<'a>,
    names: Scopes<Meaning>,
    /// The function whose body is being read.
    frame: Option<Frame>,
    /// Where each `#pragma OPENCL FP_CONTRACT` outside the functions stands, and what it says.
    contractions: Vec<(usize, bool)>,
    /// The kernels of a [part](crate::part_bounds) count as plain functions.
    is_in_part: bool,
    missing: Missing,
    /// Attributes that a tag was given before its definition.
    tag_attributes: HashMap<Arc<str>, Attributes>,
    /// While bodies are skipped: the constant variables whose value rests on an open macro.
    formulas: HashMap<VariableId, Formula>,
    /// While bodies are skipped: where the initializer of each array without a length starts. Few
    /// are ever counted.
    initializers: HashMap<VariableId, usize>,
    /// What [`Unit::foreign`] holds.
    foreign: HashSet<Foreign>,
    /// Where the current top-level declaration starts.
    offset: usize,
    unit: Unit,
}

impl<'a> Parser<'a> {
    fn new(
        tokens: &'a [Token],
        preprocessor: &'a Preprocessor,
        source: &'a Source,
        settings: &'a Settings,
        bodies: Option<Bodies>,
    ) -> Self {
        let symbols = &*preprocessor.expander.symbols;
        Self {
            cursor: Cursor::new(tokens, symbols),
            tokens,
            source,
            expansions: &preprocessor.expander.expansions,
            settings,
            bodies,
            pragmas: &preprocessor.pragmas,
            packing: Packing::new(&preprocessor.pragmas, symbols),
            typer: Typer::new(symbols),
            names: Scopes::new(symbols),
            frame: None,
            contractions: function::outer_contractions(&preprocessor.pragmas, tokens, symbols),
            is_in_part: false,
            missing: Missing::default(),
            tag_attributes: HashMap::new(),
            formulas: HashMap::new(),
            initializers: HashMap::new(),
            foreign: HashSet::new(),
            offset: 0,
            unit: Unit::default(),
        }
    }

    fn place(&self, token: Token) -> Place {
        self.source.place(self.expansions.site(token))
    }

    fn name(&self, token: Token) -> Arc<str> {
        self.cursor.symbols.spelling(token.symbol).clone()
    }

    fn typedef_named(&self, name: Symbol) -> Option<&Qualified> {
        if let Meaning::Type(ty) = self.names.get(name)? { Some(ty) } else { None }
    }

    /// Whether a name that the source does not declare may be one of Rust's.
    fn awaits_types(&self) -> bool {
        self.bodies.is_none_or(|bodies| bodies.awaits_types)
    }

    /// Reads something in a scope of its own.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let open = (self.names.enter(), self.typer.tags.enter());
        let result = read(self);
        self.names.leave(open.0);
        self.typer.tags.leave(open.1);
        result
    }

    /// Opens or closes the scope of a [part](crate::part_bounds), if one starts or ends before the next token.
    fn bound_parts(&mut self) {
        let last = self.pragmas_here().filter(|text| [PART_START, PART_END].contains(text)).last();
        if let Some(is_start) = last.map(|text| text == PART_START) {
            self.names.leave(0);
            self.typer.tags.leave(0);
            self.tag_attributes.clear();
            self.is_in_part = is_start;
            if is_start {
                self.names.enter();
                self.typer.tags.enter();
            }
        }
    }

    fn define(&mut self, name: Foreign, ty: Type, token: Token) {
        let (place, offset) = (self.place(token), self.offset);
        self.unit.definitions.push(Definition { name, ty, place, offset });
    }

    /// A type that is not defined, so far.
    fn foreign(&mut self, foreign: Foreign, token: Token) -> Type {
        if self.foreign.insert(foreign.clone()) {
            self.unit.foreign.push((foreign.clone(), self.place(token)));
        }
        Type::Foreign(foreign)
    }

    fn within_limits(&self, ty: Type) -> Result<Type> {
        match ty.complexity() {
            (depth, _) if depth > limits::NESTING => self.cursor.too_deep(),
            (_, fields) if fields > limits::FIELDS => {
                let message = limits::exceeded("fields in one type", limits::FIELDS);
                Fault::at(self.cursor.peek(), message)
            }
            _ => Ok(ty),
        }
    }

    /// Resolves the tags that were used before their definitions.
    fn finish(&mut self) -> Unit {
        let mut unit = std::mem::take(&mut self.unit);
        for definition in &mut unit.definitions {
            definition.ty = self.typer.complete(&definition.ty);
            let Foreign { tag, name } = &definition.name;
            let typedef = self.cursor.symbols.find(name).and_then(|name| self.typedef_named(name));
            if let (None, Some(typedef)) = (tag, typedef) {
                Qualified { ty: definition.ty.clone(), ..*typedef }.lend_name(name, false);
            }
        }
        let is_defined =
            |foreign: &Foreign| foreign.tag.is_some() && self.typer.tag(&foreign.name).is_some();
        unit.foreign.retain(|(foreign, _)| !is_defined(foreign));
        self.foreign = unit.foreign.iter().map(|(foreign, _)| foreign.clone()).collect();
        let mut searched = HashSet::new();
        for kernel in &mut unit.kernels {
            for parameter in Arc::make_mut(&mut kernel.parameters) {
                let mut element = &mut parameter.ty.ty;
                while let Type::Pointer(pointee) = element {
                    element = &mut Arc::make_mut(pointee).ty;
                }
                *element = self.typer.complete(element);
                // A kernel needs even an opaque struct to be defined.
                undefined_parts(element, &mut searched, &mut |foreign| {
                    if self.foreign.insert(foreign.clone()) {
                        unit.foreign.push((foreign.clone(), parameter.place.clone()));
                    }
                });
            }
        }
        unit
    }
}

/// Visits the undefined types that a value of `ty` holds. What it only points to is not among them.
fn undefined_parts(
    ty: &Type,
    searched: &mut HashSet<*const Record>,
    visit: &mut impl FnMut(&Foreign),
) {
    match ty.innermost() {
        Type::Foreign(foreign) => visit(foreign),
        Type::Record(record) if searched.insert(Arc::as_ptr(record)) => {
            record.fields.iter().for_each(|field| undefined_parts(&field.ty, searched, visit));
        }
        _ => {}
    }
}

impl Qualified {
    /// Makes `typedef` the name of this struct or enum, unless it has a better one.
    fn lend_name(&self, typedef: &Arc<str>, is_aligned: bool) {
        let names = match &self.ty {
            Type::Record(record) => &record.names,
            Type::Enum(definition) => &definition.names,
            _ => return,
        };
        // A typedef that adds anything is another type than the tag, and cannot stand for it.
        let adds = is_aligned || self.is_const || self.is_volatile || self.space.is_some();
        if !adds || names.tag.is_none() {
            let _ = names.typedef.set(typedef.clone());
        }
    }
}
