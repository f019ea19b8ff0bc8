//! Macro expansion.
//!
//! A replacement is pushed on a stack in front of the input and read again from there, so a
//! call can start in one macro and end in the text after it. A macro is *active* until the
//! token after its replacement is read. Its name, met in that time, is *painted* and never
//! expands afterwards, which is what ends recursion (C99 6.10.3.4). An argument is expanded on
//! its own, before the macro that takes it becomes active.

use std::rc::Rc;

use super::macros::{Macro, Macros};
use super::position::Position;
use super::predefined;
use super::substitute::Rest;
use crate::error::{Fault, Result};
use crate::token::{Kind, Symbol, Symbols, Token};
use crate::{Error, Settings, Source, Target, lex, limits};

/// Every expansion so far, so that a token can be traced to the text that caused it.
#[derive(Default)]
pub(crate) struct Expansions {
    /// The macro's name at each call, and the offset of the outermost call around it.
    calls: Vec<(Token, u32)>,
}

impl Expansions {
    fn call(&self, token: Token) -> Option<(Token, u32)> {
        Some(self.calls[token.expansion.checked_sub(1)? as usize])
    }

    /// The calls that produced `token`, innermost first.
    pub fn calls(&self, token: Token) -> impl Iterator<Item = Token> {
        let caller = |&token: &Token| Some(self.call(token)?.0);
        std::iter::successors(caller(&token), caller)
    }

    /// The offset of `token`, or of the outermost call that produced it.
    pub fn site(&self, token: Token) -> u32 {
        self.call(token).map_or(token.offset, |(_, site)| site)
    }

    pub(super) fn len(&self) -> usize {
        self.calls.len()
    }

    /// The macro of each call after the first `count`.
    pub(super) fn macros_from(&self, count: usize) -> impl Iterator<Item = Symbol> {
        self.calls[count..].iter().map(|(call, _)| call.symbol)
    }

    pub(super) fn record(&mut self, call: Token) -> u32 {
        self.calls.push((call, self.site(call)));
        self.calls.len() as u32
    }
}

/// The tokens still to be read.
struct Stream<'t> {
    input: &'t [Token],
    next: usize,
    /// Replacements, last token first.
    stack: Vec<Token>,
    /// Each active macro, and the height of the stack under its replacement.
    active: Vec<(Symbol, usize)>,
}

impl Stream<'_> {
    fn is_at_parenthesis(&self) -> bool {
        let next = self.stack.last().or(self.input.get(self.next));
        next.is_some_and(|token| token.is(b'('))
    }

    fn read(&mut self, macros: &mut Macros) -> Option<Token> {
        while let [.., (name, height)] = *self.active
            && height >= self.stack.len()
        {
            macros.entry(name).active = false;
            self.active.pop();
        }
        let mut token = match self.stack.pop() {
            Some(token) => token,
            None if self.next == self.input.len() => return None,
            None => {
                self.next += 1;
                self.input[self.next - 1]
            }
        };
        let entries = &*macros.entries;
        if token.is_identifier() && (token.symbol.0 as usize) < entries.len() {
            token.painted |= entries[token.symbol.0 as usize].active;
        }
        Some(token)
    }
}

pub(crate) struct Expander<'a> {
    pub symbols: &'a mut Symbols,
    pub macros: Macros,
    pub expansions: Expansions,
    /// Gives `__LINE__` and `__FILE__` their values, once there is one.
    pub source: Option<&'a Source>,
    /// Tokens that macros have taken in and given out.
    pub spent: usize,
    pub(super) spelled: usize,
    pub(super) target: Target,
    /// The operand of `defined` is left alone.
    in_condition: bool,
    pub(super) met_unknown: bool,
    pub(super) position: Position,
    depth: usize,
    /// The call in whose arguments the input last ended.
    unfinished: Vec<Token>,
}

