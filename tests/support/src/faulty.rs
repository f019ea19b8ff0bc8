//! Runs a test in a process whose OpenCL library is the faulty driver.

use std::env::{self, consts};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{process, thread};

use faulty_driver::{Disguise, Driver};

use crate::child;

/// It is set in that process, to a word from its parent.
const ROLE: &str = "FAULTY_DRIVER_ROLE";

/// Cargo puts it beside the tests.
pub fn library() -> PathBuf {
    env::current_exe().unwrap().with_file_name(format!(
        "{}faulty_driver{}",
        consts::DLL_PREFIX,
        consts::DLL_SUFFIX
    ))
}

/// The state of the faulty driver, in a process from [`spawn`].
pub fn driver() -> MutexGuard<'static, Driver> {
    // SAFETY: `spawn` has named this build's library, or a copy.
    static DRIVER: LazyLock<&Mutex<Driver>> = LazyLock::new(|| unsafe {
        faulty_driver::attach(env::var_os("OPENCL_DYLIB_PATH").unwrap().as_ref())
    });
    DRIVER.lock().unwrap()
}

/// In a process from [`spawn`], its role. It is ended if it seems to hang.
pub fn role() -> Option<String> {
    env::var(ROLE).ok().inspect(|_| {
        thread::spawn(|| {
            thread::sleep(Duration::from_secs(600));
            eprintln!("it hangs, after a fault in {:?}", driver().struck);
            process::abort();
        });
    })
}

/// Has `command` run on `library`, in a role and with this folder as its disk cache.
pub fn put_in_front(command: &mut Command, library: &Path, role: &str, cache: &Path) {
    command.env(ROLE, role).env("OPENCL_DYLIB_PATH", library).env("CL_RUNTIME_CACHE", cache);
}

/// Runs the current test again, on `library` and with a disk cache of its own. It gives the output.
pub fn spawn(library: &Path, role: &str) -> String {
    let (mut command, cache) =
        (child::test(thread::current().name().unwrap()), tempfile::tempdir().unwrap());
    put_in_front(&mut command, library, role, cache.path());
    child::outcome(command.spawn().unwrap()).unwrap_or_else(|output| panic!("{output}"))
}

/// Runs `test` on the disguised driver. It must leave no object behind, and misuse none.
pub fn in_front(disguise: Disguise, test: impl FnOnce() -> cl_runtime::Result<()>) {
    if role().is_none() {
        return print!("{}", spawn(&library(), "test"));
    }
    driver().disguise = disguise;
    test().unwrap();
    assert_eq!(leftovers(), [""; 0]);
}

/// The objects that are still live, and the misuses so far.
pub fn leftovers() -> Vec<String> {
    // The thread that wakes futures may hold an event a moment longer.
    settle(|| driver().live().is_empty());
    let driver = driver();
    driver.live().into_iter().map(String::from).chain(driver.violations.clone()).collect()
}

/// Gives other threads ten seconds to let go of things, unless `is_done` sooner.
pub fn settle(is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() && start.elapsed() < Duration::from_secs(10) {
        thread::sleep(Duration::from_millis(1));
    }
}
