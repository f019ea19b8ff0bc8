//! What a driver's compiler says, and when it is asked.

use std::error::Error as _;
use std::fs;

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Program, Result, Severity};
use support::assert_refused;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Point {
    x: f32,
}

#[cl_kernel("tests/kernels/broken_body.cl", define(UNUSED = 1))]
unsafe fn broken_body(points: &mut [Point]);

#[test]
fn an_error_shows_the_users_line_through_includes_and_typedefs() -> Result<()> {
    let queue = Queue::best()?;
    let error = kernel!(broken_body).build(&queue).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Build);
    let expected = format!(
        "kernel `broken_body`: its source does not build for {}:
tests/kernels/include/broken.h:4:18: error: no member named 'y' in 'struct Point'
   4 |     return point.y;
     |                  ^
tests/kernels/broken_body.cl:5:19: error: use of undeclared identifier 'undeclared_name'
   5 |     points[0].x = undeclared_name;
     |                   ^",
        queue.device()
    );
    assert_eq!(error.to_string(), expected);
    // This is what `unwrap()` and `?` in `main` print.
    assert_eq!(format!("{:?}", Box::<dyn std::error::Error>::from(error)), expected);
    Ok(())
}

#[test]
fn an_error_has_its_diagnostics_as_data_and_the_drivers_status_as_its_source() -> Result<()> {
    let queue = Queue::best()?;
    let error = kernel!(broken_body).build(&queue).unwrap_err();
    let places = error
        .diagnostics()
        .iter()
        .map(|one| (one.severity(), one.file(), one.line(), one.column()));
    let expected = [
        (Severity::Error, Some("tests/kernels/include/broken.h"), Some(4), Some(18)),
        (Severity::Error, Some("tests/kernels/broken_body.cl"), Some(5), Some(19)),
    ];
    assert_eq!(Vec::from_iter(places), expected);
    assert_eq!(error.diagnostics()[1].message(), "use of undeclared identifier 'undeclared_name'");
    let source = error.source().unwrap().to_string();
    assert_eq!(source, "clBuildProgram returned CL_BUILD_PROGRAM_FAILURE (-11)");

    let other = Buffer::from_slice(&queue, &[1])?.get(&queue, 1).unwrap_err();
    assert!(other.diagnostics().is_empty() && other.source().is_none());
    Ok(())
}

#[cl_kernel(source = "kernel void idle() {}", options("-no-such-option"))]
unsafe fn idle();

#[test]
fn a_failed_build_is_not_repeated() -> Result<()> {
    for kernel in [kernel!(broken_body), kernel!(idle)] {
        let queue = Queue::best()?;
        let first = kernel.build(&queue).unwrap_err().to_string();
        let builds = queue.context().builds();
        assert_refused(kernel.build(&Queue::new(queue.context())?), ErrorKind::Build, &[&first]);
        assert_eq!(queue.context().builds(), builds);
    }
    Ok(())
}

#[test]
fn a_program_names_its_sources_however_they_were_saved_or_renumbered() -> Result<()> {
    let context = Queue::best()?.context().clone();
    let second = "#line 700 \"other.c\"\nkernel void k(global Point *p) {\n\tp->x = é;\n}";
    for ending in ["\n", "\r\n", "\r"] {
        let program = Program::builder(&context)
            .typedef::<Point>()
            .define("N", 1)
            .source("first.cl", "\u{feff}// no line feed, and a backslash \\")
            .source("a: b.cl", format!("\u{feff}{}", second.replace('\n', ending)));
        let excerpt = "\n   3 | \tp->x = é;\n     | \t       ^";
        assert_refused(program.build(), ErrorKind::Build, &["\na: b.cl:3:9: error: ", excerpt]);
    }
    let open = Program::from_source(&context, "kernel void k() {\n");
    assert_refused(open, ErrorKind::Build, &["\n<source>:1:"]);
    let wide = Program::from_source(&context, "\nk\0e\0");
    assert_refused(wide, ErrorKind::InvalidInput, &["<source>:2", "UTF-16"]);
    Ok(())
}

