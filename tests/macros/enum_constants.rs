//! The constants of a `ClEnum` that a source defines itself. Those that differ on every device are
//! compile errors, in `tests/ui/declaration/enum_constants.rs`.

use cl_runtime::prelude::*;
use cl_runtime::{Enum, ErrorKind, Program, Result};
use support::assert_refused;

#[derive(Clone, Copy, ClEnum, Debug, PartialEq)]
#[repr(u8)]
enum Phase {
    Solid,
    Liquid,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Drop {
    phases: [Enum<Phase>; 2],
}

macro_rules! melting {
    ($($name:ident($($parameters:tt)*) = $definitions:literal;)+) => {$(
        #[cl_kernel(
            source = $definitions,
            source = "kernel void melt(global uchar *out) { *out = Phase_Liquid; }",
            name = "melt"
        )]
        unsafe fn $name(out: &mut [Enum<Phase>], $($parameters)*);
    )+};
}

melting! {
    unnamed() = "enum { Phase_Solid, Phase_Liquid };";
    by_macro() = "#define Phase_Liquid (Phase_Solid + 1)\n#define Phase_Solid 0";
    by_variable() = "constant uchar Phase_Liquid = 1;";
    beside_others() = "enum { Phase_Liquid = 1, PHASE_LIQUID = 2, Solid = 7 };\n#define PHASE_SOLID 0.5f";
    wrong_elsewhere() = "#ifdef __ENDIAN_NONE__\nenum { Phase_Liquid, Phase_Solid };\n#else\n#define Phase_Liquid 1\n#endif";
    wrong_here() = "enum {\n#ifndef __ENDIAN_NONE__\nPhase_Solid = 2,\n#endif\nPhase_Liquid = 1 };";
    counted(#[cl(define)] first: u8) = "enum { Phase_Solid = FIRST, Phase_Liquid };";
    given(#[cl(define, name = "Phase_Liquid")] liquid: u8) = "";
}

macro_rules! melted {
    ($queue:ident, $kernel:ident $(, $value:expr)?) => {{
        let mut out = Buffer::zeroed(&$queue, 1)?;
        // SAFETY: one work-item, and one element.
        unsafe { launch!($queue, 1, $kernel(&mut out $(, $value)?)) }
            .and_then(|()| out.get(&$queue, 0)?.get())
    }};
}

#[test]
fn constants_with_rusts_values_are_accepted() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(melted!(queue, unnamed)?, Phase::Liquid);
    assert_eq!(melted!(queue, by_macro)?, Phase::Liquid);
    assert_eq!(melted!(queue, by_variable)?, Phase::Liquid);
    assert_eq!(melted!(queue, beside_others)?, Phase::Liquid);
    Ok(())
}

#[test]
fn a_constant_that_only_some_devices_read_is_checked_before_the_first_launch() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(melted!(queue, wrong_elsewhere)?, Phase::Liquid);
    let parts = ["`Phase_Solid` at <source>:3 is not 0, as `Phase::Solid` is in Rust"];
    assert_refused(melted!(queue, wrong_here), ErrorKind::Mismatch, &parts);
    Ok(())
}

#[test]
fn a_value_from_the_launch_is_checked_for_each_build() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(melted!(queue, counted, 0)?, Phase::Liquid);
    assert_refused(melted!(queue, counted, 1), ErrorKind::Mismatch, &["`Phase_Liquid`", "not 1"]);
    assert_eq!(melted!(queue, given, 1)?, Phase::Liquid);
    assert_refused(melted!(queue, given, 0), ErrorKind::Mismatch, &["`Phase_Liquid`", "not 1"]);
    Ok(())
}

#[cl_kernel(source = "#define PHASE_LIQUID (1 << Phase_Liquid)
    kernel void mask(global uint *out, Phase phase) { *out = (1 << phase) & PHASE_LIQUID; }")]
unsafe fn mask(out: &mut [u32], phase: Enum<Phase>);

#[cl_kernel(source = "enum { Phase_Liquid = 5 };
    kernel void store(global T *out, T value) { *out = value; }")]
unsafe fn store<T: ClType>(out: &mut [T], value: T);

#[test]
fn names_that_are_not_about_the_enum_are_left_alone() -> Result<()> {
    let queue = Queue::best()?;
    let (mut bits, mut phases) = (Buffer::zeroed(&queue, 1)?, Buffer::zeroed(&queue, 1)?);
    // SAFETY: one work-item, and one element in each.
    unsafe {
        launch!(queue, 1, mask(&mut bits, Phase::Liquid.into()))?;
        launch!(queue, 1, store(&mut phases, Enum::new(Phase::Liquid)))?;
    }
    assert_eq!((bits.get(&queue, 0)?, phases.get(&queue, 0)?.get()?), (2, Phase::Liquid));
    Ok(())
}

#[test]
fn a_program_is_checked_when_its_kernel_is_taken() -> Result<()> {
    let queue = Queue::best()?;
    let kernel = "kernel void melt(global Drop *drop) { drop->phases[1] = 1; }";
    let take = |builder: cl_runtime::ProgramBuilder| {
        builder.source("melt.cl", kernel).build()?.kernel::<(&mut [Drop],)>("melt")
    };
    let pasted = |constants| {
        let types = "typedef uchar Phase; typedef struct { Phase phases[2]; } Drop;";
        Program::builder(queue.context()).source("types.h", types).source("phases.h", constants)
    };
    let supplied = || Program::builder(queue.context()).typedef::<Drop>();
    for right in [
        pasted("enum { Phase_Solid, Phase_Liquid };"),
        pasted("// Phase_Solid is not needed.\n#define Phase_Liquid 1"),
        supplied(),
    ] {
        let mut drops = Buffer::<Drop>::zeroed(&queue, 1)?;
        // SAFETY: one work-item, and one element.
        unsafe { take(right)?.launch(&queue, 1, (&mut drops,)) }?;
        assert_eq!(drops.get(&queue, 0)?.phases[1].get()?, Phase::Liquid);
    }
    for wrong in [
        pasted("enum { Phase_Liquid = 2 };"),
        pasted("// Phase_Solid is not needed.\n#define PHASE_LIQUID 0"),
        pasted("constant int Phase_Liquid = 0;"),
        supplied().define("Phase_Liquid", 0),
    ] {
        let parts = ["is not 1, as `Phase::Liquid` is in Rust"];
        assert_refused(take(wrong).map(drop), ErrorKind::Mismatch, &parts);
    }
    Ok(())
}
