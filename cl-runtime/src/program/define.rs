//! The Rust values that a macro of a run-time program can stand for.

use crate::types::literal::{Width, double_literal, float_literal, integer_literal};

/// What [`ProgramBuilder::define`](crate::ProgramBuilder::define) takes: a number, a `bool` or C text. It is sealed.
#[diagnostic::on_unimplemented(
    message = "a macro cannot stand for `{Self}`",
    note = "give it a number, a `bool` or C text; for a type, use `define_type`"
)]
pub trait DefineValue: sealed::Text {}

pub(super) mod sealed {
    pub trait Text {
        fn text(&self) -> String;
    }
}

macro_rules! values {
    ($($($type:ty),+ => |$value:ident| $text:expr;)+) => {$($(
        impl DefineValue for $type {}

        impl sealed::Text for $type {
            fn text(&self) -> String {
                let $value = self;
                $text
            }
        }
    )+)+};
}

values! {
    bool, u8, u16, u32, usize, i8, i16, i32, isize => |value| integer_literal(*value as i128);
    i64 => |value| Width::Long.literal((*value).into());
    u64 => |value| Width::Ulong.literal((*value).into());
    f32 => |value| float_literal(*value);
    f64 => |value| double_literal(*value);
    &str, String, &String => |text| text.to_string();
}
