//! What comes before the declarators: a type, its qualifiers and a storage class, in any order.

use super::missing::Sought;
use super::{Attributes, Meaning, Parser};
use crate::error::{Fault, Result};
use crate::preprocess::is_device_macro;
use crate::token::{Kind, Token};
use crate::typing::open;
use crate::{Access, Foreign, OPEN, Qualified, Scalar, Space, Tag, Type, builtin, library, names};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    /// The top level, or the inside of a struct: a name follows the type.
    File,
    /// A parameter or a cast, where the type may stand alone.
    Parameter,
}

pub(super) struct Specifiers {
    pub ty: Qualified,
    pub is_typedef: bool,
    pub is_kernel: bool,
    /// It is `static` or `extern`.
    pub is_static: bool,
    /// The type is named through a typedef or `__typeof__`.
    pub is_aliased: bool,
    pub attributes: Attributes,
    /// The identifier that was taken for a type because it is nothing else.
    guessed: Option<Token>,
}

impl Specifiers {
    /// Takes on the qualifiers of a type that has been named, and returns the rest of it.
    fn adopt(&mut self, named: Qualified) -> Type {
        self.ty.space = self.ty.space.or(named.space);
        self.ty.access = self.ty.access.or(named.access);
        self.ty.is_const |= named.is_const;
        self.ty.is_volatile |= named.is_volatile;
        self.is_aliased = true;
        named.ty
    }
}

/// Applies `word` to `ty` if it is a qualifier.
pub(super) fn qualify(ty: &mut Qualified, word: &str) -> bool {
    let bare = word.strip_prefix("__").map_or(word, |rest| rest.strip_suffix("__").unwrap_or(rest));
    // `__global__` and its kin are CUDA's.
    let opencl = if word.ends_with("__") { "" } else { bare };
    match (bare, opencl) {
        ("const", _) => ty.is_const = true,
        ("volatile", _) => ty.is_volatile = true,
        (_, "global") => ty.space = Some(Space::Global),
        (_, "constant") => ty.space = Some(Space::Constant),
        (_, "local") => ty.space = Some(Space::Local),
        (_, "read_only") => ty.access = Some(Access::ReadOnly),
        (_, "write_only") => ty.access = Some(Access::WriteOnly),
        (_, "read_write") => ty.access = Some(Access::ReadWrite),
        ("restrict" | "_Nonnull" | "_Nullable" | "_Null_unspecified", _)
        | (_, "private" | "generic") => {}
        _ => return false,
    }
    true
}

fn is_arithmetic(word: &str) -> bool {
    matches!(word, "signed" | "__signed" | "__signed__" | "unsigned")
        || matches!(word, "char" | "short" | "int" | "long" | "double" | "__int128")
}

fn tag(word: &str) -> Option<Tag> {
    [Tag::Struct, Tag::Union, Tag::Enum].into_iter().find(|tag| tag.keyword() == word)
}

fn is_typeof(word: &str) -> bool {
    matches!(word, "__typeof__" | "__typeof")
}

/// The type that words such as `unsigned long int` spell. With none at all, it is `int`.
fn arithmetic(words: &[&str]) -> Type {
    let has = |word| words.contains(&word);
    let pick = |signed, unsigned| Type::Scalar(if has("unsigned") { unsigned } else { signed });
    match words.iter().filter(|&&word| word == "long").count() {
        _ if has("__int128") => Type::Unportable("__int128", 16),
        0 if has("double") => Type::Scalar(Scalar::Double),
        _ if has("double") => Type::Unportable("long double", 16),
        0 if has("char") && words.len() > 1 => pick(Scalar::SignedChar, Scalar::Uchar),
        0 if has("char") => Type::Scalar(Scalar::Char),
        0 if has("short") => pick(Scalar::Short, Scalar::Ushort),
        0 => pick(Scalar::Int, Scalar::Uint),
        1 => pick(Scalar::Long, Scalar::Ulong),
        _ => Type::Unportable("long long", 16),
    }
}

