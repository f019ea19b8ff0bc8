//! Numbers as OpenCL C writes them.

/// The type that a macro for a Rust integer has in C.
#[derive(Clone, Copy)]
pub enum Width {
    /// The first of `int`, `long` and `ulong` that holds its digits.
    Fitting,
    /// `long`, for an `i64`.
    Long,
    /// `ulong`, for a `u64`.
    Ulong,
}

impl Width {
    /// A number that the type holds, however small the macro's value is, and no narrower type does.
    pub const fn reach(self) -> u64 {
        match self {
            Self::Fitting => 0,
            Self::Long => i64::MAX as u64,
            Self::Ulong => u64::MAX,
        }
    }

    /// `value` as C text of this type. It has no cast, so that `#if` can read it.
    pub(crate) fn literal(self, value: i128) -> String {
        let suffix = match self {
            Self::Fitting if i64::try_from(value).is_ok() => "",
            Self::Long => "L",
            _ => "UL",
        };
        match value {
            0.. => format!("{value}{suffix}"),
            // Without its sign, the least `long` is too large for a `long`.
            _ if value == i64::MIN.into() => format!("({}{suffix} - 1)", value + 1),
            _ => format!("({value}{suffix})"),
        }
    }
}

/// A 64-bit integer as C text: bare digits wherever they will do, so that they can be pasted.
pub(crate) fn integer_literal(value: i128) -> String {
    Width::Fitting.literal(value)
}

/// A `float` with the very bits of `value`.
pub(crate) fn float_literal(value: f32) -> String {
    let magnitude = match value.abs() {
        f32::INFINITY => "INFINITY".into(),
        number if !number.is_nan() => format!("{number:?}f"),
        _ => return format!("as_float({:#x}U)", value.to_bits()),
    };
    if value.is_sign_negative() { format!("(-{magnitude})") } else { magnitude }
}

/// A `double` with the very bits of `value`.
pub(crate) fn double_literal(value: f64) -> String {
    let magnitude = match value.abs() {
        f64::INFINITY => "((double)INFINITY)".into(),
        number if !number.is_nan() => format!("{number:?}"),
        _ => return format!("as_double({:#x}UL)", value.to_bits()),
    };
    if value.is_sign_negative() { format!("(-{magnitude})") } else { magnitude }
}