#[test]
fn an_error_in_a_header_or_in_a_macro_is_shown_there() -> Result<()> {
    let (context, folder) = (Queue::best()?.context().clone(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("part.cl"), "\nint f() { return nope; }\n").unwrap();
    let program = Program::builder(&context)
        .include_dir(folder.path())
        .define("ONE", "1 + never")
        .source("main.cl", "#include \"part.cl\"\nint g() { return ONE; }");
    let parts = [
        "part.cl:2:18: error",
        "2 | int f() {",
        "\nmain.cl:2:18: error",
        "| #define ONE 1 + never",
    ];
    assert_refused(program.build(), ErrorKind::Build, &parts);
    Ok(())
}

#[cl_kernel(source = "kernel void compare(global Point *points) {\n    points->x == 1;\n}")]
unsafe fn compare(points: &mut [Point]);

#[cl_kernel(source = "kernel void assign(global Point *points) { points->x = 1; }", unsafe(in_bounds), requires(points.len() > 0, grid.end(0) == 1))]
fn assign(points: &mut [Point]);

#[test]
fn warnings_come_on_request_and_without_boilerplate() -> Result<()> {
    let queue = Queue::best()?;
    let warnings = kernel!(compare).warnings(&queue)?;
    assert!(
        warnings.contains(
            ":2:15: warning: equality comparison result unused\n   2 |     points->x == 1;"
        ),
        "{warnings}"
    );
    assert_eq!(kernel!(assign).warnings(&queue)?, "");

    let program = Program::from_source(queue.context(), "#warning mind\nkernel void k() {}")?;
    assert_eq!(program.warnings()?, "<source>:1:2: warning: mind\n   1 | #warning mind\n     |  ^");
    assert_eq!(Program::from_source(queue.context(), "kernel void k() {}")?.warnings()?, "");
    // The driver has this one in its own cache by now.
    let again = Program::from_source(queue.context(), "#warning mind\nkernel void k() {}")?;
    assert_eq!(again.warnings()?, program.warnings()?);
    Ok(())
}

#[test]
fn an_option_on_warnings_holds_for_its_own_build_alone() -> Result<()> {
    let context = Queue::best()?.context().clone();
    let program = || Program::builder(&context).source("k.cl", "kernel void k(int x) { x == 1; }");
    for _ in 0..2 {
        assert_refused(
            program().options("-Werror").build(),
            ErrorKind::Build,
            &["k.cl:1:26: error"],
        );
    }
    let strict = Program::builder(&context).source("k.cl", "kernel void k(int x) {}");
    let saved = strict.options("-Werror").build()?.to_bytes()?;
    // SAFETY: the bytes are the program's own.
    unsafe { Program::from_bytes(&context, &saved) }?;
    assert!(program().build()?.warnings()?.contains("k.cl:1:26: warning"));
    program().options("-w").build()?;
    assert!(program().build()?.warnings()?.contains("k.cl:1:26: warning"));
    Ok(())
}

#[cl_kernel(source = "kernel void turn(global uint *x) { *x = *x << 5 | *x >> 27; }")]
fn turn(x: &mut [u32]);

#[test]
fn a_rotation_runs_or_the_error_says_how_to_have_oclgrind_run_it() -> Result<()> {
    let queue = Queue::best()?;
    let mut x = Buffer::from_slice(&queue, &[0x8000_0001])?;
    let outcome = launch!(queue, 1, turn(&mut x));
    let is_optimized = std::env::var_os("OCLGRIND_BUILD_OPTIONS").is_none();
    if queue.device().platform().name() == "Oclgrind" && is_optimized {
        assert_refused(
            outcome,
            ErrorKind::Unsupported,
            &["llvm.fshl", "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable"],
        );
    } else {
        assert_eq!(outcome.and_then(|()| x.to_vec(&queue))?, [0x30]);
    }
    Ok(())
}