impl<'a> Expander<'a> {
    pub fn new(settings: &Settings, symbols: &'a mut Symbols) -> Result<Self, Error> {
        let mut expander = Self {
            symbols,
            macros: Macros::default(),
            expansions: Expansions::default(),
            source: None,
            spent: 0,
            spelled: 0,
            target: settings.target,
            in_condition: false,
            met_unknown: false,
            depth: 0,
            position: Position::default(),
            unfinished: Vec::new(),
        };
        for (name, dynamic) in
            [("__LINE__", Macro::Line), ("__FILE__", Macro::File), ("__COUNTER__", Macro::Counter)]
        {
            expander.macros.set(expander.symbols.intern(name), Some(dynamic));
        }
        for definition in predefined::definitions(settings) {
            expander.define(&definition)?;
        }
        for entry in &mut expander.macros.entries {
            entry.predefined = true;
        }
        for define in &settings.defines {
            expander.define(&format!("{} {}", define.head(), define.body()))?;
        }
        Ok(expander)
    }

    fn define(&mut self, definition: &str) -> Result<(), Error> {
        let line = lex::synthesize(&format!("define {definition}"), self.symbols);
        let refuse = |why| Error::new(format!("cannot define `{definition}`: {why}"));
        self.change_macros(&line.unwrap_or_default()).map_err(|fault| refuse(fault.message))?;
        Ok(())
    }

    /// Carries out a `define`, `undef` or `pragma` line, and returns the macro that it changed.
    pub fn change_macros(&mut self, line: &[Token]) -> Result<Option<Symbol>> {
        let keyword = self.symbols.text(line[0]);
        if keyword == "pragma" {
            let &[_, action, _, name, _] = line else { return Ok(None) };
            let name = self.symbols.text(name).trim_matches('"').to_owned();
            let name = self.symbols.intern(&name);
            match self.symbols.text(action) {
                "push_macro" => self.macros.save(name),
                "pop_macro" => self.macros.restore(name),
                _ => return Ok(None),
            }
            return Ok(Some(name));
        }
        let Some(name) =
            line.get(1).filter(|name| name.is_identifier() && name.symbol != Symbol::DEFINED)
        else {
            return Fault::at(line[0], format!("`#{keyword}` needs the name of a macro"));
        };
        let definition = (keyword == "define").then(|| Macro::parse(&line[2..], self.symbols));
        self.macros.set(name.symbol, definition.transpose()?);
        Ok(Some(name.symbol))
    }

    /// The expansion of `input`, or `None` if it rests on a macro that is unknown.
    pub fn expand_if_certain(&mut self, input: &[Token]) -> Result<Option<Vec<Token>>> {
        self.met_unknown = false;
        let mut output = Vec::new();
        self.expand(input, &mut output)?;
        Ok((!self.met_unknown).then_some(output))
    }

    /// Like [`Expander::expand_if_certain`], for what follows an `#if`.
    pub fn expand_condition(&mut self, input: &[Token]) -> Result<Option<Vec<Token>>> {
        self.in_condition = true;
        let expanded = self.expand_if_certain(input);
        self.in_condition = false;
        expanded
    }

    /// Like [`Expander::expand`], but a call that `input` leaves open is handed back.
    pub(super) fn expand_part(
        &mut self,
        input: &[Token],
        output: &mut Vec<Token>,
    ) -> Result<Vec<Token>> {
        self.unfinished.clear();
        match self.expand(input, output) {
            Err(fault) if self.unfinished.is_empty() => Err(fault),
            _ => Ok(std::mem::take(&mut self.unfinished)),
        }
    }

    /// Appends the expansion of `input` to `output`.
    pub fn expand(&mut self, input: &[Token], output: &mut Vec<Token>) -> Result<()> {
        if self.depth == limits::NESTING {
            let token = input.first().copied().unwrap_or(Token::END);
            return Fault::at(token, limits::exceeded("nesting", limits::NESTING));
        }
        let mut stream = Stream { input, next: 0, stack: Vec::new(), active: Vec::new() };
        self.depth += 1;
        let result = self.drain(&mut stream, output);
        self.depth -= 1;
        for (name, _) in stream.active {
            self.macros.entry(name).active = false;
        }
        result
    }

