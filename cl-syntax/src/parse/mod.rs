//! A parser of top-level declarations. It skips function bodies and initializers.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::constant::Value;
use crate::cursor::Cursor;
use crate::error::{Fault, Result};
use crate::preprocess::{Expansions, Preprocessor, Snapshot};
use crate::token::Token;
use crate::{
    Definition, Error, Foreign, Formula, Kernel, Length, Place, Qualified, Record, Settings,
    Source, Type, Unit, limits,
};

mod attribute;
mod declarator;
mod expression;
mod named;
mod operand;
mod packing;
mod specifiers;
mod tagged;

use attribute::Attributes;
use packing::Packing;
use specifiers::Context;

pub(crate) fn parse(
    tokens: &[Token],
    macros: &[Snapshot],
    preprocessor: &Preprocessor,
    source: &Source,
    settings: &Settings,
) -> Result<Unit, Error> {
    let expander = &preprocessor.expander;
    let symbols = &*expander.symbols;
    let mut parser = Parser {
        cursor: Cursor::new(tokens, symbols),
        tokens,
        source,
        expansions: &expander.expansions,
        settings,
        packing: Packing::new(&preprocessor.packings, symbols),
        typedefs: HashMap::new(),
        tags: HashMap::new(),
        tag_attributes: HashMap::new(),
        constants: HashMap::new(),
        formulas: HashMap::new(),
        variables: HashMap::new(),
        initializers: HashMap::new(),
        parameters: HashMap::new(),
        kernel_names: HashSet::new(),
        foreign: HashSet::new(),
        offset: 0,
        unit: Unit::default(),
    };
    let mut mentioned = vec![false; symbols.len()];
    let enum_keyword = symbols.find("enum").map_or(u32::MAX, |symbol| symbol.0);
    let mut local_enums = Vec::new();
    while !parser.cursor.is_at_end() {
        let start = parser.cursor.position;
        parser.offset = parser.expansions.site(tokens[start]) as usize;
        parser.declaration().map_err(|fault| preprocessor.explain(&fault))?;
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

struct Parser<'a> {
    cursor: Cursor<'a>,
    /// The whole source, while the cursor may be in a macro.
    tokens: &'a [Token],
    source: &'a Source,
    expansions: &'a Expansions,
    settings: &'a Settings,
    packing: Packing,
    typedefs: HashMap<Rc<str>, Qualified>,
    tags: HashMap<Rc<str>, Type>,
    /// Attributes that a tag was given before its definition.
    tag_attributes: HashMap<Rc<str>, Attributes>,
    /// Enum constants, and `constant` integers, which compilers fold as if they were.
    constants: HashMap<Rc<str>, Value>,
    /// Those of the constants whose value rests on an open macro.
    formulas: HashMap<Rc<str>, Formula>,
    variables: HashMap<Rc<str>, Qualified>,
    /// Where the initializer of each array without a length starts. Few are ever counted.
    initializers: HashMap<Rc<str>, usize>,
    /// The parameters so far of the current declaration, which hide variables.
    parameters: HashMap<Rc<str>, Qualified>,
    /// Functions that a prototype has made kernels.
    kernel_names: HashSet<Rc<str>>,
    /// What [`Unit::foreign`] holds.
    foreign: HashSet<Foreign>,
    /// Where the current top-level declaration starts.
    offset: usize,
    unit: Unit,
}

impl Parser<'_> {
    fn place(&self, token: Token) -> Place {
        self.source.place(self.expansions.site(token))
    }

    fn name(&self, token: Token) -> Rc<str> {
        self.cursor.symbols.spelling(token.symbol).clone()
    }

    /// Skips an empty declaration, a static assertion or an `asm`, if one is next.
    fn skip_non_declaration(&mut self) -> Result<bool> {
        if let "_Static_assert" | "static_assert" | "asm" | "__asm" | "__asm__" = self.cursor.word()
            && self.cursor.ahead(1).is(b'(')
        {
            self.cursor.skip_to(b";")?;
        }
        Ok(self.cursor.eat(b';'))
    }

    fn declaration(&mut self) -> Result<()> {
        if self.skip_non_declaration()? {
            return Ok(());
        }
        let specifiers = self.specifiers(Context::File)?;
        if self.cursor.eat(b';') {
            // `struct Handle;` says that the struct is opaque on purpose.
            if let Type::Foreign(foreign @ Foreign { tag: Some(_), .. }) = &specifiers.ty.ty {
                self.tags.insert(foreign.name.clone(), specifiers.ty.ty.clone());
            }
            return Ok(());
        }
        loop {
            let declarator = self.declarator(&specifiers)?;
            let Some(token) = declarator.name else {
                return self.cursor.expected("a name");
            };
            let name = self.name(token);
            self.parameters = HashMap::new();
            if specifiers.is_typedef {
                self.typedef(token, declarator.ty, declarator.attributes.aligned)?;
            } else if let Type::Function(parameters) = declarator.ty.ty {
                let is_kernel = specifiers.is_kernel || self.kernel_names.contains(&name);
                if self.cursor.peek().is(b'{') {
                    if is_kernel {
                        let (place, offset) = (self.place(token), self.offset);
                        self.unit.kernels.push(Kernel { name, parameters, place, offset });
                    }
                    return self.body();
                }
                self.kernel_names.extend(is_kernel.then_some(name));
            } else {
                self.variable(token, declarator.ty)?;
            }
            if !self.cursor.eat(b',') {
                return self.end_of(&specifiers, b';');
            }
        }
    }

    fn body(&mut self) -> Result<()> {
        let start = self.expansions.site(self.cursor.peek());
        self.cursor.skip_tree()?;
        let end = self.expansions.site(self.cursor.tokens[self.cursor.position - 1]);
        self.unit.bodies.push(start..end);
        Ok(())
    }

    fn typedef(&mut self, token: Token, mut ty: Qualified, aligned: Option<Length>) -> Result<()> {
        let name = self.name(token);
        ty.ty = self.complete(&ty.ty);
        ty.lend_name(&name, aligned.is_some());
        // A repeated typedef keeps the alignment of the first.
        let earlier = match self.typedefs.get(&name).map(|earlier| &earlier.ty) {
            Some(Type::Aligned(_, alignment)) => Some(alignment.clone()),
            _ => None,
        };
        if let Some(alignment) = aligned.or(earlier) {
            ty.ty = self.within_limits(Type::Aligned(ty.ty.into(), alignment))?;
        }
        self.define(Foreign { tag: None, name: name.clone() }, ty.ty.clone(), token);
        self.typedefs.insert(name, ty);
        Ok(())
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

    /// `ty` with the tag in it resolved, if that has been defined since it was named.
    fn complete(&self, ty: &Type) -> Type {
        match ty {
            Type::Foreign(Foreign { tag: Some(_), name }) => {
                self.tags.get(name).unwrap_or(ty).clone()
            }
            Type::Array(element, length) => {
                Type::Array(self.complete(element).into(), length.clone())
            }
            Type::Aligned(inner, alignment) => {
                Type::Aligned(self.complete(inner).into(), alignment.clone())
            }
            Type::Pipe(packet) => Type::Pipe(self.complete(packet).into()),
            _ => ty.clone(),
        }
    }

    /// Resolves the tags that were used before their definitions.
    fn finish(&mut self) -> Unit {
        let mut unit = std::mem::take(&mut self.unit);
        for definition in &mut unit.definitions {
            definition.ty = self.complete(&definition.ty);
            let Foreign { tag, name } = &definition.name;
            if let (None, Some(typedef)) = (tag, self.typedefs.get(name)) {
                Qualified { ty: definition.ty.clone(), ..*typedef }.lend_name(name, false);
            }
        }
        let is_defined =
            |foreign: &Foreign| foreign.tag.is_some() && self.tags.contains_key(&foreign.name);
        unit.foreign.retain(|(foreign, _)| !is_defined(foreign));
        self.foreign = unit.foreign.iter().map(|(foreign, _)| foreign.clone()).collect();
        let mut searched = HashSet::new();
        for kernel in &mut unit.kernels {
            for parameter in Rc::make_mut(&mut kernel.parameters) {
                let mut element = &mut parameter.ty.ty;
                while let Type::Pointer(pointee) = element {
                    element = &mut Rc::make_mut(pointee).ty;
                }
                *element = self.complete(element);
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
        Type::Record(record) if searched.insert(Rc::as_ptr(record)) => {
            record.fields.iter().for_each(|field| undefined_parts(&field.ty, searched, visit));
        }
        _ => {}
    }
}

impl Qualified {
    /// Makes `typedef` the name of this struct or enum, unless it has a better one.
    fn lend_name(&self, typedef: &Rc<str>, is_aligned: bool) {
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
