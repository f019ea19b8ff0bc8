//! The disk cache. Each test starts processes that run `a_declared_kernel_and_a_program_run`.

#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cl_runtime::prelude::*;
use cl_runtime::{Program, Result};
use support::{child, container};

#[cl_kernel(source = "kernel void add(global int *x) { *x += AMOUNT; }")]
unsafe fn add(x: &mut [i32], #[cl(define, name = "AMOUNT")] amount: i32);

/// The entries that it leaves: one for each kernel, and the answer on `number`.
const ENTRIES: usize = 3;

#[test]
fn a_declared_kernel_and_a_program_run() -> Result<()> {
    let setting = |name| env::var(name).unwrap_or_default();
    let (queue, amount) = (
        Queue::new(&Context::new(&child::device()?)?)?,
        setting("TEST_AMOUNT").parse().unwrap_or(1),
    );
    let source = "typedef int number; kernel void times(global int *x, number by) { *x *= by; }";
    let program = Program::builder(queue.context()).options(&setting("TEST_OPTIONS"));
    let padding = " ".repeat(setting("TEST_PADDING").parse().unwrap_or(0));
    let program =
        program.source("times.cl", setting("TEST_PRELUDE") + source + "//" + &padding).build()?;
    let (times, mut x) =
        (program.kernel::<(&mut [i32], i32)>("times")?, Buffer::from_slice(&queue, &[5])?);
    // SAFETY: one work-item changes the one element.
    unsafe {
        launch!(queue, 1, add(&mut x, amount))?;
        times.launch(&queue, 1, (&mut x, 2))?;
    }
    assert_eq!(x.get(&queue, 0)?, 2 * (5 + amount));
    println!("hits: {}.", queue.context().cache_hits());
    if !setting("TEST_NEVER_DROP").is_empty() {
        queue.context().save_programs();
        std::process::exit(0);
    }
    Ok(())
}

fn process(cache: impl AsRef<Path>) -> Command {
    let mut command = child::test("cache::a_declared_kernel_and_a_program_run");
    command.env("CL_RUNTIME_CACHE", cache.as_ref());
    command
}

/// Runs the process, and gives its number of cache hits.
#[track_caller]
fn hits(command: &mut Command) -> usize {
    let printed = child::outcome(command.spawn().unwrap()).unwrap_or_else(|why| panic!("{why}"));
    printed.split_once("hits: ").unwrap().1.split_once('.').unwrap().0.parse().unwrap()
}

#[cl_kernel(source = "kernel void spill(global int *x) {
#ifndef __NO_SUCH_VENDOR__
    x[1] = 1;
#endif
}")]
fn spill(x: &mut [i32]);

#[test]
fn a_checked_kernel_faults() -> Result<()> {
    let queue = Queue::new(&Context::new(&child::device()?)?)?;
    launch!(queue, 1, spill(&mut Buffer::zeroed(&queue, 1)?))?;
    assert_eq!(queue.finish().unwrap_err().fault().unwrap().line(), 3);
    println!("hits: {}.", queue.context().cache_hits());
    Ok(())
}

#[test]
fn a_guarded_text_and_the_answer_to_its_condition_are_cached() {
    let cache = tempfile::tempdir().unwrap();
    let run = || {
        hits(child::test("cache::a_checked_kernel_faults").env("CL_RUNTIME_CACHE", cache.path()))
    };
    assert_eq!([run(), run()], [0, 2]);
}

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

#[cfg(unix)]
fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_second_process_finds_private_entries_unless_its_source_or_options_differ() {
    let root = tempfile::tempdir().unwrap();
    let cache = root.path().join("a folder/that is not there");
    assert_eq!(hits(process(&cache).env("TEST_NEVER_DROP", "1")), 0);
    // On Windows a file takes the rights of its folder.
    #[cfg(unix)]
    assert_eq!(
        (mode(&cache), Vec::from_iter(files(&cache).iter().map(|file| mode(file)))),
        (0o700, vec![0o600; ENTRIES])
    );
    assert_eq!(hits(&mut process(&cache)), ENTRIES);
    assert_eq!(hits(process(&cache).env("TEST_AMOUNT", "2")), ENTRIES - 1);
    assert_eq!(hits(process(&cache).env("TEST_OPTIONS", "-cl-mad-enable")), 1);
}

#[test]
fn a_variable_that_changes_a_drivers_binaries_is_part_of_the_key() {
    let cache = tempfile::tempdir().unwrap();
    assert_eq!(hits(&mut process(&cache)), 0);
    let with = |name, value| hits(process(&cache).env(name, value));
    assert_eq!(with("AMD_OCL_BUILD_OPTIONS_APPEND", "-DA"), 0);
    assert_eq!(with("AMD_OCL_BUILD_OPTIONS_APPEND", "-DB"), 0);
    assert_eq!(with("AMD_OCL_BUILD_OPTIONS_APPEND", "-DA"), ENTRIES);
    assert_eq!(with("OverrideDefaultFP64Settings", "1"), 0);
    assert_eq!(with("SOMETHING_ELSE", "1"), ENTRIES);
}

#[test]
fn the_first_releases_entries_are_found_where_its_key_was_enough() -> Result<()> {
    let cache = tempfile::tempdir().unwrap();
    hits(&mut process(&cache));
    for file in files(cache.path()) {
        let name = container::first_release_name(&fs::read(&file).unwrap());
        fs::rename(file, cache.path().join(name)).unwrap();
    }
    assert_eq!(hits(process(&cache).env("GPU_ENABLE_WAVE32_MODE", "0")), 0);
    let trusted = ["Portable Computing Language", "Oclgrind", "NVIDIA CUDA", "Intel(R) OpenCL"];
    let is_trusted = trusted.contains(&child::device()?.platform().name());
    assert_eq!(hits(&mut process(&cache)), if is_trusted { ENTRIES } else { 0 });
    Ok(())
}

