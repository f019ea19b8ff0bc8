//! Declarators: a name, and the pointers, arrays and parameter lists around it.

use std::collections::HashMap;
use std::sync::Arc;

use super::specifiers::{Context, Specifiers, qualify};
use super::{Attributes, Meaning, Parser};
use crate::error::{Fault, Result};
use crate::token::{Symbol, Token};
use crate::{Length, Parameter, Qualified, Signature, Type, limits};

pub(super) struct Declarator {
    pub name: Option<Token>,
    pub ty: Qualified,
    /// Its own attributes, and those among the specifiers.
    pub attributes: Attributes,
}

/// One step from the specifiers' type toward the declared one.
enum Step {
    /// The qualifiers are the pointer's own.
    Pointer(Qualified),
    Array(Length),
    Function(Arc<[Parameter]>),
}

impl Parser<'_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Result<Declarator> {
        let mut attributes = specifiers.attributes.clone();
        let mut steps = Vec::new();
        let name = self.steps(&mut steps, &mut attributes)?;
        if let "asm" | "__asm" | "__asm__" = self.cursor.word() {
            self.cursor.advance();
            self.cursor.skip_tree()?;
        }
        self.attributes(&mut attributes)?;

        let mut ty = specifiers.ty.clone();
        ty.ty = attributes.retype(ty.ty);
        ty.space = ty.space.or(specifiers.attributes.space);
        for step in steps {
            ty = match step {
                Step::Pointer(qualifiers) => {
                    Qualified { ty: Type::Pointer(ty.into()), ..qualifiers }
                }
                Step::Array(length) => Qualified { ty: Type::Array(ty.ty.into(), length), ..ty },
                Step::Function(parameters) => {
                    Type::Function(Signature { result: ty.ty, parameters }.into()).into()
                }
            };
            ty.ty = self.within_limits(ty.ty)?;
        }
        Ok(Declarator { name, ty, attributes })
    }

    /// Reads a declarator into `steps`, in the order in which they apply, and returns its name.
    fn steps(
        &mut self,
        steps: &mut Vec<Step>,
        attributes: &mut Attributes,
    ) -> Result<Option<Token>> {
        self.cursor.descend()?;
        self.attributes(attributes)?;
        while self.cursor.eat(b'*') || self.cursor.eat(b'^') {
            let mut qualifiers = Type::Void.into();
            self.attributes(attributes)?;
            while qualify(&mut qualifiers, self.cursor.word()) {
                self.cursor.advance();
                self.attributes(attributes)?;
            }
            steps.push(Step::Pointer(qualifiers));
            if steps.len() > limits::NESTING {
                return self.cursor.too_deep();
            }
        }

        let mut inner = Vec::new();
        let mut name = None;
        if self.cursor.peek().is_identifier() {
            name = Some(self.cursor.advance());
        } else if self.is_at_nested_declarator() {
            self.cursor.advance();
            name = self.steps(&mut inner, attributes)?;
            self.cursor.expect(b')')?;
        }

        let mut suffixes = Vec::new();
        loop {
            if self.cursor.eat(b'[') {
                while self.cursor.word() == "static"
                    || qualify(&mut Type::Void.into(), self.cursor.word())
                {
                    self.cursor.advance();
                }
                suffixes.push(Step::Array(self.length(b"]")?));
                self.cursor.expect(b']')?;
            } else if self.cursor.eat(b'(') {
                // A parameter hides a variable from the parameters after it.
                let open = self.names.enter();
                let parameters = self.parameters();
                self.names.leave(open);
                suffixes.push(Step::Function(parameters?));
            } else {
                break;
            }
        }
        steps.extend(suffixes.into_iter().rev().chain(inner));
        self.cursor.ascend();
        Ok(name)
    }

    /// Tells `(*name)` from the parameter list of a function without a name.
    fn is_at_nested_declarator(&self) -> bool {
        self.cursor.peek().is(b'(') && !self.cursor.ahead(1).is(b')') && !self.is_at_type(1)
    }

    /// Reads parameters up to and including the `)`.
    fn parameters(&mut self) -> Result<Arc<[Parameter]>> {
        self.cursor.descend()?;
        let old_style = self.old_style_parameters()?;
        let mut more = old_style.is_none() && !self.cursor.eat(b')');
        let mut parameters = old_style.unwrap_or_default();
        while more {
            let first = self.cursor.peek();
            if first.symbol == Symbol::ELLIPSIS {
                self.cursor.advance();
                self.cursor.expect(b')')?;
                break;
            }
            let specifiers = self.specifiers(Context::Parameter)?;
            let parameter = self.parameter(&specifiers, first)?;
            if !parameter.name.is_empty() || parameter.ty.ty != Type::Void {
                parameters.push(parameter);
            }
            more = self.cursor.eat(b',');
            if !more {
                self.end_of(&specifiers, b')')?;
            }
        }
        self.cursor.ascend();
        Ok(parameters.into())
    }

    /// Reads the declarator of a parameter whose first token is `first`.
    fn parameter(&mut self, specifiers: &Specifiers, first: Token) -> Result<Parameter> {
        let Declarator { name, mut ty, .. } = self.declarator(specifiers)?;
        if let Type::Array(element, _) = ty.ty.unaligned() {
            let pointee = Qualified { ty: Type::clone(element), ..ty };
            ty = Type::Pointer(pointee.into()).into();
        }
        let place = self.place(name.unwrap_or(first));
        if let Some(name) = name {
            let variable = self.typer.variable(name, self.name(name), ty.clone());
            self.names.declare(name.symbol, Meaning::Variable(variable));
        }
        let name = name.map(|name| self.name(name)).unwrap_or_default();
        let is_aliased = specifiers.is_aliased && matches!(ty.ty, Type::Image(_) | Type::Sampler);
        Ok(Parameter { name, ty, is_aliased, place })
    }

    /// Reads `a, b) int a; float b;` up to the body, if the parameters are written that way.
    fn old_style_parameters(&mut self) -> Result<Option<Vec<Parameter>>> {
        let mut names = Vec::new();
        loop {
            let next = 2 * names.len();
            let (name, after) = (self.cursor.ahead(next), self.cursor.ahead(next + 1));
            if !(name.is_identifier() && (after.is(b',') || after.is(b')')))
                || self.is_at_type(next)
            {
                return Ok(None);
            }
            names.push(name);
            if after.is(b')') {
                break;
            }
        }
        if !self.is_at_type(2 * names.len()) {
            return Ok(None);
        }
        self.cursor.position += 2 * names.len();
        self.cursor.descend()?;
        let mut declared = HashMap::new();
        while !self.cursor.peek().is(b'{') {
            let first = self.cursor.peek();
            let specifiers = self.specifiers(Context::File)?;
            loop {
                let parameter = self.parameter(&specifiers, first)?;
                declared.insert(parameter.name.clone(), parameter);
                if !self.cursor.eat(b',') {
                    break;
                }
            }
            self.end_of(&specifiers, b';')?;
        }
        self.cursor.ascend();
        let parameters = names.into_iter().map(|name| match declared.remove(&self.name(name)) {
            Some(parameter) => Ok(parameter),
            None => Fault::at(name, "this parameter is given no type"),
        });
        parameters.collect::<Result<_, _>>().map(Some)
    }

    /// Reads a type as it stands in a cast or in `sizeof`.
    pub(super) fn type_name(&mut self) -> Result<Qualified> {
        self.cursor.descend()?;
        let specifiers = self.specifiers(Context::Parameter)?;
        let Declarator { name, ty, attributes } = self.declarator(&specifiers)?;
        if let Some(name) = name {
            return Fault::at(name, "a type here takes no name");
        }
        self.cursor.ascend();
        let ty = Qualified { ty: self.typer.complete(&ty.ty), ..ty };
        // Compilers disagree on whether such an attribute counts.
        Ok(if attributes.aligned.is_some() { Type::UNMODELLED.into() } else { ty })
    }
}
