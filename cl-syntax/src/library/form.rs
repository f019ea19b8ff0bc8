//! Makes overloads from a *form*, which is a function's type in one letter for each part.
//!
//! The result comes first, and then the parameters. `T` is the type that the overloads differ in.
//!
//! | Letter | Type | Letter | Type |
//! |---|---|---|---|
//! | `T` | `T` | `v` | `void` |
//! | `S` | one lane of `T` | `b` | `bool` |
//! | `U`, `G` | unsigned and signed integers like `T` | `i`, `u` | `int`, `uint` |
//! | `W` | integers twice as wide as `T` | `z` | `size_t` |
//! | `I`, `F` | as many `int`s or `float`s as `T` has lanes | `h` | `half` |
//! | `R` | what comparing two `T`s gives | `e` | `event_t` |
//! | `A` | the atomic type that holds a `T` | `*` | a pointer to what the next letter is |

use super::Overload;
use crate::{Number, Qualified, Scalar, Type};

/// The overloads of `forms`, which spaces divide, for each of `scalars` with `lanes`.
///
/// A pointer gets the address space and the qualifiers of the argument in its position.
pub(super) fn expand(
    forms: &str,
    scalars: &[Scalar],
    lanes: u8,
    arguments: &[&Qualified],
) -> Vec<Overload> {
    let mut overloads = Vec::new();
    for form in forms
        .split(' ')
        .filter(|form| form.len() - form.matches('*').count() == 1 + arguments.len())
    {
        for &scalar in scalars {
            let number = Number { scalar, lanes };
            let mut letters = form.bytes();
            let mut next = |argument: Option<&Qualified>| match letters.next() {
                Some(b'*') => {
                    let given = argument.and_then(|one| one.ty.pointee());
                    let ty = letter(letters.next(), number, given);
                    Type::Pointer(given.map_or(ty.clone().into(), |given| given.with(ty)).into())
                }
                other => letter(other, number, None),
            };
            let result = next(None);
            overloads.push(Overload {
                result,
                parameters: arguments.iter().map(|one| next(Some(one))).collect(),
            });
        }
    }
    overloads
}

/// The most lanes that one of `arguments` has, or points to.
pub(super) fn lanes(arguments: &[&Qualified]) -> u8 {
    let numbers = arguments.iter().filter_map(|one| one.ty.pointee().unwrap_or(one).ty.number());
    numbers.map(|number| number.lanes).max().unwrap_or(1)
}

fn letter(letter: Option<u8>, number: Number, given: Option<&Qualified>) -> Type {
    let size = number.scalar.size();
    Type::from(match letter.unwrap_or(b'v') {
        b'T' => number,
        b'S' => number.scalar.into(),
        b'U' => number.unsigned(),
        b'G' => number.integers(size, true),
        b'W' => number.integers(2 * size, number.is_signed()),
        b'I' => number.of(Scalar::Int),
        b'F' => number.of(Scalar::Float),
        b'R' => number.truth(),
        b'i' => Scalar::Int.into(),
        b'u' => Scalar::Uint.into(),
        b'z' => Scalar::Ulong.into(),
        b'h' => Scalar::Half.into(),
        b'b' => return Type::BOOL,
        b'e' => return Type::EVENT,
        b'A' => {
            return match given.map(|given| given.ty.unaligned()) {
                Some(own @ Type::Atomic(_, scalar)) if *scalar == number.scalar => own.clone(),
                _ => Type::Atomic(format!("atomic_{number}").into(), number.scalar),
            };
        }
        _ => return Type::Void,
    })
}
