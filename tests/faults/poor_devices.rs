//! Drivers that work, and lack something.

use std::fs;

use cl_runtime::ndarray::array;
use cl_runtime::prelude::*;
use cl_runtime::{Array, ErrorKind, Image2d, ImageFormat, Memory, Program, algo};
use faulty_driver::Disguise;
use support::assert_refused;
use support::faulty::{self, driver, in_front};

use crate::workload::{self, PARTS, bump};

const MIB: usize = 1 << 20;

fn everything_works(device: &Device) -> cl_runtime::Result<()> {
    PARTS.iter().try_for_each(|(name, part)| part(device).map_err(|error| error.during(name)))
}

/// Runs the current test again, on a library that has only the entry points of OpenCL 1.2.
fn spawn_on_an_old_library() {
    // In a copy of the library, the later entry points get other names.
    let mut bytes = fs::read(faulty::library()).unwrap();
    for name in [&b"clSVM"[..], b"clCreateProgramWithIL"] {
        for at in 0..bytes.len() {
            if bytes[at..].starts_with(name) {
                // Changing the last letter keeps the names sorted, as Windows needs them.
                bytes[at + name.len() - 1] += 1;
            }
        }
    }
    // Windows does not load a file that is open for writing.
    let copy = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    fs::write(&copy, bytes).unwrap();
    faulty::spawn(&copy, "old");
}

#[test]
fn opencl_1_2_without_any_later_entry_point_is_enough() {
    if faulty::role().is_none() {
        return spawn_on_an_old_library();
    }
    in_front(Disguise { is_old: true, ..Disguise::NONE }, || {
        let queue = Queue::best()?;
        let context = queue.context();
        assert_refused(
            Buffer::<u8>::zeroed_in(&queue, 1, Memory::Svm),
            ErrorKind::Unsupported,
            &["it has [Device, Pinned, Host]"],
        );
        // SAFETY: the module is valid.
        let spirv =
            unsafe { Program::from_spirv(context, include_bytes!("../fixtures/scale.spv")) };
        assert_refused(spirv, ErrorKind::Unsupported, &["takes no SPIR-V"]);
        let modern = Program::builder(context).options("-cl-std=CL3.0").source("a.cl", "").build();
        assert_refused(modern, ErrorKind::Unsupported, &["compiles only CL1.0, CL1.1, CL1.2"]);
        workload::compiling(queue.device())?;
        everything_works(queue.device())
    });
}

#[test]
fn a_missing_entry_point_is_named_with_the_version_or_extension_that_has_it() {
    if faulty::role().is_none() {
        return spawn_on_an_old_library();
    }
    in_front(Disguise { boasts: true, ..Disguise::NONE }, || {
        let queue = Queue::best()?;
        assert!(!queue.context().supports(Memory::Svm));
        let [svm, usm] =
            [Memory::Svm, Memory::UsmHost].map(|kind| Buffer::<u8>::zeroed_in(&queue, 1, kind));
        assert_refused(svm, ErrorKind::Unsupported, &["`clSVMAlloc`", "OpenCL 2.0 or later"]);
        assert_refused(
            usm,
            ErrorKind::Unsupported,
            &["`clHostMemAllocINTEL`", "`cl_intel_unified_shared_memory`"],
        );
        // SAFETY: the module is valid.
        let spirv = unsafe {
            Program::from_spirv(queue.context(), include_bytes!("../fixtures/scale.spv"))
        };
        assert_refused(
            spirv,
            ErrorKind::Unsupported,
            &["`clCreateProgramWithIL`", "OpenCL 2.1 or later"],
        );
        Ok(())
    });
}

