//! The includes of a run-time program, which the library inlines.

use std::fs;
use std::path::Path;

use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Program, ProgramBuilder, Result};
use support::assert_refused;
use tempfile::TempDir;

/// A new folder with these files in it.
fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    root
}

/// A program whose kernel writes `ANSWER`, after these lines.
fn answering(queue: &Queue, folder: impl AsRef<Path>, lines: &str) -> ProgramBuilder {
    let source = format!("{lines}\nkernel void answer(global int *out) {{ *out = ANSWER; }}");
    Program::builder(queue.context()).include_dir(folder).source("main.cl", source)
}

fn answer(queue: &Queue, program: &Program) -> Result<i32> {
    let mut out = Buffer::zeroed(queue, 1)?;
    // SAFETY: one work-item writes the one element.
    unsafe { program.kernel::<&mut [i32]>("answer")?.launch(queue, 1, &mut out) }?;
    out.get(queue, 0)
}

#[test]
fn headers_come_from_any_folder_however_they_were_saved() -> Result<()> {
    let queue = Queue::best()?;
    let wide =
        Vec::from_iter("\u{feff}#define TEN 10\r\n".encode_utf16().flat_map(u16::to_le_bytes));
    let root = folder(&[
        ("my 'kernels' -DX/lib/a.h", b"#pragma once\n#include \"b.h\"\nint four() { return 4; }"),
        ("my 'kernels' -DX/lib/b.h", &wide),
        ("my 'kernels' -DX/answer.h", b"#define ANSWER (four() * TEN + 2)"),
        ("second/answer.h", b"#error the first folder wins"),
    ]);
    let lines = "#include <lib/a.h>\n#include \"lib/a.h\"\n#include HEADER\n\
                 #ifndef __OPENCL_VERSION__\n#include <stdint.h>\n#endif";
    let program = answering(&queue, root.path().join("my 'kernels' -DX"), lines)
        .include_dir(root.path().join("second"))
        .define("HEADER", "\"answer.h\"")
        .build()?;
    assert_eq!((answer(&queue, &program)?, queue.context().builds()), (42, 1));
    assert!(program.source().unwrap().contains("#define TEN 10\n"));
    Ok(())
}

#[test]
fn a_saved_program_needs_its_headers_no_more() -> Result<()> {
    let (queue, root) = (Queue::best()?, folder(&[("a.h", b"typedef int number;\n#warning mind")]));
    let program = Program::builder(queue.context()).include_dir(&root);
    let program = program.source("k.cl", "#include \"a.h\"\nkernel void k(number n) {}").build()?;
    drop(root);
    assert!(program.warnings()?.contains("a.h:2:2: warning: mind"));
    // SAFETY: the bytes are the program's own.
    let loaded = unsafe { Program::from_bytes(queue.context(), &program.to_bytes()?) }?;
    loaded.kernel::<i32>("k")?;
    assert_refused(loaded.kernel::<f32>("k"), ErrorKind::Mismatch, &["`number` is not `f32`"]);
    Ok(())
}

#[test]
fn the_header_for_arrays_is_there() -> Result<()> {
    let queue = Queue::best()?;
    let lines = "#include <cl_runtime/array.h>\n#define ANSWER sizeof(array_axes_2)";
    // It has a rank, a length, a first element, and a length and a stride for each axis.
    assert_eq!(answer(&queue, &answering(&queue, ".", lines).build()?)?, 8 * (3 + 2 * 2));
    Ok(())
}

#[test]
fn a_header_that_depends_on_the_compiler_is_left_to_the_driver() -> Result<()> {
    let (queue, root) = (Queue::best()?, folder(&[("clang.h", b"#define ANSWER 42")]));
    let choice = "#ifdef __clang__\n#define HEADER \"clang.h\"\n#endif\n#include HEADER";
    assert_eq!(answer(&queue, &answering(&queue, &root, choice).build()?)?, 42);
    let broken = answering(&queue, &root, &format!("{choice}\nint f() {{ return nope; }}"));
    assert_refused(broken.build(), ErrorKind::Build, &["main.cl:5:18: error", "'nope'"]);
    Ok(())
}

#[test]
fn a_missing_header_is_shown_at_its_line_with_the_paths_tried() -> Result<()> {
    let (queue, root) = (Queue::best()?, folder(&[("plain/a.h", b""), ("with space/a.h", b"")]));
    for name in ["plain", "with space"] {
        let folder = root.path().join(name);
        let program = answering(&queue, &folder, "#include \"a.h\"\n#include \"gone.h\"");
        let tried = format!("tried {}", folder.join("gone.h").display());
        let parts = ["main.cl:2:1: error: cannot find the header \"gone.h\"", &tried];
        assert_refused(program.build(), ErrorKind::Build, &parts);
    }
    Ok(())
}

#[test]
fn a_header_that_includes_itself_is_refused() -> Result<()> {
    let (queue, root) = (Queue::best()?, folder(&[("with space/a.h", b"#include \"a.h\"")]));
    let program = answering(&queue, root.path().join("with space"), "#include \"a.h\"");
    assert_refused(program.build(), ErrorKind::Build, &["a.h:1:1", "include depth"]);
    Ok(())
}
