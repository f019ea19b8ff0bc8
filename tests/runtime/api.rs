//! The traits that programs can count on.

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

use cl_runtime::array::{Array2, ArrayView};
use cl_runtime::ndarray::Ix1;
use cl_runtime::*;

fn shared<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug>() {}

fn key<T: Clone + Eq + Hash>() {}

macro_rules! each {
    ($check:ident: $($type:ty),+) => { $(const _: fn() = $check::<$type>;)+ };
}

each!(shared: Device, Platform, Context, Queue, Event, Gate, Error, Grid, Kernel, Program, ProgramBuilder, Profile);
each!(shared: Buffer<u8>, Slice<'static, u8>, Map<'static, u8>, Mapped<u8>, Pending<Vec<u8>>, Image2d, TypedKernel<u8>);
each!(shared: Array2<u8>, ArrayView<'static, u8, Ix1>, algo::Operator<u8>, AlignTo<4>);
each!(key: Device, Platform, Grid, Rect, Local<u8>, Memory, Sampler, ImageFormat, Bool, Int3, Unaligned<u32>, AlignTo<4>);

#[test]
#[expect(clippy::mutable_key_type, reason = "they are hashed by address")]
fn a_queue_and_a_context_are_equal_only_to_their_clones() -> Result<()> {
    let (one, other) = (Queue::best()?, Queue::best()?);
    let sibling = Queue::new(one.context())?;
    let queues = HashSet::from([one.clone(), one, sibling, other]);
    let contexts = HashSet::<_>::from_iter(queues.iter().map(Queue::context));
    assert_eq!((queues.len(), contexts.len()), (3, 2));
    Ok(())
}
