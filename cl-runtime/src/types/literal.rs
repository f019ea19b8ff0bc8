//! Numbers as OpenCL C writes them.

/// A 64-bit integer as C text: bare digits wherever they will do, so that they can be pasted.
pub(crate) fn integer_literal(value: i128) -> String {
    match i64::try_from(value) {
        Ok(0..) => value.to_string(),
        Ok(i64::MIN) => format!("({} - 1)", value + 1),
        Ok(_) => format!("({value})"),
        Err(_) => format!("{value}UL"),
    }
}

/// A `float`, which `value` then holds exactly, or a `double`.
pub(crate) fn float_literal(value: f64, is_single: bool) -> String {
    let digits = match value.abs() {
        magnitude if magnitude.is_nan() => "NAN".into(),
        f64::INFINITY => "INFINITY".into(),
        magnitude if is_single => format!("{:?}f", magnitude as f32),
        magnitude => format!("{magnitude:?}"),
    };
    if value.is_sign_negative() { format!("(-{digits})") } else { digits }
}
