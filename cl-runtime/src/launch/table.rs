//! The kernels of one queue.
//!
//! Programs are shared by the context. Kernel objects hold arguments, so with one for each queue,
//! threads on different queues never wait for each other.

use std::any::TypeId;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::bound::Bound;
use super::declaration::Declaration;
use super::lock::{Guard, Lock};
use super::macro_value::MacroValue;
use super::prepare;
use crate::{Queue, Result};

#[derive(Default)]
pub(super) struct Kernels(Lock<Table>);

#[derive(Default)]
pub(super) struct Table {
    pub bound: Vec<Bound>,
    builds: HashMap<TypeId, Builds, BuildHasherDefault<Prehashed>>,
}

/// The values of one declaration's `#[cl(define)]` parameters, sorted, each with its kernel's index.
type Builds = Vec<(Vec<MacroValue<'static>>, usize)>;

impl Kernels {
    #[inline]
    pub fn of(queue: &Queue) -> &Self {
        queue.attached()
    }

    /// The locked table and the kernel's index in it. The kernel is built if it is not there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find<'a>(
        &self,
        id: TypeId,
        declaration: &'static Declaration,
        queue: &Queue,
        values: impl ExactSizeIterator<Item = MacroValue<'a>> + Clone,
    ) -> Result<(Guard<'_, Table>, usize)> {
        let table = self.0.lock();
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
    ) -> Result<(Guard<'_, Table>, usize)> {
        let built = prepare::bind(declaration, queue, &values)?;
        let mut table = self.0.lock();
        let Table { bound, builds } = &mut *table;
        let builds = builds.entry(id).or_default();
        let position =
            search(builds, values.iter().map(MacroValue::borrowed)).unwrap_or_else(|position| {
                builds.insert(position, (values, bound.len()));
                bound.push(built);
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
