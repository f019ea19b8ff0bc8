//! Programs that are made at run time, and their kernels' signatures.

use cl_runtime::prelude::*;
use cl_runtime::{
    ErrorKind, Image2d, ImageFormat, KernelSignature, Program, Result, Sampler, TypedKernel,
};
use support::assert_refused;

#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(C)]
struct Body {
    alive: u8,
    velocity: Float3,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Pair {
    first: Body,
    weights: [f32; 2],
}

/// The value of a C expression over the program's macros.
fn evaluate(queue: &Queue, program: cl_runtime::ProgramBuilder, expression: &str) -> Result<f32> {
    let source = format!("kernel void evaluate(global float *out) {{ *out = {expression}; }}");
    let kernel = program.source("evaluate.cl", source).build()?.kernel::<&mut [f32]>("evaluate")?;
    let mut out = Buffer::from_slice(queue, &[0.0])?;
    // SAFETY: one work-item writes one element.
    unsafe { kernel.launch(queue, 1, &mut out) }?;
    out.get(queue, 0)
}

#[test]
fn a_kernel_takes_derived_structs_and_outlives_its_program() -> Result<()> {
    /// References in a field are `'static`, and a launch still takes any.
    type Step = (&'static mut [Body], Option<&'static [Pair]>, f32);
    struct Stepper(TypedKernel<Step>);

    let queue = Queue::best()?;
    let source = "kernel void step(global Body *bodies, global const Pair *pair, REAL by) {
        bodies[get_global_id(0)].velocity += pair ? pair[get_global_id(0)].weights[1] : by;
    }";
    let program = Program::builder(queue.context())
        .typedef::<Body>()
        .typedef::<Pair>()
        .define_type::<f32>("REAL");
    let Stepper(step) = Stepper(program.source("step.cl", source).build()?.kernel("step")?);
    assert_eq!(queue.context().builds(), 1);

    let body = |speed| Body { alive: 1, velocity: Float3::new(speed, speed, speed) };
    let pair = Buffer::from_slice(&queue, &[Pair { first: body(0.0), weights: [0.0, 10.0] }])?;
    let mut bodies = Buffer::from_slice(&queue, &[body(1.0), body(2.0)])?;
    // SAFETY: there is one work-item for each body, and for each pair if there are any.
    unsafe {
        step.launch(&queue, 2, (&mut bodies, None, 0.5))?;
        step.launch(&queue, 1, (&mut bodies.slice_mut(..1), Some(&pair), 0.0))?;
    }
    assert_eq!(bodies.to_vec(&queue)?, [body(11.5), body(2.5)]);
    Ok(())
}