#[test]
fn a_queue_is_in_order_where_the_driver_has_no_other_kind() {
    in_front(Disguise { lacks_out_of_order_queues: true, ..Disguise::NONE }, || {
        let queue = Queue::builder(&Context::new(&Device::best()?)?).out_of_order().build()?;
        let mut numbers = Buffer::from_slice(&queue, &[1])?;
        launch!(queue, 1, bump(&mut numbers))?;
        launch!(queue, 1, bump(&mut numbers))?;
        assert_eq!(numbers.get(&queue, 0)?, 3);
        Ok(())
    });
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Sample {
    weight: f64,
}

#[cl_module(source = "
    #ifdef cl_khr_fp64
    typedef double real;
    #else
    typedef float real;
    #endif
    kernel void third(global real *x) { *x = (real)1 / 3; }")]
mod either {
    pub unsafe fn third(x: &mut [f32]);
}

#[cl_kernel(source = "kernel void weigh(global Sample *samples) {}")]
unsafe fn weigh(samples: &mut [Sample]);

#[test]
fn a_device_without_doubles_refuses_them_by_name_and_does_all_else() {
    in_front(Disguise { lacks_doubles: true, ..Disguise::NONE }, || {
        let queue = Queue::best()?;
        assert_refused(
            kernel!(weigh).build(&queue),
            ErrorKind::Unsupported,
            &["`samples: &mut [Sample]` needs `double`"],
        );
        assert_eq!(queue.context().builds(), 0);
        assert_refused(
            cl_runtime::verify_layout::<Sample>(&queue),
            ErrorKind::Unsupported,
            &["cl_khr_fp64"],
        );
        kernel!(either::third).build(&queue)?;

        let program = || cl_runtime::Program::builder(queue.context());
        for program in [
            program().source("a.cl", "kernel void half_of(global double *x) { *x /= 2; }"),
            program()
                .define_type::<f64>("T")
                .source("a.cl", "kernel void half_of(global T *x) { *x /= 2; }"),
        ] {
            let kernel =
                program.build().and_then(|program| program.kernel::<&mut [f64]>("half_of"));
            assert_refused(
                kernel,
                ErrorKind::Unsupported,
                &["needs `double`", "lacks `cl_khr_fp64`"],
            );
        }

        // These two do not compute with doubles.
        let bytes = program().source("a.cl", "kernel void idle(global void *x) {}").build()?;
        bytes.kernel::<&mut [f64]>("idle")?;
        let typo =
            program().define_type::<f64>("UNUSED").source("a.cl", "int f() { return nope; }");
        assert_refused(typo.build(), ErrorKind::Build, &["'nope'"]);

        let mut doubles = Array::from_ndarray(&queue, &array![2.0f64, -1.0])?;
        assert_refused(algo::sum(&queue, &doubles), ErrorKind::Unsupported, &["cl_khr_fp64"]);
        assert_refused(doubles.cast::<f32>(), ErrorKind::Unsupported, &["has no `f64`"]);
        // These only move bits.
        algo::sort(&queue, &mut doubles)?;
        assert_eq!(doubles.to_ndarray()?, array![-1.0, 2.0]);
        everything_works(queue.device())
    });
}

#[test]
fn a_driver_that_rejects_its_own_binary_builds_from_source() {
    in_front(Disguise::NONE, || {
        let bumped = || {
            let queue = Queue::best()?;
            let mut numbers = Buffer::from_slice(&queue, &[1])?;
            launch!(queue, 1, bump(&mut numbers))?;
            numbers.get(&queue, 0).map(|number| (number, queue.context().cache_hits()))
        };
        assert_eq!([bumped()?, bumped()?], [(2, 0), (2, 1)]);
        driver().disguise.rejects_binaries = true;
        assert_eq!(bumped()?, (2, 0));
        assert_refused(
            workload::saved_programs(&Device::best()?),
            ErrorKind::Build,
            &["rejects its binary", "CL_INVALID_BINARY"],
        );
        Ok(())
    });
}

#[test]
fn a_full_device_gives_up_its_spares_then_refuses_and_then_carries_on() {
    in_front(Disguise { memory: 5 * MIB, ..Disguise::NONE }, || {
        let queue = Queue::best()?;
        // SAFETY: nothing reads it.
        let spare =
            |size| unsafe { Buffer::<u8>::uninit_in(&queue, size, Memory::Device) }.map(drop);
        spare(3 * MIB)?;
        spare(4 * MIB)?;
        let mut kept = Buffer::<u32>::zeroed(&queue, MIB)?;
        assert_refused(
            kept.try_clone(&queue),
            ErrorKind::OutOfMemory,
            &["a buffer of 1048576 `u32`"],
        );
        assert_refused(kept.resize(&queue, MIB + 1, 0), ErrorKind::OutOfMemory, &[]);
        launch!(queue, 1, bump(&mut kept))?;
        assert_refused(algo::sort(&queue, &mut kept), ErrorKind::OutOfMemory, &["`algo::sort`"]);
        assert_eq!((kept.len(), kept.get(&queue, 0)?), (MIB, 1));
        drop(kept);
        Buffer::<u8>::zeroed(&queue, 5 * MIB).map(drop)
    });
}

#[test]
fn a_small_device_reports_its_memory_and_the_peak_counts_what_was_held_at_once() {
    in_front(Disguise { reported_memory: Some(64 << 20), ..Disguise::NONE }, || {
        let queue = Queue::best()?;
        let limits = queue.device().limits();
        assert_eq!((limits.global_memory, limits.max_allocation), (64 << 20, 64 * MIB));
        let filled = |mebibytes| Buffer::from_slice(&queue, &vec![1u8; mebibytes * MIB]);
        let (kept, dropped) = (filled(1)?, filled(2)?);
        drop(dropped);
        assert_eq!(queue.context().release_spares(), 2 * MIB);
        assert_eq!(driver().peak_bytes(), 3 * MIB);
        // A driver may destroy a buffer on a thread of its own.
        faulty::settle(|| {
            driver().reset_peak_bytes();
            driver().peak_bytes() == kept.len()
        });
        assert_eq!(driver().peak_bytes(), kept.len());
        Ok(())
    });
}

// SAFETY: the one work-item touches the first pixel, which is of floats.
#[cl_kernel(
    source = "kernel void double_up(read_write image2d_t image) {
        write_imagef(image, (int2)(0, 0), 2 * read_imagef(image, (int2)(0, 0)));
    }",
    options("-cl-std=CL3.0"),
    requires(grid.end(0) == 1, image.is_float()),
    unsafe(in_bounds)
)]
fn double_up(image: &mut Image2d);

