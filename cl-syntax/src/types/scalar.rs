//! The number types.

/// A number type of fixed size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is the C type of that name")]
pub enum Scalar {
    Char,
    /// The same bits as `char`, but another type to a C compiler.
    SignedChar,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

impl Scalar {
    /// Every scalar with a one-word name.
    pub const ALL: [Self; 11] = {
        use Scalar::*;
        [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Half, Float, Double]
    };

    /// Its C name, its Rust name and its size.
    fn facts(self) -> (&'static str, &'static str, u64) {
        match self {
            Self::Char | Self::SignedChar => ("char", "i8", 1),
            Self::Uchar => ("uchar", "u8", 1),
            Self::Short => ("short", "i16", 2),
            Self::Ushort => ("ushort", "u16", 2),
            Self::Int => ("int", "i32", 4),
            Self::Uint => ("uint", "u32", 4),
            Self::Long => ("long", "i64", 8),
            Self::Ulong => ("ulong", "u64", 8),
            Self::Half => ("half", "f16", 2),
            Self::Float => ("float", "f32", 4),
            Self::Double => ("double", "f64", 8),
        }
    }

    /// The scalar with this short C name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scalar| scalar.name() == name)
    }

    /// The short C name, such as `uint`.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// The name of the same type in Rust, such as `u32`.
    pub fn rust_name(self) -> &'static str {
        self.facts().1
    }

    /// The size in bytes, which is also the alignment.
    pub fn size(self) -> u64 {
        self.facts().2
    }

    /// Whether it is an integer, and if so whether it is signed.
    pub fn signed_integer(self) -> Option<bool> {
        match self {
            Self::Char | Self::SignedChar | Self::Short | Self::Int | Self::Long => Some(true),
            Self::Uchar | Self::Ushort | Self::Uint | Self::Ulong => Some(false),
            Self::Half | Self::Float | Self::Double => None,
        }
    }
}
