//! What a `const fn` cannot take from the standard library.

pub(crate) const fn min(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}

pub(super) const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

/// `for item in slice`, which a `const fn` cannot have.
macro_rules! each {
    ($item:ident in $slice:expr => $body:block) => {
        let mut rest: &[_] = $slice;
        while let [$item, tail @ ..] = rest {
            rest = tail;
            $body
        }
    };
}
pub(crate) use each;
