//! Declarators: a name, and the pointers, arrays and parameter lists around it.

use std::rc::Rc;

use super::specifiers::{Context, Specifiers, qualify};
use super::{Attributes, Parser};
use crate::error::Fault;
use crate::token::{Symbol, Token};
use crate::{Length, Parameter, Qualified, Type, limits};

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
    Function(Rc<[Parameter]>),
}

impl Parser<'_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Result<Declarator, Fault> {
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
        for step in steps {
            ty = match step {
                Step::Pointer(qualifiers) => {
                    Qualified { ty: Type::Pointer(ty.into()), ..qualifiers }
                }
                Step::Array(length) => Qualified { ty: Type::Array(ty.ty.into(), length), ..ty },
                Step::Function(parameters) => Type::Function(parameters).into(),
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
    ) -> Result<Option<Token>, Fault> {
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
                self.cursor.advance();
            } else if self.cursor.eat(b'(') {
                suffixes.push(Step::Function(self.parameters()?));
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
    fn parameters(&mut self) -> Result<Rc<[Parameter]>, Fault> {
        self.cursor.descend()?;
        let mut parameters = Vec::new();
        let mut more = !self.cursor.eat(b')');
        while more {
            let first = self.cursor.peek();
            if first.symbol == Symbol::ELLIPSIS {
                self.cursor.advance();
                self.cursor.expect(b')')?;
                break;
            }
            let specifiers = self.specifiers(Context::Parameter)?;
            let Declarator { name, mut ty, .. } = self.declarator(&specifiers)?;
            if let Type::Array(element, _) = ty.ty.unaligned() {
                let pointee = Qualified { ty: Type::clone(element), ..ty };
                ty = Type::Pointer(pointee.into()).into();
            }
            if name.is_some() || ty.ty != Type::Void {
                let place = self.place(name.unwrap_or(first));
                let name = name.map(|name| self.name(name)).unwrap_or_default();
                parameters.push(Parameter { name, ty, place });
            }
            more = self.cursor.eat(b',');
            if !more {
                self.end_of(&specifiers, b')')?;
            }
        }
        self.cursor.ascend();
        Ok(parameters.into())
    }

    /// Reads a type as it stands in a cast or in `sizeof`.
    pub(super) fn type_name(&mut self) -> Result<Type, Fault> {
        self.cursor.descend()?;
        let specifiers = self.specifiers(Context::Parameter)?;
        let ty = self.declarator(&specifiers)?.ty.ty;
        self.cursor.ascend();
        Ok(self.complete(&ty))
    }
}
