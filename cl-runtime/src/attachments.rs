//! State that a higher layer keeps in a context or a queue, which know nothing of it.

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::OnceLock;

/// At most one value of each type, dropped with its owner. Reading takes no lock.
#[derive(Default)]
pub(crate) struct Attachments(OnceLock<Box<Link>>);

struct Link {
    value: Box<dyn Any + Send + Sync>,
    rest: Attachments,
}

// Each value is shared between threads, and so has to bear a panic in one of them anyway.
impl UnwindSafe for Attachments {}
impl RefUnwindSafe for Attachments {}

impl Attachments {
    /// The value of type `T`, which starts as its default.
    #[inline]
    pub fn get<T: Any + Default + Send + Sync>(&self) -> &T {
        let mut rest = self;
        loop {
            let link = rest.0.get_or_init(|| {
                Box::new(Link { value: Box::new(T::default()), rest: Self::default() })
            });
            match link.value.downcast_ref() {
                Some(value) => return value,
                None => rest = &link.rest,
            }
        }
    }
}
