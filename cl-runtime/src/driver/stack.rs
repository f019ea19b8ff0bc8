//! The size of the stacks of a driver's own threads.

use std::sync::LazyLock;

/// The bytes of stack that a thread gets if it asks for no size, as PoCL's threads do not.
pub(crate) fn thread_stack() -> u64 {
    static BYTES: LazyLock<u64> = LazyLock::new(default_size);
    *BYTES
}

#[cfg(unix)]
fn default_size() -> u64 {
    /// More room than any system's `pthread_attr_t` takes.
    type Attributes = [u64; 16];
    // SAFETY: POSIX gives them these signatures.
    unsafe extern "C" {
        safe fn pthread_attr_init(attributes: &mut Attributes) -> i32;
        fn pthread_attr_getstacksize(attributes: &Attributes, size: &mut usize) -> i32;
        fn pthread_attr_destroy(attributes: &mut Attributes) -> i32;
    }
    let (mut attributes, mut size) = (Attributes::default(), 0);
    if pthread_attr_init(&mut attributes) == 0 {
        // SAFETY: the attributes have been initialized, and are not used afterwards.
        unsafe {
            pthread_attr_getstacksize(&attributes, &mut size);
            pthread_attr_destroy(&mut attributes);
        }
    }
    size as u64
}

/// Windows takes the size from the program's header, where linkers put this unless told otherwise.
#[cfg(not(unix))]
fn default_size() -> u64 {
    1 << 20
}
