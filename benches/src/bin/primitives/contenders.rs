//! Our primitives and their peers, behind one trait.

use std::ffi::{CString, c_char};
use std::path::Path;
use std::ptr;

use cl_benches::Result;
use cl_runtime::algo;
use cl_runtime::prelude::*;
use libloading::Library;

use crate::work::{Input, Output, Task};

pub trait Contender {
    fn load(&mut self, input: &Input) -> Result<()>;
    /// Restores what a sort changes, and waits for that.
    fn reset(&mut self, task: Task) -> Result<()>;
    /// This is what is timed. It returns when the task has ended, and gives the sum if that is the task.
    fn run(&mut self, task: Task) -> Result<u32>;
    /// The keys and values that the last task has left.
    fn read(&mut self, task: Task) -> Result<Output>;

    fn takes(&self, _: Task) -> bool {
        true
    }
}

pub struct Ours {
    queue: Queue,
    /// The input's keys and values, and then those that are worked on.
    buffers: [Buffer<u32>; 4],
}

impl Ours {
    pub fn new(device: &Device, is_portable: bool) -> Result<Self> {
        let queue = Queue::new(&Context::new(device)?)?;
        algo::force_portable(&queue, is_portable);
        let empty = || Buffer::zeroed(&queue, 0);
        Ok(Self { buffers: [empty()?, empty()?, empty()?, empty()?], queue })
    }
}

impl Contender for Ours {
    fn load(&mut self, input: &Input) -> Result<()> {
        for (buffer, host) in
            self.buffers.iter_mut().zip([&input.keys, &input.values].iter().cycle())
        {
            *buffer = Buffer::from_slice(&self.queue, host)?;
        }
        Ok(())
    }

    fn reset(&mut self, task: Task) -> Result<()> {
        let Self { queue, buffers: [input_keys, input_values, keys, values] } = self;
        if let Task::Sort | Task::SortPairs = task {
            keys.copy_from(queue, input_keys)?;
        }
        if task == Task::SortPairs {
            values.copy_from(queue, input_values)?;
        }
        Ok(queue.finish()?)
    }

    fn run(&mut self, task: Task) -> Result<u32> {
        let Self { queue, buffers: [input, _, keys, values] } = self;
        match task {
            Task::Sum => return Ok(algo::sum(queue, input)?),
            Task::Scan => algo::exclusive_scan(queue, input, keys)?,
            Task::Sort => algo::sort(queue, keys)?,
            Task::SortPairs => algo::sort_by_key(queue, keys, values)?,
        }
        Ok(queue.finish().map(|()| 0)?)
    }

    fn read(&mut self, task: Task) -> Result<Output> {
        let Self { queue, buffers: [.., keys, values] } = self;
        let values = if task == Task::SortPairs { values.to_vec(queue)? } else { Vec::new() };
        Ok(Output { sum: 0, keys: keys.to_vec(queue)?, values })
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

    fn read(&mut self, _: Task) -> Result<Output> {
        Ok(Output { keys: self.keys.clone(), ..Output::default() })
    }

    fn takes(&self, task: Task) -> bool {
        task == Task::Sort
    }
}

/// The functions of `peer.h`, from a library that stays loaded.
pub struct Peer {
    load: unsafe extern "C" fn(*const u32, *const u32, usize),
    reset: extern "C" fn(Task),
    run: extern "C" fn(Task) -> u32,
    read: unsafe extern "C" fn(*mut u32, *mut u32),
    len: usize,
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
                len: 0,
            };
            Ok(open(name.as_ptr()).then_some(peer))
        }
    }
}

impl Contender for Peer {
    fn load(&mut self, Input { keys, values }: &Input) -> Result<()> {
        self.len = keys.len();
        // SAFETY: there are as many values as keys.
        unsafe { (self.load)(keys.as_ptr(), values.as_ptr(), keys.len()) };
        Ok(())
    }

    fn reset(&mut self, task: Task) -> Result<()> {
        (self.reset)(task);
        Ok(())
    }

    fn run(&mut self, task: Task) -> Result<u32> {
        Ok((self.run)(task))
    }

    fn read(&mut self, task: Task) -> Result<Output> {
        let (mut keys, mut values) =
            (vec![0; self.len], vec![0; if task == Task::SortPairs { self.len } else { 0 }]);
        let to = if values.is_empty() { ptr::null_mut() } else { values.as_mut_ptr() };
        // SAFETY: there is room for as many as were loaded.
        unsafe { (self.read)(keys.as_mut_ptr(), to) };
        Ok(Output { sum: 0, keys, values })
    }
}
