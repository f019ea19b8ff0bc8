//! Reads a whole source, bodies included, for one device.

use crate::parse::{self, Bodies};
use crate::preprocess::{Assumptions, Expander, Expansions, Given, Oracle, Preprocessor};
use crate::token::Symbols;
use crate::tree::Tree;
use crate::{Error, Settings, Source, lex};

/// The pragmas of [`part_bounds`].
pub(crate) const PART_START: &str = "__cl_part_start";
pub(crate) const PART_END: &str = "__cl_part_end";

/// The lines before and after a source that [`read`] is to take as one part of a longer text.
///
/// The part sees what has been declared before it, and its own macros, types, variables and functions
/// end with it. It can define a function whose prototype stands before it, for the rest to call.
pub fn part_bounds() -> [String; 2] {
    [
        format!("#pragma {PART_START}\n#pragma pack(push, __cl_part)\n"),
        format!(
            "#pragma pack(pop, __cl_part)\n#pragma OPENCL FP_CONTRACT DEFAULT\n#pragma {PART_END}\n"
        ),
    ]
}

/// What decides the meaning of a source's bodies, besides its [`Settings`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// The outcomes of conditions that the device decides, as in
    /// [`Reading::assumptions`](crate::Reading::assumptions). [`read`] adds those that it has assumed.
    pub answers: Vec<(String, bool)>,
    /// Whether Rust is yet to give the source types and enum constants. A name that may be one of
    /// those is then a [`Doubt`](crate::tree::Doubt), and not a mistake.
    pub awaits_types: bool,
    /// Whether the option `-cl-single-precision-constant` is given.
    pub has_single_literals: bool,
}

/// Preprocesses, parses and types all of `source`.
///
/// A condition that `dialect` has no answer for gets the answer of most devices. So whoever knows the
/// device checks the new answers, and reads again if one was wrong.
///
/// Passes over the tree recurse, so run this and them through [`with_deep_stack`].
///
/// # Errors
///
/// If something outside the functions' bodies is not OpenCL C, or exceeds one of the [limits](crate::limits).
/// A mistake inside a body is kept in [`Function::body`](crate::tree::Function::body).
pub fn read(source: &Source, settings: &Settings, dialect: &mut Dialect) -> Result<Tree, Error> {
    let mut symbols = Symbols::new();
    let tokens = lex::tokenize(source.text(), &mut symbols)
        .map_err(|fault| source.explain(&fault, &Expansions::default(), &symbols))?;
    let expander = Expander::new(settings, &mut symbols)?;
    let assumptions = Assumptions::new(std::mem::take(&mut dialect.answers));
    let mut preprocessor = Preprocessor::new(source, expander, assumptions, Given::new(&[]));
    preprocessor.reads_bodies = true;
    let output = preprocessor.run(&tokens);

    let mut has = |name: &str| {
        preprocessor.assumptions.answer(&format!("defined({name})"), true) == Some(true)
    };
    let bodies = Bodies {
        awaits_types: dialect.awaits_types,
        has_double_literals: !dialect.has_single_literals && has("cl_khr_fp64"),
        has_generic_pointers: match settings.standard {
            ..200 => false,
            200..300 => true,
            300.. => has("__opencl_c_generic_address_space"),
        },
    };
    dialect.answers = std::mem::take(&mut preprocessor.assumptions.answers);
    let tree = parse::everything(&output?, &preprocessor, source, settings, bodies)?;
    let expansions = preprocessor.expander.expansions;
    Ok(Tree { source: source.clone(), expansions, symbols, ..tree })
}

/// Runs `work` on a thread whose stack is deep enough for any tree within the [limits](crate::limits).
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    const STACK: usize = 256 << 20;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
        let ended = thread.expect("the system has no room for another thread").join();
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
