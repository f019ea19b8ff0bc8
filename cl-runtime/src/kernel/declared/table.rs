//! The kernel objects of one queue's declared kernels.
//!
//! All queues of a context share its programs. But a kernel object holds a launch's arguments, so
//! each queue has its own, and threads on different queues never wait for each other.

use std::any::TypeId;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::{Mutex, MutexGuard};

use super::declaration::Declaration;
use super::macro_value::MacroValue;
use super::prepare;
use super::text::KernelText;
use crate::kernel::Launchable;
use crate::sync::lock;
use crate::{Queue, Result};

#[derive(Default)]
pub(crate) struct KernelTable(Mutex<Table>);

#[derive(Default)]
pub(crate) struct Table {
    pub objects: Vec<Launchable>,
    builds: HashMap<TypeId, Builds, BuildHasherDefault<Prehashed>>,
}

/// The builds of one declaration, sorted. Each is the values of its `#[cl(define)]` parameters, and
/// the index of its kernel object.
type Builds = Vec<(Vec<MacroValue<'static>>, usize)>;

impl KernelTable {
    #[inline]
    pub fn of(queue: &Queue) -> &Self {
        queue.attached()
    }

    /// The locked table, and the index of the kernel's object in it. A new kernel is built first.
    ///
    /// `id` tells the declaration from all others, and `values` are those of its macros.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find<'a>(
        &self,
        id: TypeId,
        declaration: &'static Declaration,
        queue: &Queue,
        values: impl ExactSizeIterator<Item = MacroValue<'a>> + Clone,
    ) -> Result<(MutexGuard<'_, Table>, usize)> {
        let table = lock(&self.0);
        if let Some(builds) = table.builds.get(&id)
            && let Ok(position) = search(builds, values.clone())
        {
            let index = builds[position].1;
            return Ok((table, index));
        }
        // A build is slow, and other kernels can be launched meanwhile.
        drop(table);
        self.add(id, declaration, queue, values.map(MacroValue::into_owned).collect())
    }

    #[cold]
    fn add(
        &self,
        id: TypeId,
        declaration: &'static Declaration,
        queue: &Queue,
        values: Vec<MacroValue<'static>>,
    ) -> Result<(MutexGuard<'_, Table>, usize)> {
        let built = prepare::object(&KernelText::new(declaration, &values)?, queue)?;
        let mut table = lock(&self.0);
        let Table { objects, builds } = &mut *table;
        let builds = builds.entry(id).or_default();
        let position =
            search(builds, values.iter().map(MacroValue::borrowed)).unwrap_or_else(|position| {
                builds.insert(position, (values, objects.len()));
                objects.push(built);
                position
            });
        let index = builds[position].1;
        Ok((table, index))
    }
}

#[inline]
fn search<'a>(
    builds: &Builds,
    values: impl ExactSizeIterator<Item = MacroValue<'a>> + Clone,
) -> Result<usize, usize> {
    if values.len() == 0 && !builds.is_empty() {
        return Ok(0);
    }
    builds.binary_search_by(|(known, _)| {
        known
            .iter()
            .zip(values.clone())
            .map(|(a, b)| a.cmp(&b))
            .fold(Ordering::Equal, Ordering::then)
    })
}

/// Passes on a `TypeId`, which is a hash already.
#[derive(Default)]
struct Prehashed(u64);

impl Hasher for Prehashed {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    #[inline]
    fn write_u64(&mut self, hash: u64) {
        self.0 ^= hash;
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
    }
}
