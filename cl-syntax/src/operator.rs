//! C's operators on numbers.

/// An operator in front of one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// `+`.
    Plus,
    /// `-`.
    Negate,
    /// `~`.
    Complement,
    /// `!`.
    Not,
}

impl Unary {
    pub(crate) fn spelled(text: &str) -> Option<Self> {
        Some(match text.as_bytes() {
            b"+" => Self::Plus,
            b"-" => Self::Negate,
            b"~" => Self::Complement,
            b"!" => Self::Not,
            _ => return None,
        })
    }

    /// How C writes it.
    pub fn spelling(self) -> &'static str {
        ["+", "-", "~", "!"][self as usize]
    }
}

/// An operator between two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "`Binary::spelling` has the sign of each")]
pub enum Binary {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    Unequal,
    Less,
    Greater,
    AtMost,
    AtLeast,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Binary {
    pub(crate) fn spelled(text: &str) -> Option<Self> {
        Some(match text.as_bytes() {
            b"||" => Self::Or,
            b"&&" => Self::And,
            b"|" => Self::BitOr,
            b"^" => Self::BitXor,
            b"&" => Self::BitAnd,
            b"==" => Self::Equal,
            b"!=" => Self::Unequal,
            b"<" => Self::Less,
            b">" => Self::Greater,
            b"<=" => Self::AtMost,
            b">=" => Self::AtLeast,
            b"<<" => Self::ShiftLeft,
            b">>" => Self::ShiftRight,
            b"+" => Self::Add,
            b"-" => Self::Subtract,
            b"*" => Self::Multiply,
            b"/" => Self::Divide,
            b"%" => Self::Remainder,
            _ => return None,
        })
    }

    /// How C writes it.
    pub fn spelling(self) -> &'static str {
        const SIGNS: [&str; 18] = [
            "||", "&&", "|", "^", "&", "==", "!=", "<", ">", "<=", ">=", "<<", ">>", "+", "-", "*",
            "/", "%",
        ];
        SIGNS[self as usize]
    }

    /// How tightly it binds, from 1 for `||` to 10 for `*`.
    pub fn precedence(self) -> u8 {
        [1, 2, 3, 4, 5, 6, 6, 7, 7, 7, 7, 8, 8, 9, 9, 10, 10, 10][self as usize]
    }

    /// Whether it is `&&` or `||`, which on scalars may leave the right operand out.
    pub fn is_logical(self) -> bool {
        matches!(self, Self::Or | Self::And)
    }

    /// Whether it compares its operands.
    pub fn is_comparison(self) -> bool {
        matches!(self.precedence(), 6 | 7)
    }

    /// Whether it is `<<` or `>>`, whose operands keep their own types.
    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    /// Whether it is `/` or `%`.
    pub fn is_division(self) -> bool {
        matches!(self, Self::Divide | Self::Remainder)
    }

    /// Whether its operands must be integers.
    pub(crate) fn needs_integers(self) -> bool {
        self.is_shift()
            || matches!(self, Self::BitOr | Self::BitXor | Self::BitAnd | Self::Remainder)
    }
}