#[test]
fn an_entry_that_is_cut_flipped_stale_rejected_or_not_private_is_replaced() -> Result<()> {
    let (cache, device) = (tempfile::tempdir().unwrap(), child::device()?);
    hits(&mut process(&cache));
    let mut entries = files(cache.path());
    entries.sort_by_key(|file| fs::metadata(file).unwrap().len());
    let (entry, other) = (&entries[ENTRIES - 1], fs::read(&entries[ENTRIES - 2]).unwrap());
    let whole = fs::read(entry).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() - 20] ^= 4;
    let stale = container::misspell(&whole, device.driver_version());
    let cases =
        [whole[..whole.len() / 2].to_vec(), flipped, stale, container::with_junk(&whole), other];
    let two_runs = || [hits(&mut process(&cache)), hits(&mut process(&cache))];
    for bytes in cases {
        fs::write(entry, bytes).unwrap();
        assert_eq!(two_runs(), [ENTRIES - 1, ENTRIES]);
    }
    #[cfg(unix)]
    {
        fs::set_permissions(entry, PermissionsExt::from_mode(0o666)).unwrap();
        assert_eq!(two_runs(), [ENTRIES - 1, ENTRIES]);
    }
    Ok(())
}

#[test]
fn sixteen_cold_processes_all_succeed_and_leave_only_entries() {
    let root = tempfile::tempdir().unwrap();
    let cache = root.path().join("cache");
    let children = Vec::from_iter((0..16).map(|_| process(&cache).spawn().unwrap()));
    for outcome in Vec::from_iter(children.into_iter().map(child::outcome)) {
        outcome.unwrap_or_else(|why| panic!("{why}"));
    }
    assert_eq!((files(&cache).len(), hits(&mut process(&cache))), (ENTRIES, ENTRIES));
}

#[test]
fn processes_share_an_entry_while_pocls_own_cache_is_off() {
    let cache = tempfile::tempdir().unwrap();
    let process = || {
        let mut command = process(&cache);
        command.env("POCL_KERNEL_CACHE", "0");
        command
    };
    hits(&mut process());
    let counts = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(|| hits(&mut process()))).map(|child| child.join().unwrap())
    });
    assert_eq!(counts, [ENTRIES; 8]);
}

/// The process with a limit on the size of a file, which its source is under and its entry over.
#[cfg(unix)]
fn limited(cache: &Path, limit: &str) -> Command {
    use std::process::Stdio;

    let (inner, mut shell) = (process(cache), Command::new("sh"));
    shell.args(["-c", &format!("ulimit -c 0; {limit}; exec \"$@\""), "sh"]);
    shell
        .arg(inner.get_program())
        .args(inner.get_args())
        .envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    shell.env("CUDA_CACHE_DISABLE", "1");
    shell.env("TEST_PADDING", (8192 * 512 - 600).to_string());
    shell
}

#[test]
#[cfg(unix)]
fn a_full_disk_or_a_kill_during_a_write_costs_only_that_entry() {
    let cache = tempfile::tempdir().unwrap();
    let has_part = || files(cache.path()).iter().any(|file| file.extension().unwrap() != "clp");
    // A write past the limit kills the process, unless it ignores the signal. Then it fails.
    let mut full = limited(cache.path(), "trap '' XFSZ; ulimit -f 8192");
    assert!(hits(&mut full) == 0 && (1..ENTRIES).contains(&hits(&mut full)) && !has_part());
    let killed = limited(cache.path(), "ulimit -f 8192").spawn().unwrap();
    assert!(child::outcome(killed).is_err() && has_part());
    let mut free = limited(cache.path(), "true");
    assert!(hits(&mut free) < ENTRIES && hits(&mut free) == ENTRIES);
}

#[test]
fn a_folder_that_cannot_be_made_or_off_means_no_cache() {
    let root = tempfile::tempdir().unwrap();
    let file = root.path().join("file");
    fs::write(&file, "mine").unwrap();
    for cache in [file.clone(), file.join("below"), "off".into(), "0".into()] {
        let mut command = process(cache);
        assert_eq!([hits(command.current_dir(&root)), hits(&mut command)], [0, 0]);
    }
    assert_eq!((files(root.path()), fs::read(&file).unwrap()), (vec![file], b"mine".into()));
}

#[test]
fn the_default_is_in_the_users_cache_folder_but_for_oclgrind() -> Result<()> {
    let root = tempfile::tempdir().unwrap();
    let variable = if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" };
    hits(process("").env(variable, root.path()));
    let expected = if child::device()?.platform().name() == "Oclgrind" { 0 } else { ENTRIES };
    assert_eq!(files(&root.path().join("cl-runtime")).len(), expected);
    Ok(())
}

#[test]
fn a_program_with_an_include_is_kept_until_its_header_changes() {
    let (cache, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let header = folder.path().join("limits.h");
    let run = || hits(process(&cache).env("TEST_PRELUDE", format!("#include {header:?}\n")));
    fs::write(&header, "#define LIMIT 1").unwrap();
    assert_eq!([run(), run()], [0, ENTRIES]);
    fs::write(&header, "#define LIMIT 2").unwrap();
    assert_eq!(run(), 1);
}

#[test]
fn a_program_whose_header_only_the_driver_can_find_is_not_kept() {
    let (cache, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let header = folder.path().join("empty.h");
    fs::write(&header, "").unwrap();
    let prelude = format!("#ifdef __clang__\n#define HEADER {header:?}\n#endif\n#include HEADER\n");
    hits(process(&cache).env("TEST_PRELUDE", prelude));
    assert_eq!(files(cache.path()).len(), 1);
}