impl Parser<'_> {
    /// Whether the token `distance` ahead is known to start a type.
    pub(super) fn is_at_type(&self, distance: usize) -> bool {
        let token = self.cursor.ahead(distance);
        if let Some(meaning) = self.names.get(token.symbol) {
            return matches!(meaning, Meaning::Type(_));
        }
        let word = self.cursor.symbols.text(token);
        token.is_identifier()
            && (is_arithmetic(word)
                || tag(word).is_some()
                || is_typeof(word)
                || builtin::named(word).is_some()
                || qualify(&mut Type::Void.into(), word))
    }

    /// Whether the token `distance` ahead is a name that nothing declares.
    fn is_at_undeclared(&self, distance: usize) -> bool {
        let token = self.cursor.ahead(distance);
        let word = self.cursor.symbols.text(token);
        token.is_identifier()
            && self.names.get(token.symbol).is_none()
            && !names::is_keyword(word)
            && library::constant(word).is_none()
    }

    /// Whether the token `distance` ahead may be a type that Rust is yet to give.
    pub(super) fn is_at_awaited(&self, distance: usize) -> bool {
        self.awaits_types() && self.is_at_undeclared(distance)
    }

    /// Whether what follows a name in parentheses shows that the name is a type.
    pub(super) fn is_at_undeclared_cast(&self) -> bool {
        let (next, after) = (self.cursor.ahead(2), self.cursor.ahead(3));
        let starts_operand = !matches!(after.kind, Kind::Punctuator | Kind::End)
            || b"({~!".iter().any(|&one| after.is(one))
            || matches!(self.cursor.symbols.text(after), "++" | "--");
        let is_cast = next.is(b')') && starts_operand && !self.is_at_attribute(3)
            || next.is(b'*') && (after.is(b')') || after.is(b'*'))
            || next.is_identifier();
        let may_be_type =
            self.frame.is_some() || self.bodies.is_some_and(|bodies| bodies.awaits_types);
        is_cast && may_be_type && self.is_at_undeclared(1)
    }

    /// Whether the statement that is next is a declaration.
    pub(super) fn is_at_declaration(&self) -> bool {
        let is_storage = matches!(
            self.cursor.word(),
            "typedef" | "static" | "extern" | "auto" | "register" | "inline"
        );
        let next = self.cursor.ahead(1);
        is_storage
            || self.is_at_type(0)
            || (next.is_identifier() || next.is(b'*') || self.is_at_pointer_to_array())
                && self.is_at_undeclared(0)
    }

    /// Whether `(*name)[` follows the next word, and that word is no built-in function.
    fn is_at_pointer_to_array(&self) -> bool {
        let has = |(distance, one)| self.cursor.ahead(distance).is(one);
        [(1, b'('), (2, b'*'), (4, b')'), (5, b'[')].into_iter().all(has)
            && library::overloads(self.cursor.word(), &[]).is_none()
    }

    pub(super) fn specifiers(&mut self, context: Context) -> Result<Specifiers> {
        self.cursor.descend()?;
        let start = self.cursor.position;
        let mut found = Specifiers {
            ty: Type::Void.into(),
            is_typedef: false,
            is_kernel: false,
            is_static: false,
            is_aliased: false,
            attributes: Attributes::default(),
            guessed: None,
        };
        let mut named: Option<Type> = None;
        let mut words = Vec::new();
        let (mut is_pipe, mut is_complex) = (false, false);
        loop {
            self.attributes(&mut found.attributes)?;
            let (token, word) = (self.cursor.peek(), self.cursor.word());
            let has_type = named.is_some() || !words.is_empty();
            match word {
                _ if !token.is_identifier() => break,
                "typedef" => found.is_typedef = true,
                "kernel" | "__kernel" => found.is_kernel = true,
                "static" | "extern" => found.is_static = true,
                "auto" | "register" | "inline" | "__inline" | "__inline__" | "_Noreturn"
                | "__extension__" | "__cdecl" | "__stdcall" => {}
                "_Complex" | "__complex__" => is_complex = true,
                // Before OpenCL C 2.0 it is an ordinary name.
                "pipe" if !has_type && self.typedef_named(token.symbol).is_none() => is_pipe = true,
                _ if qualify(&mut found.ty, word) => {}
                _ if named.is_none() && is_arithmetic(word) => words.push(word),
                _ if has_type
                    && (is_arithmetic(word)
                        || tag(word).is_some()
                        || matches!(word, "float" | "void")) =>
                {
                    self.end_of(&found, b';')?;
                }
                _ if has_type => break,
                _ => {
                    named = self.named_type(&mut found, context)?;
                    if named.is_none() {
                        break;
                    }
                    continue;
                }
            }
            self.cursor.advance();
        }
        if self.cursor.position == start {
            self.implicit_int()?;
        }
        let ty = named.unwrap_or_else(|| arithmetic(&words));
        let ty = if is_complex { Type::UNMODELLED } else { ty };
        found.ty.ty = if is_pipe { Type::Pipe(ty.into()) } else { ty };
        self.cursor.ascend();
        Ok(found)
    }

    /// Accepts a declaration with no specifier at all only if it defines a function.
    fn implicit_int(&mut self) -> Result<()> {
        let start = self.cursor.position;
        let (token, word) = (self.cursor.peek(), self.cursor.word());
        if !token.is_identifier() {
            return self.cursor.expected("a declaration");
        }
        self.cursor.advance();
        if self.cursor.peek().is(b'(') {
            self.cursor.skip_tree()?;
        }
        if !self.cursor.peek().is(b'{') {
            return Fault::at(token, undefined(word));
        }
        self.cursor.position = start;
        Ok(())
    }

    /// Reads a type that starts with an identifier, unless that is the name being declared.
    fn named_type(&mut self, found: &mut Specifiers, context: Context) -> Result<Option<Type>> {
        let (token, word) = (self.cursor.peek(), self.cursor.word());
        if let Some(tag) = tag(word) {
            return self.tagged(tag).map(Some);
        }
        if is_typeof(word) {
            let ty = found.adopt(self.type_of()?);
            return self.within_limits(ty).map(Some);
        }
        let ty = if let Some(typedef) = self.typedef_named(token.symbol) {
            found.adopt(typedef.clone())
        } else if let Some(builtin) = builtin::named(word) {
            builtin
        } else if context == Context::File && !self.is_followed_by_declarator() {
            return Ok(None);
        } else {
            found.guessed = Some(token);
            let is_drivers = word.starts_with("__") && is_device_macro(word)
                || self.settings.driver_types.iter().any(|name| name == word);
            if self.frame.is_some() && !(is_drivers || word.contains(OPEN)) {
                self.missing(Sought::Type, token)?;
            }
            match is_drivers || word.contains(OPEN) {
                true => Type::Unknown(word.into()),
                false => self.foreign(Foreign { tag: None, name: word.into() }, token),
            }
        };
        self.cursor.advance();
        Ok(Some(ty))
    }

    fn is_followed_by_declarator(&self) -> bool {
        let (next, after) = (self.cursor.ahead(1), self.cursor.ahead(2));
        next.is_identifier() || next.is(b'*') || next.is(b'(') && after.is(b'*')
    }

    fn type_of(&mut self) -> Result<Qualified> {
        self.cursor.advance();
        if let Some(ty) = self.parenthesized_type()? {
            return Ok(ty);
        }
        let (start, depth) = (self.cursor.position, self.cursor.depth);
        self.cursor.skip_tree()?;
        let end = std::mem::replace(&mut self.cursor.position, start);
        if self.frame.is_some() {
            // What follows the parentheses is a declarator, and no operator.
            let tokens = std::mem::replace(&mut self.cursor.tokens, &self.tokens[..end]);
            let ty = self.operand_type();
            self.cursor.tokens = tokens;
            return ty;
        }
        let ty =
            self.operand_type().ok().filter(|ty| self.cursor.position == end && ty.ty != open());
        (self.cursor.position, self.cursor.depth) = (end, depth);
        Ok(ty.unwrap_or(Type::UNMODELLED.into()))
    }

    /// Expects `punctuator`. If it is missing, a name that was taken for a type is the likely cause.
    pub(super) fn end_of(&mut self, specifiers: &Specifiers, punctuator: u8) -> Result<()> {
        let next = self.cursor.peek();
        match specifiers.guessed {
            Some(token) if next.is_identifier() || next.is(b'*') => {
                Fault::at(token, undefined(self.cursor.symbols.text(token)))
            }
            _ => self.cursor.expect(punctuator),
        }
    }
}

fn undefined(word: &str) -> String {
    let name = word.replace(OPEN, "");
    format!("`{name}` is not defined; if it is a macro, its definition or its header is missing")
}
