//! Which names OpenCL C allows, and how a Rust name finds its C counterpart.

use crate::builtin;

const KEYWORDS: &str = "auto break case char const continue default do double else enum extern \
    float for goto if inline int long register restrict return short signed sizeof static struct \
    switch typedef union unsigned void volatile while true false vec_step \
    global local constant private generic kernel read_only write_only read_write pipe \
    NULL NAN INFINITY MAXFLOAT _Alignas _Alignof _Atomic _Complex _Generic _Pragma _Static_assert";

/// Whether `name` is a C identifier that every driver takes: ASCII letters, digits and `_`.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether OpenCL C keeps `name` for itself, so that no field can have it.
pub fn is_keyword(name: &str) -> bool {
    name.starts_with("__")
        || matches!(name, "half" | "bool")
        || name.starts_with("image") && is_builtin_type(name)
        || KEYWORDS.split(' ').any(|keyword| keyword == name)
}

/// Whether `name` is one of the language's own types, such as `uint` or `float4`.
pub fn is_builtin_type(name: &str) -> bool {
    builtin::named(name).is_some()
}

/// The outcome of [`find`].
#[derive(Debug, PartialEq, Eq)]
pub enum Found {
    /// The index of the only match.
    One(usize),
    /// The indices of two that match equally well.
    Ambiguous(usize, usize),
    /// No match.
    Nothing,
}

fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
}

/// The one of `candidates` that `name` most likely is a misspelling of, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let most = name.len().div_ceil(3);
    let close = candidates.into_iter().filter(|one| one.len().abs_diff(name.len()) <= most);
    let scored = close.filter(|_| name.len() <= 64).map(|one| (edits(name, one), one));
    scored.filter(|&(edits, _)| edits <= most).min().map(|(_, one)| one)
}

/// The end of a message about the unknown `name`, which offers the [`nearest`] candidate.
pub(crate) fn hint<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, candidates).map(|one| format!("; did you mean `{one}`?")).unwrap_or_default()
}

/// How many letters must be added, dropped, changed or swapped to make `b` of `a`, but for case.
fn edits(a: &str, b: &str) -> usize {
    let (a, b) = (a.to_ascii_lowercase().into_bytes(), b.to_ascii_lowercase().into_bytes());
    let mut table = Vec::from_iter((0..=a.len()).map(|i| Vec::from_iter(i..=i + b.len())));
    for (i, j) in (1..=a.len()).flat_map(|i| (1..=b.len()).map(move |j| (i, j))) {
        let changed = table[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]);
        table[i][j] = changed.min(table[i - 1][j] + 1).min(table[i][j - 1] + 1);
        if i > 1 && j > 1 && (a[i - 1], a[i - 2]) == (b[j - 2], b[j - 1]) {
            table[i][j] = table[i][j].min(table[i - 2][j - 2] + 1);
        }
    }
    table[a.len()][b.len()]
}

/// Looks for `name` exactly, and failing that with case and underscores ignored.
pub fn find(name: &str, candidates: &[&str]) -> Found {
    if let Some(index) = candidates.iter().position(|&candidate| candidate == name) {
        return Found::One(index);
    }
    let mut alike =
        (0..candidates.len()).filter(|&index| letters(candidates[index]).eq(letters(name)));
    match (alike.next(), alike.next()) {
        (Some(first), Some(second)) => Found::Ambiguous(first, second),
        (Some(only), None) => Found::One(only),
        (None, _) => Found::Nothing,
    }
}