#[test]
fn a_format_that_cannot_be_read_write_is_refused() {
    in_front(Disguise::NONE, || {
        let queue = Queue::best()?;
        let double = || {
            let mut image = Image2d::from_slice(&queue, [1, 1], ImageFormat::R_F32, &[2.0f32])?;
            launch!(queue, 1, double_up(&mut image))?;
            image.to_vec::<f32>(&queue)
        };
        let most =
            opencl3::device::Device::new(queue.device().handle()).max_read_write_image_args();
        let has_any =
            most.unwrap_or(0) > 0 && queue.device().standards().any(|name| name == "CL3.0");
        if has_any {
            assert_eq!(double()?, [4.0]);
        }
        driver().disguise.lacks_read_write_formats = true;
        if has_any {
            assert_refused(
                double(),
                ErrorKind::Unsupported,
                &["argument `image`", "cannot be `read_write`"],
            );
        } else {
            assert!(matches!(
                double().unwrap_err().kind(),
                ErrorKind::Unsupported | ErrorKind::Build
            ));
        }
        Ok(())
    });
}

#[test]
fn nvidias_driver_is_never_asked_for_an_unoptimized_build() {
    in_front(crate::NVIDIA, || {
        let context = Context::new(&Device::best()?)?;
        let builder =
            cl_runtime::Program::builder(&context).source("k.cl", "kernel void k(int n) {}");
        builder.options("-cl-opt-disable").build().map(drop)
    });
}