const KINDS: &str = "
    kernel __attribute__((reqd_work_group_size(2, 1, 1)))
    void swap(global int *x, constant uint *add, local int *shared, global const void *unused) {
        local int own[8];
        size_t i = get_local_id(0);
        shared[i] = own[i] = x[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[i] = (shared[1 - i] + own[1 - i]) / 2 + *add;
    }
    kernel void copy(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
        write_imagef(to, (int2)(0), read_imagef(from, how, (float2)(1.0f, 0.5f)));
    }
    kernel void idle() {}";

#[test]
fn kernels_are_listed_and_tell_their_limits() -> Result<()> {
    let queue = Queue::best()?;
    let program = Program::from_source(queue.context(), KINDS)?;
    let listed = Vec::from_iter(program.kernels().iter().map(ToString::to_string));
    let expected = [
        "copy(read_only image2d_t from, sampler_t how, write_only image2d_t to)",
        "idle()",
        "swap(global int* x, constant uint* add, local int* shared, global const void* unused)",
    ];
    assert_eq!(listed, expected);
    assert_refused(
        program.kernel::<()>("Idle"),
        ErrorKind::Mismatch,
        &["`Idle`", r#"["copy", "idle", "swap"]"#],
    );

    let limits =
        program.kernel::<(&mut [i32], &[u32], Local<i32>, &[u8])>("swap")?.limits(&queue)?;
    assert_eq!(limits.required_group_size, Some([2, 1, 1]));
    // PoCL 5 leaves a kernel's own variables out of the count.
    let device = queue.device();
    let is_pocl_5 = device.platform().name() == "Portable Computing Language"
        && device.driver_version().starts_with("5.");
    assert!(
        (limits.local_memory >= 8) != is_pocl_5
            && limits.max_group_size >= 2
            && limits.preferred_multiple >= 1,
        "{limits:?}"
    );
    Ok(())
}

#[test]
fn a_launch_is_checked_as_a_declared_kernels_is() -> Result<()> {
    let queue = Queue::best()?;
    let program = Program::from_source(queue.context(), KINDS)?;
    let swap = program.kernel::<((&mut [i32], &[u32]), (Local<i32>, &[u32]))>("swap")?;
    let (mut x, add) =
        (Buffer::from_slice(&queue, &[1, 2, 0])?, Buffer::from_slice(&queue, &[10])?);
    let mut launch = |queue: &Queue, grid: Grid, first, shared| {
        // SAFETY: whatever is accepted below has two work-items, and two elements for them.
        unsafe {
            swap.launch(
                queue,
                grid,
                ((&mut x.slice_mut(first..), &add), (Local::new(shared), &add)),
            )
        }
    };
    launch(&queue, 2.into(), 0, 2)?;
    launch(&queue, 0.into(), 0, 0)?;
    assert_refused(
        launch(&queue, 3.into(), 0, 2),
        ErrorKind::Grid,
        &["kernel `swap`", "does not divide"],
    );
    assert_refused(
        launch(&queue, 2.into(), 1, 2),
        ErrorKind::InvalidInput,
        &["argument `x`", "element 1"],
    );
    assert_refused(
        launch(&queue, 2.into(), 0, 1 << 30),
        ErrorKind::OutOfMemory,
        &["argument `shared`"],
    );
    assert_refused(
        launch(&Queue::best()?, 2.into(), 0, 2),
        ErrorKind::Context,
        &["another context"],
    );
    assert_eq!(x.to_vec(&queue)?, [12, 11, 0]);
    Ok(())
}

#[test]
fn a_programs_kernel_takes_images_and_samplers() -> Result<()> {
    let queue = Queue::best()?;
    let program = Program::from_source(queue.context(), KINDS)?;
    let copy = program.kernel::<(&Image2d, Sampler, &mut Image2d)>("copy")?;
    let from = Image2d::from_slice(&queue, [2, 1], ImageFormat::R_F32, &[2.0f32, 4.0])?;
    let mut to = Image2d::zeroed(&queue, [1, 1], ImageFormat::R_F32)?;
    // SAFETY: one work-item writes the one pixel.
    unsafe { copy.launch(&queue, 1, (&from, Sampler::LINEAR, &mut to)) }?;
    assert_eq!(to.to_vec::<f32>(&queue)?, [3.0]);

    assert_refused(
        program.kernel::<(&mut Image2d, Sampler, &mut Image2d)>("copy"),
        ErrorKind::Mismatch,
        &["`read_only image2d_t from`"],
    );
    assert_refused(
        program.kernel::<(&cl_runtime::Image3d, Sampler, &mut Image2d)>("copy"),
        ErrorKind::Mismatch,
        &["image3d_t"],
    );
    assert_refused(
        program.kernel::<(&Image2d, u64, &mut Image2d)>("copy"),
        ErrorKind::Mismatch,
        &["`sampler_t how`, but `u64`"],
    );
    Ok(())
}

#[track_caller]
fn assert_differs<S: KernelSignature>(program: &Program, name: &str, part: &str) {
    assert_refused(program.kernel::<S>(name), ErrorKind::Mismatch, &[part]);
    assert_refused(program.kernel_unchecked::<S>(name), ErrorKind::Mismatch, &[part]);
}

#[test]
fn another_signature_is_refused_with_the_parameter_that_differs() -> Result<()> {
    let source = "kernel void k(global float3 *a, global const unsigned *b, float c) {}";
    let program = &Program::from_source(Queue::best()?.context(), source)?;
    program.kernel::<(&mut [Float3], &[u32], f32)>("k")?;
    assert_differs::<(&mut [Float3], &[u32])>(
        program,
        "k",
        "has 3 parameters, and Rust gives it 2",
    );
    assert_differs::<(&mut [[f32; 3]], &[u32], f32)>(
        program,
        "k",
        "parameter 1 is `global float3* a`, but `&mut [[f32; 3]]`",
    );
    assert_differs::<(Local<Float3>, &[u32], f32)>(program, "k", "but `Local<Float3>`");
    assert_differs::<(&mut [Float3], &[i32], f32)>(program, "k", "parameter 2");
    assert_differs::<(&mut [Float3], &mut [u32], f32)>(program, "k", "`global const uint* b`");
    assert_differs::<(&mut [Float3], u32, f32)>(program, "k", "but `u32`");
    assert_differs::<(&mut [Float3], &[u32], f64)>(program, "k", "`float c`, but `f64`");

    let shared = program.kernel::<(&[Float3], &[u32], f32)>("k");
    assert_refused(shared, ErrorKind::Mismatch, &["make it `const`", "kernel_unchecked"]);
    program.kernel_unchecked::<(&[Float3], &[u32], f32)>("k").map(drop)
}

#[test]
fn the_sources_own_types_are_put_to_the_compiler() -> Result<()> {
    let source = "typedef float real;
        typedef struct { uchar alive; float3 velocity; } Thing;
        typedef struct { uchar alive; int3 velocity; } Body;
        struct Wide { Thing first; real weights[2]; };
        kernel void same(real a, global Thing *b, global struct Wide *c, global real (*d)[2][3]) {}
        kernel void other(global Body *bodies) {}
        kernel void number(real a) {}
        kernel void rows(global real (*d)[2][3]) {}
        #define real int";
    let program = &Program::from_source(Queue::best()?.context(), source)?;
    program.kernel::<(f32, &mut [Body], &mut [Pair], &mut [[[f32; 3]; 2]])>("same")?;
    assert_differs::<&mut [Body]>(program, "other", "`Body.velocity` is not `Float3`");
    assert_differs::<i32>(program, "number", "`number(real a)` does not take `(i32)`");
    assert_differs::<&mut [[[f32; 2]; 3]]>(program, "rows", "does not take");
    Ok(())
}

#[test]
fn a_field_that_only_one_side_has_is_named_and_other_spellings_are_accepted() -> Result<()> {
    #[derive(Clone, Copy, ClStruct)]
    #[repr(C)]
    struct Spelled {
        body: Body,
        small: i8,
        mode: i32,
    }

    let source = "typedef struct { uchar alive; float3 velocity; } Body;
        typedef struct { uchar alive, hidden; float3 velocity; } More;
        typedef struct { uchar dead; float3 velocity; } Renamed;
        typedef struct { Body body; signed char small; enum { A, B } mode; } Spelled;
        typedef struct { Body body; signed char small; uint mode; } Unsigned;
        typedef float2 Two;
        kernel void more(global More *x) {}
        kernel void renamed(global Renamed *x) {}
        kernel void spelled(global Spelled *x) {}
        kernel void unsigned_(global Unsigned *x) {}
        kernel void two(global Two *x) {}";
    let program = &Program::from_source(Queue::best()?.context(), source)?;
    program.kernel::<&mut [Spelled]>("spelled")?;
    assert_differs::<&mut [Spelled]>(program, "unsigned_", "`Unsigned.mode` is not `i32`");
    assert_differs::<&mut [Body]>(program, "more", "`More` has a field that `Body` lacks");
    assert_differs::<&mut [Body]>(program, "renamed", "`Renamed` has no field `alive` at byte 0");
    assert_differs::<&mut [[f32; 2]]>(program, "two", "`Two` is not `[f32; 2]`");
    Ok(())
}

#[test]
fn too_many_bytes_of_arguments_are_refused_with_the_numbers() -> Result<()> {
    #[derive(Clone, Copy, ClStruct)]
    #[repr(C)]
    struct Table([u8; 1 << 17]);

    let queue = Queue::best()?;
    let source =
        "kernel void look_up(global uchar *out, Table table) { *out = ((uchar *)&table)[*out]; }";
    let program = Program::builder(queue.context()).typedef::<Table>().source("table.cl", source);
    let kernel =
        program.build().and_then(|program| program.kernel::<(&mut [u8], Table)>("look_up"));
    let limit = format!("allows {}", queue.device().limits().max_argument_bytes);
    assert_refused(
        kernel,
        ErrorKind::Unsupported,
        &["kernel `look_up`", "take 131080 bytes", &limit],
    );
    Ok(())
}

#[test]
fn a_program_may_have_no_kernel() -> Result<()> {
    let program = Program::from_source(Queue::best()?.context(), "int one() { return 1; }")?;
    assert_eq!(program.kernels(), []);
    Ok(())
}

#[test]
fn a_macro_has_the_value_and_the_type_that_rust_gave_it() -> Result<()> {
    let queue = Queue::best()?;
    let program = Program::builder(queue.context())
        .define("TWO", 2.0f32)
        .define("LESS", -3)
        .define("ON", true)
        .define("SUM(a, b)", "((a) + // first\r\n (b) /* second\n */ \\\n + sizeof \"/*'\")")
        .define_type::<[u16; 5]>("ROW");
    let expression = "1 / TWO + (10-LESS) + ON * 100 + SUM(1000, 2000) + 1000 * sizeof(ROW)";
    assert_eq!(evaluate(&queue, program, expression)?, 0.5 + 13.0 + 100.0 + 3004.0 + 10_000.0);
    Ok(())
}

#[test]
fn a_macros_text_reaches_no_other_macro_and_no_option() -> Result<()> {
    let queue = Queue::best()?;
    let with = |name: &str, text: &str| {
        Program::builder(queue.context()).define("BEFORE", 1).define(name, text).define("AFTER", 2)
    };
    for text in [
        "0\n#undef BEFORE\n#define BEFORE 7",
        "0 -DBEFORE=7 -no-such-option",
        "0 // \\",
        "\"\\\\\"",
    ] {
        assert_eq!(evaluate(&queue, with("TEXT", text), "10 * BEFORE + AFTER")?, 12.0, "{text}");
    }
    for (text, why) in [
        ("0 /*", "comment"),
        ("/*/", "comment"),
        ("0 \\", "backslash"),
        ("0 \\ \n", "backslash"),
        ("0 ??/", "trigraph"),
        ("0 ??\\ \n/", "trigraph"),
        ("\"a\nb\"", "quote"),
        ("\0", "NUL"),
    ] {
        assert_refused(
            evaluate(&queue, with("TEXT", text), "0"),
            ErrorKind::InvalidInput,
            &["`TEXT`", why],
        );
    }
    for name in ["", "A B", "A=1", "A\n#define B", "1A", "A(/*)", "defined"] {
        assert_refused(
            evaluate(&queue, with(name, "0"), "0"),
            ErrorKind::InvalidInput,
            &["cannot name a C macro"],
        );
    }
    Ok(())
}

#[test]
fn what_cannot_be_built_is_refused_before_the_driver_sees_it() -> Result<()> {
    #[derive(Clone, Copy, ClStruct)]
    #[repr(C)]
    #[cl(name = "Body")]
    struct Namesake(u8);

    let context = Queue::best()?.context().clone();
    let program = || Program::builder(&context).source("idle.cl", "kernel void idle() {}");
    for (wrong, part) in [
        (Program::builder(&context), "no source"),
        (
            program().typedef::<Pair>().typedef::<Namesake>(),
            "two different types are called `Body`",
        ),
        (program().options("-w -DN=1"), "use `define`"),
        (program().options("-I."), "use `include_dir`"),
        (program().options("\"-w"), "not of the form"),
        (program().options("-cl-std=C99"), "names no standard"),
        (program().include_dir(". -DN=1"), "no folder"),
        (program().include_dir("no-such-folder"), "no folder"),
    ] {
        assert_refused(wrong.build(), ErrorKind::InvalidInput, &[part]);
    }
    assert_refused(
        program().options("-cl-std=CL9.0").build(),
        ErrorKind::Unsupported,
        &["CL9.0", "CL1.2"],
    );
    assert_eq!(context.builds(), 0);
    Ok(())
}
