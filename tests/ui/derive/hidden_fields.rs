#![forbid(unsafe_code)]

use cl_runtime::prelude::*;

#[derive(Clone, Copy)]
enum Void {}

#[derive(Clone, Copy, ClStruct)]
#[repr(transparent)]
struct Never(u32, Void);

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
union Word {
    bits: u64,
    align: cl_runtime::AlignTo<8>,
}

mod renamed {
    use cl_runtime::{AlignTo as PhantomData, prelude::*};

    #[derive(Clone, Copy, ClStruct)]
    #[repr(C)]
    #[cl(pod)]
    pub struct Padded<T> {
        pub value: T,
        pub marker: PhantomData<32>,
    }
}

impl ClEnum for Void {
    type Repr = u32;
    const NAME: &'static str = "x;\n#define if(condition)";
    const CONSTANTS: &'static [cl_runtime::__private::Constant] = &[];

    fn to_repr(self) -> u32 {
        0
    }

    fn from_repr(_: u32) -> Option<Self> {
        None
    }
}

fn main() {
    Word { align: Default::default() }.bits();
}
