//! The macros' output needs no prelude, survives shadowed names, and follows a renamed crate.

#![deny(warnings, clippy::pedantic)]

mod renamed {
    pub use ::cl_runtime as opencl;
}

#[no_implicit_prelude]
#[allow(dead_code, non_camel_case_types, reason = "the shadows are only there to be in the way")]
mod hostile {
    use crate::renamed::opencl;

    struct Option;
    struct Some;
    struct None;
    struct Result;
    struct Ok;
    struct Into;
    struct usize;
    struct i128;
    struct str;
    mod core {}
    mod cl_runtime {}

    #[derive(::core::clone::Clone, ::core::marker::Copy, opencl::ClEnum)]
    #[repr(u8)]
    #[cl(crate = opencl)]
    pub enum Sign {
        Plus,
    }

    #[derive(::core::clone::Clone, ::core::marker::Copy, opencl::ClStruct)]
    #[repr(C)]
    #[cl(crate = opencl, pod)]
    pub union Cell {
        pub value: u8,
        pub sign: opencl::Enum<Sign>,
    }

    #[opencl::cl_kernel(
        source = "kernel void bump(global Cell *cells, global const uchar *step, uint n) {
            if (get_global_id(0) < n) cells[get_global_id(0)].value += step ? *step : 1;
        }",
        crate = opencl,
        requires(step.is_none() || !step.is_empty()),
        unsafe(in_bounds)
    )]
    pub fn bump(cells: &mut [Cell], step: Option<&[u8]>, #[cl(value = cells.len())] n: u32);
}

#[forbid(unsafe_code)]
mod safe_only {
    #[derive(Clone, Copy, cl_runtime::ClStruct)]
    #[repr(C)]
    #[cl(pod)]
    pub union Word {
        pub whole: u32,
        pub bytes: [u8; 4],
    }
}

#[test]
fn generated_code_works_in_hostile_surroundings() -> cl_runtime::Result<()> {
    let queue = cl_runtime::Queue::best()?;
    let mut cells = cl_runtime::Buffer::from_slice(&queue, &[hostile::Cell { value: 4 }])?;
    cl_runtime::launch!(queue, 1, hostile::bump(&mut cells, None))?;
    assert_eq!(cells.get(&queue, 0)?.value(), 5);
    assert_eq!(safe_only::Word { bytes: [1; 4] }.whole(), 0x0101_0101);
    Ok(())
}
