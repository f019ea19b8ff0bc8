//! Our primitives and their peers, behind one trait.

use std::ffi::{CString, c_char};
use std::path::Path;

use cl_benches::Result;
use cl_runtime::algo;
use cl_runtime::prelude::*;
use libloading::Library;

use crate::work::{Input, Task};

pub trait Contender {
    fn load(&mut self, input: &Input) -> Result<()>;
    /// Restores what a sort changes, and waits for that.
    fn reset(&mut self, task: Task) -> Result<()>;
    /// This is what is timed. It returns when the task has ended, and gives its sum or its count if it has one.
    fn run(&mut self, task: Task) -> Result<u32>;
    /// So many words of the keys and of the values that the last task has left.
    fn read(&mut self, task: Task, lens: [usize; 2]) -> Result<[Vec<u32>; 2]>;

    fn takes(&self, _: Task) -> bool {
        true
    }
}

pub struct Ours {
    queue: Queue,
    /// The input's keys, values, flags and runs, and then the keys and the values that are worked on.
    buffers: [Buffer<u32>; 6],
    /// The input's, and those that are worked on.
    longs: [Buffer<u64>; 2],
}

impl Ours {
    pub fn new(device: &Device, is_portable: bool) -> Result<Self> {
        let queue = Queue::new(&Context::new(device)?)?;
        algo::force_portable(&queue, is_portable);
        let (empty, long) = (|| Buffer::zeroed(&queue, 0), || Buffer::zeroed(&queue, 0));
        let buffers = [empty()?, empty()?, empty()?, empty()?, empty()?, empty()?];
        Ok(Self { buffers, longs: [long()?, long()?], queue })
    }
}

impl Contender for Ours {
    fn load(&mut self, Input { keys, values, flags, runs, longs }: &Input) -> Result<()> {
        for (buffer, host) in self.buffers.iter_mut().zip([keys, values, flags, runs, keys, values])
        {
            *buffer = Buffer::zeroed(&self.queue, host.len())?;
            buffer.write(&self.queue, host)?;
        }
        self.longs =
            [Buffer::from_slice(&self.queue, longs)?, Buffer::zeroed(&self.queue, longs.len())?];
        Ok(())
    }

    fn reset(&mut self, task: Task) -> Result<()> {
        let Self {
            queue,
            buffers: [input_keys, input_values, .., keys, values],
            longs: [input_longs, longs],
        } = self;
        if let Task::Sort | Task::SortPairs = task {
            keys.copy_from(queue, input_keys)?;
        }
        match task {
            Task::SortPairs => values.copy_from(queue, input_values)?,
            Task::SortLong => longs.copy_from(queue, input_longs)?,
            _ => {}
        }
        Ok(queue.finish()?)
    }

    fn run(&mut self, task: Task) -> Result<u32> {
        let Self { queue, buffers: [input, _, flags, runs, keys, values], longs: [_, longs] } =
            self;
        let count = match task {
            Task::Sum => return Ok(algo::sum(queue, input)?),
            Task::Scan => algo::exclusive_scan(queue, input, keys).map(|()| 0),
            Task::Sort => algo::sort(queue, keys).map(|()| 0),
            Task::SortPairs => algo::sort_by_key(queue, keys, values).map(|()| 0),
            Task::SortLong => algo::sort(queue, longs).map(|()| 0),
            Task::Compact => algo::compact(queue, input, flags, keys),
            Task::ReduceByKey => algo::reduce_by_key(queue, runs, input, keys, values),
            Task::Unique => algo::unique(queue, runs, keys),
            Task::Histogram => {
                algo::histogram(queue, input, 0..=u32::MAX, &mut keys.slice_mut(..256)).map(|()| 0)
            }
        }?;
        Ok(queue.finish().map(|()| count as u32)?)
    }

    fn read(&mut self, task: Task, lens: [usize; 2]) -> Result<[Vec<u32>; 2]> {
        let Self { queue, buffers: [.., keys, values], longs: [_, longs] } = self;
        let keys = if task == Task::SortLong { longs.cast()? } else { keys.slice(..lens[0]) };
        Ok([keys.to_vec(queue)?, values.slice(..lens[1]).to_vec(queue)?])
    }
}

/// The standard library's `sort_unstable`, on one thread.
#[derive(Default)]
pub struct Host {
    input: Vec<u32>,
    keys: Vec<u32>,
}

impl Contender for Host {
    fn load(&mut self, input: &Input) -> Result<()> {
        self.input.clone_from(&input.keys);
        Ok(())
    }

    fn reset(&mut self, _: Task) -> Result<()> {
        self.keys.clone_from(&self.input);
        Ok(())
    }

    fn run(&mut self, _: Task) -> Result<u32> {
        self.keys.sort_unstable();
        Ok(0)
    }

    fn read(&mut self, _: Task, _: [usize; 2]) -> Result<[Vec<u32>; 2]> {
        Ok([self.keys.clone(), Vec::new()])
    }

    fn takes(&self, task: Task) -> bool {
        task == Task::Sort
    }
}

/// The functions of `peer.h`, from a library that stays loaded.
pub struct Peer {
    load: unsafe extern "C" fn(*const [*const u32; 4], *const u64, usize),
    reset: extern "C" fn(Task),
    run: extern "C" fn(Task) -> u32,
    read: unsafe extern "C" fn(Task, *const [*mut u32; 2], *const [usize; 2]),
    takes: extern "C" fn(Task) -> bool,
}

impl Peer {
    /// There is none if it cannot use the device.
    pub fn open(path: &Path, device: &Device) -> Result<Option<Self>> {
        let name = CString::new(device.name())?;
        // SAFETY: the library is one of `benches/peers`, whose functions have these types.
        unsafe {
            let library = Box::leak(Box::new(Library::new(path)?));
            let open = library.get::<unsafe extern "C" fn(*const c_char) -> bool>(b"peer_open")?;
            let peer = Self {
                load: *library.get(b"peer_load")?,
                reset: *library.get(b"peer_reset")?,
                run: *library.get(b"peer_run")?,
                read: *library.get(b"peer_read")?,
                takes: *library.get(b"peer_takes")?,
            };
            Ok(open(name.as_ptr()).then_some(peer))
        }
    }
}

impl Contender for Peer {
    fn load(&mut self, Input { keys, values, flags, runs, longs }: &Input) -> Result<()> {
        // SAFETY: all five are equally long.
        unsafe {
            (self.load)(&[keys, values, flags, runs].map(Vec::as_ptr), longs.as_ptr(), keys.len())
        };
        Ok(())
    }

    fn reset(&mut self, task: Task) -> Result<()> {
        (self.reset)(task);
        Ok(())
    }

    fn run(&mut self, task: Task) -> Result<u32> {
        Ok((self.run)(task))
    }

    fn read(&mut self, task: Task, lens: [usize; 2]) -> Result<[Vec<u32>; 2]> {
        let mut both = lens.map(|len| vec![0; len]);
        // SAFETY: each has room for its length, and the task has left as many words.
        unsafe { (self.read)(task, &both.each_mut().map(Vec::as_mut_ptr), &lens) };
        Ok(both)
    }

    fn takes(&self, task: Task) -> bool {
        (self.takes)(task)
    }
}
