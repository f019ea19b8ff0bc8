//! How a kernel takes one argument. The macros, the runtime and the drivers' reports all use this.

/// How a kernel takes one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// A number, a vector or a struct by value.
    Value,
    /// A `sampler_t`.
    Sampler,
    /// A `global` pointer through which the kernel may write.
    Global,
    /// A `global const` pointer.
    GlobalConst,
    /// A `constant` pointer.
    Constant,
    /// A `local` pointer.
    Local,
    /// A `read_only` image.
    ReadOnly,
    /// A `write_only` image.
    WriteOnly,
    /// A `read_write` image.
    ReadWrite,
    /// A pipe, which Rust cannot pass.
    Pipe,
}

impl Passing {
    /// Whether it is a pointer, in any address space.
    pub const fn is_pointer(self) -> bool {
        matches!(self, Self::Global | Self::GlobalConst | Self::Constant | Self::Local)
    }

    /// Whether it is an image.
    pub const fn is_image(self) -> bool {
        matches!(self, Self::ReadOnly | Self::WriteOnly | Self::ReadWrite)
    }

    /// Whether it is an image or a sampler, which have no layout.
    pub const fn is_opaque(self) -> bool {
        self.is_image() || matches!(self, Self::Sampler)
    }

    /// The qualifiers that say so in C, each with a space after it.
    pub const fn qualifiers(self) -> &'static str {
        match self {
            Self::Value | Self::Sampler => "",
            Self::Global => "global ",
            Self::GlobalConst => "global const ",
            Self::Constant => "constant ",
            Self::Local => "local ",
            Self::ReadOnly => "read_only ",
            Self::WriteOnly => "write_only ",
            Self::ReadWrite => "read_write ",
            Self::Pipe => "pipe ",
        }
    }
}
