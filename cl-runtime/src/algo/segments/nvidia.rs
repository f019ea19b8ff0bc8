//! `compact`, `unique` and `reduce_by_key` for NVIDIA's GPUs, each in one launch.

use crate::algo::operator::Fold;
use crate::algo::scratch::{FoldScratch, LookBack};
use crate::algo::tuned;
use crate::{ClType, Grid, Queue, Readable, Result, Writable, cl_kernel, launch};

/// The work-items of a tile, and the bytes that each holds.
const TILE_GROUP: usize = 512;
const ITEM_BYTES: usize = 128;
/// A work-item has a bit for each of its elements.
const MOST_ITEMS: usize = 16;
/// The bytes of the largest value that is folded.
const LARGEST_FOLDED: usize = 16;

/// What to collect. The keys and the values are equally long.
pub(in crate::algo) struct Collection<'a, K, T> {
    /// Without `out_keys`, they are flags.
    pub keys: &'a dyn Readable<K>,
    pub out_keys: Option<&'a mut dyn Writable<K>>,
    pub values: Option<(&'a dyn Readable<T>, &'a mut dyn Writable<T>)>,
    /// With one, each run's values are folded. Otherwise the flagged ones are copied.
    pub fold: Option<&'a Fold<'a, T>>,
}

impl<K: ClType, T: ClType> Collection<'_, K, T> {
    /// How many there are, unless the portable kernels are to do the work. Nothing is written if an output has no room for them.
    ///
    /// `K` is a number.
    #[track_caller]
    pub fn tuned(mut self, queue: &Queue, scratch: &mut FoldScratch) -> Result<Option<usize>> {
        let (n, variant) = (self.keys.len(), self.fold.map_or("", |fold| &fold.combine));
        let suits = (1..=i32::MAX as usize).contains(&n)
            && (self.fold.is_none() || size_of::<T>() <= LARGEST_FOLDED);
        let Some(attempt) = tuned::attempt::<collect<K, T>>(queue, variant).filter(|_| suits)
        else {
            return Ok(None);
        };
        let lens = [
            self.out_keys.as_ref().map(|out| out.len()),
            self.values.as_ref().map(|both| both.1.len()),
        ];
        let room = lens.into_iter().flatten().min().unwrap_or(0);
        if !attempt.has_launched(self.launch(queue, scratch, room >= n))? {
            return Ok(None);
        }
        let count = scratch.result.take_result::<u32>(queue)?.get(queue, 0)? as usize;
        if (count..n).contains(&room) {
            self.launch(queue, scratch, true)?;
        }
        Ok(Some(count))
    }

    /// If it `writes`, the outputs have room for all that is collected.
    #[track_caller]
    fn launch(&mut self, queue: &Queue, scratch: &mut FoldScratch, writes: bool) -> Result<()> {
        let FoldScratch { given, result, look_back, .. } = scratch;
        let Self { keys, out_keys, values, fold } = self;
        let [has_keys, has_values, folds] =
            [out_keys.is_some(), values.is_some(), fold.is_some()].map(u8::from);
        let bytes = size_of::<K>().max(4) + usize::from(has_values) * size_of::<T>();
        let group = TILE_GROUP;
        let items = (ITEM_BYTES / bytes).clamp(1, MOST_ITEMS);
        let tiles = keys.len().div_ceil(group * items);
        let (mut look_back, epoch) = look_back.take(queue, tiles * LookBack::LINE)?;
        let (combine, identity) = fold.map_or(("", ""), |fold| (&*fold.combine, &*fold.identity));
        let given = match fold.filter(|fold| fold.given.is_some()) {
            Some(fold) => Some(fold.upload(queue, given)?),
            None => None,
        };
        let (values, out) = values.as_mut().map(|(values, out)| (*values, &mut **out as _)).unzip();
        let (out_keys, count) =
            (out_keys.as_mut().map(|out| &mut **out as _), &mut result.take_result(queue)?);
        // SAFETY: any values are as many as the keys, and the grid has a work-group for each tile of them. `look_back`
        // has a line of notes for each tile, none with this `epoch`. The kernel touches no pointer that is `None`, and writes
        // only if the outputs have room. A `Fold`'s texts have no undefined behaviour.
        unsafe {
            launch!(
                queue,
                Grid::of_groups(tiles, group),
                collect(
                    *keys,
                    out_keys,
                    values,
                    out,
                    given.as_ref().map(|given| given as _),
                    writes.into(),
                    &mut look_back,
                    epoch,
                    count,
                    combine,
                    identity,
                    has_keys,
                    has_values,
                    folds,
                    group,
                    items
                )
            )
        }
    }
}

#[cl_kernel("src/algo/segments/nvidia.cl")]
unsafe fn collect<K, Element>(
    #[cl(offset)] keys: &[K],
    #[cl(offset)] out_keys: Option<&mut [K]>,
    #[cl(offset)] values: Option<&[Element]>,
    #[cl(offset)] out: Option<&mut [Element]>,
    #[cl(value = keys.len())] n: u32,
    given: Option<&[Element]>,
    writes: u32,
    #[cl(name = "board")] look_back: &mut [u64],
    epoch: u32,
    count: &mut [u32],
    #[cl(define)] OPERATE: &str,
    #[cl(define)] IDENTITY: &str,
    #[cl(define)] HAS_KEYS: u8,
    #[cl(define)] HAS_VALUES: u8,
    #[cl(define)] FOLDS: u8,
    #[cl(define)] GROUP: usize,
    #[cl(define)] ITEMS: usize,
);