    fn drain(&mut self, stream: &mut Stream, output: &mut Vec<Token>) -> Result<()> {
        while let Some(token) = stream.read(&mut self.macros) {
            let Some(definition) = self.definition(token) else {
                output.push(token);
                if let Kind::String = token.kind {
                    self.macro_pragma(output)?;
                }
                if self.in_condition && token.symbol == Symbol::DEFINED {
                    for _ in 0..1 + usize::from(stream.is_at_parenthesis()) {
                        let operand = stream.read(&mut self.macros);
                        output.extend(operand.map(|token| Token { painted: true, ..token }));
                    }
                }
                continue;
            };
            let replacement = match &*definition {
                Macro::Object(body) => self.substitute(token, body, &[], Rest::Absent)?,
                Macro::Function { parameters, variadic, body } if stream.is_at_parenthesis() => {
                    let (arguments, rest) =
                        self.arguments(stream, token, *parameters, *variadic)?;
                    self.substitute(token, body, &arguments, rest)?
                }
                Macro::Function { .. } => {
                    output.push(token);
                    continue;
                }
                dynamic => vec![self.dynamic(dynamic, token)],
            };
            self.macros.entry(token.symbol).active = true;
            stream.active.push((token.symbol, stream.stack.len()));
            let mut index = replacement.len();
            while index > 0 {
                index -= 1;
                stream.stack.push(replacement[index]);
            }
        }
        Ok(())
    }

    /// Carries out a `_Pragma` that `output` ends in, if the text after it needs it done first.
    fn macro_pragma(&mut self, output: &[Token]) -> Result<()> {
        if let [.., operator, _, text] = *output
            && operator.symbol == Symbol::PRAGMA
            && self.depth == 1
            && self.source.is_some()
        {
            let line = format!("pragma {}", lex::unquote(self.symbols.text(text)));
            if let Some(line) = lex::synthesize(&line, self.symbols) {
                self.change_macros(&line)?;
            }
        }
        Ok(())
    }

    fn definition(&mut self, token: Token) -> Option<Rc<Macro>> {
        if !token.is_identifier() || token.painted {
            return None;
        }
        let entry = self.macros.entries.get(token.symbol.0 as usize)?;
        self.met_unknown |= entry.unknown_body;
        entry.definition.clone()
    }

    /// Reads the parenthesized arguments of `call`.
    fn arguments(
        &mut self,
        stream: &mut Stream,
        call: Token,
        parameters: usize,
        variadic: bool,
    ) -> Result<(Vec<Vec<Token>>, Rest)> {
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut depth = 0;
        let opening = stream.read(&mut self.macros).unwrap_or(call);
        loop {
            let Some(token) = stream.read(&mut self.macros) else {
                self.spend(call, current.len())?;
                if self.depth == 1 {
                    arguments.push(current);
                    let comma = Token { symbol: Symbol(b','.into()), ..opening };
                    self.unfinished = [vec![call, opening], arguments.join(&comma)].concat();
                }
                return Fault::at(call, "the arguments of this macro are never closed");
            };
            let is_last = variadic && arguments.len() + 1 == parameters;
            if depth == 0 && (token.is(b')') || token.is(b',') && !is_last) {
                self.spend(call, current.len() + 1)?;
                arguments.push(std::mem::take(&mut current));
                if token.is(b')') {
                    break;
                }
                continue;
            }
            depth = depth + token.is(b'(') as usize - token.is(b')') as usize;
            if depth > limits::NESTING {
                return Fault::at(token, limits::exceeded("nesting", limits::NESTING));
            }
            current.push(token);
        }
        let mut rest = if variadic { Rest::Given } else { Rest::Absent };
        if parameters == 0 && arguments.len() == 1 && arguments[0].is_empty() {
            arguments.clear();
        } else if variadic && arguments.len() + 1 == parameters {
            arguments.push(Vec::new());
            rest = Rest::Omitted;
        }
        if arguments.len() != parameters {
            let (name, given) = (self.symbols.text(call), arguments.len());
            let message = format!("the macro `{name}` takes {parameters} arguments, not {given}");
            return Fault::at(call, message);
        }
        Ok((arguments, rest))
    }

    pub(super) fn spend(&mut self, call: Token, tokens: usize) -> Result<()> {
        self.spent += tokens;
        if self.spent > limits::EXPANDED_TOKENS {
            return Fault::at(call, limits::exceeded("expanded tokens", limits::EXPANDED_TOKENS));
        }
        Ok(())
    }
}
