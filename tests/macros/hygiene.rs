//! The macros' output needs no prelude, survives shadowed names, and follows a renamed crate.

#![deny(warnings, clippy::pedantic)]

mod renamed {
    pub use ::cl_runtime as opencl;
}

#[no_implicit_prelude]
#[allow(dead_code, non_camel_case_types, reason = "the shadows are only there to be in the way")]
mod hostile {
    use super::renamed::opencl;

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
            if (get_global_id(0) < n) cells[get_global_id(0)].value += step ? 2 : 1;
        }",
        crate = opencl,
        requires(step.is_none() || !step.is_empty()),
        unsafe(in_bounds)
    )]
    pub fn bump(cells: &mut [Cell], step: Option<&[u8]>, #[cl(value = cells.len())] n: u32);

    #[opencl::cl_kernel(
        source = "#include <cl_runtime/array.h>
        kernel void corner(ARRAY(T, 2, a)) { AT2(a, 0, 0) = VALUE + N; }",
        crate = opencl,
        requires(grid.end(0) == 1, !a.is_empty(), a.shape()[1] > 0)
    )]
    pub unsafe fn corner<T, const N: u32>(
        a: &mut opencl::array::Array2<T>,
        #[cl(define)] VALUE: &::core::primitive::str,
    );

    #[opencl::cl_module("tests/kernels/layouts.cl", crate = opencl)]
    pub mod layouts {}

    #[opencl::cl_module(source = "kernel void clear(global Cell *cell, global T *x) {}", generic(T), crate = opencl)]
    pub mod borrowing {}

    #[opencl::cl_module(source = "kernel void unbindable(global bool *flags) {}", crate = opencl)]
    #[no_implicit_prelude]
    pub mod partial {}

    #[opencl::cl_module(
        source = "kernel void unbindable(global bool *flags, global T *x) { x[0] = N; }",
        generic(T, const N: ::core::primitive::usize),
        crate = opencl
    )]
    #[no_implicit_prelude]
    pub mod partial_generic {}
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
    let mut table = cl_runtime::Array::zeros(&queue, [1, 2])?;
    // SAFETY: the array has a first element, and the text is a number.
    unsafe { cl_runtime::launch!(queue, 1, hostile::corner::<u8, 2>(&mut table, "40")) }?;
    assert_eq!(table.to_ndarray()?[[0, 0]], 42);
    assert_eq!(safe_only::Word { bytes: [1; 4] }.whole(), 0x0101_0101);
    Ok(())
}
