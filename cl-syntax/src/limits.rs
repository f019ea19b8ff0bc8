//! The sizes past which input is refused, so that no source can hang or crash a compiler.

/// Bytes in one file.
pub const FILE_SIZE: usize = 16 << 20;
/// Bytes in a source once its includes are inlined.
pub const SOURCE_SIZE: usize = 32 << 20;
/// Files inside one another.
pub const INCLUDE_DEPTH: usize = 200;
/// `#include` lines followed in one source.
pub const INCLUDES: usize = 20_000;
/// Brackets, macro arguments, operators or types inside one another.
///
/// A declaration inside another counts twice, for the stack that it takes.
pub const NESTING: usize = 256;
/// Operators on one path through an expression, as in a long sum. A conversion counts as one.
pub const CHAIN: usize = 4096;
/// `else if`s that lead to one statement.
pub const BRANCHES: usize = 2048;
/// `overloadable` functions of one name.
pub const OVERLOADS: usize = 1024;
/// Tokens that macros take in and give out. A very long one counts as several.
pub const EXPANDED_TOKENS: usize = 10_000_000;
/// Bytes that `#` and `##` spell.
pub const SPELLED_BYTES: usize = 16 << 20;
/// Fields in one struct, counting those of the structs inside it.
pub const FIELDS: usize = 100_000;
/// Ways of answering the conditions that only a device can decide.
///
/// Past this the rest go untried. The device checks whichever one it takes.
pub const READINGS: usize = 64;

pub(crate) fn exceeded(what: &str, limit: usize) -> String {
    format!("the limit on {what} ({limit}) is exceeded")
}
