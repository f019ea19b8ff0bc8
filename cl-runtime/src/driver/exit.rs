//! Holds up the end of the process while another thread is in a driver's compiler.
//!
//! `exit` runs the destructors of the compiler's statics, and a thread that is still compiling then
//! crashes. So a handler of ours has to run first. It waits for the work that is under way, and
//! keeps other threads from starting more.
//!
//! `exit` runs its handlers newest first, and a compiler keeps registering destructors while it
//! works, so ours has to be registered as late as can be. The last chance is in a thread-local's
//! destructor, since `exit` runs those of its calling thread before any handler. The main thread
//! has such a thread-local from its start, and any other thread once it has built or launched.
//!
//! A thread that has done neither, such as a handler of Ctrl-C, gives no such chance. For its sake
//! the handler is registered after each build. On PoCL it is also registered every millisecond for
//! a while after the first queue is made, which is when the compiler makes most of its statics.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use super::{is_forked, poll_until};

/// The longest wait for builds, which always end.
const BUILD_PATIENCE: Duration = Duration::from_secs(60);
/// The longest wait for commands. A kernel can run for ever, and one that is only running does no harm.
const PATIENCE: Duration = Duration::from_secs(5);
/// Each registration takes some bytes for good. A compiler has made all its statics long before this many.
const MOST_REGISTRATIONS: usize = 8192;

static IS_EXITING: AtomicBool = AtomicBool::new(false);
/// How many [`Busy`] values there are.
static BUSY: AtomicUsize = AtomicUsize::new(0);
static IS_DEVICE_ACTIVE: OnceLock<fn() -> bool> = OnceLock::new();

// SAFETY: C gives it this signature.
unsafe extern "C" {
    pub(crate) safe fn atexit(handler: extern "C" fn()) -> i32;
}

thread_local! {
    static DOORKEEPER: Doorkeeper = const { Doorkeeper };
    static RUNS_EXIT: Cell<bool> = const { Cell::new(false) };
}

/// Registers the handler when its thread ends, since the process may be ending with it.
struct Doorkeeper;

impl Drop for Doorkeeper {
    fn drop(&mut self) {
        if super::library::is_loaded() {
            register();
        }
    }
}

extern "C" fn post_doorkeeper() {
    let _ = DOORKEEPER.try_with(|_| {});
}

// SAFETY: the loader calls each function in this section, on the main thread and before `main`.
#[cfg(target_os = "linux")]
#[unsafe(link_section = ".init_array")]
#[used]
static ON_START: extern "C" fn() = post_doorkeeper;

/// Has the exit wait, for a while, as long as `is_active` says that a device may be compiling.
pub(crate) fn hold_exit_while(is_active: fn() -> bool) {
    if IS_DEVICE_ACTIVE.set(is_active).is_ok() && cfg!(unix) {
        let keep_registering = || {
            for _ in 0..MOST_REGISTRATIONS / 2 {
                register();
                thread::sleep(Duration::from_millis(1));
            }
        };
        let _ = thread::Builder::new().name("cl-runtime exit".into()).spawn(keep_registering);
    }
}

/// A call to the driver that the exit waits for, until this is dropped.
pub(crate) struct Busy(());

impl Busy {
    /// If another thread is ending the process, this one sleeps until that has happened.
    ///
    /// It goes on after a while, in case the exit waits for this thread.
    pub fn start() -> Self {
        post_doorkeeper();
        Self::unless_exiting().unwrap_or_else(|| {
            if !RUNS_EXIT.get() {
                thread::sleep(2 * PATIENCE);
            }
            Self::count()
        })
    }

    /// For a call that can be left out if the process is ending.
    pub(super) fn unless_exiting() -> Option<Self> {
        Some(Self::count()).filter(|_| !IS_EXITING.load(SeqCst))
    }

    /// Runs a call that may be in the driver's compiler.
    pub(super) fn compile<T>(call: impl FnOnce() -> T) -> T {
        let _busy = Self::start();
        let outcome = call();
        register();
        outcome
    }

    fn count() -> Self {
        BUSY.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        BUSY.fetch_sub(1, SeqCst);
    }
}

fn register() {
    static REGISTRATIONS: AtomicUsize = AtomicUsize::new(0);
    // Windows ends the other threads before it takes a library apart.
    if cfg!(unix) && REGISTRATIONS.fetch_add(1, SeqCst) < MOST_REGISTRATIONS {
        atexit(hold_exit);
    }
}

extern "C" fn hold_exit() {
    if is_forked() || IS_EXITING.swap(true, SeqCst) {
        return;
    }
    RUNS_EXIT.set(true);
    let _ = poll_until(BUILD_PATIENCE, || Ok(BUSY.load(SeqCst) == 0));
    if let Some(is_active) = IS_DEVICE_ACTIVE.get() {
        let _ = poll_until(PATIENCE, || Ok(!is_active()));
    }
}
