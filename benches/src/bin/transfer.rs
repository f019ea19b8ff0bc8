//! `write` and `read` beside the plain OpenCL calls, from an ordinary `Vec` and from pinned memory.
//!
//! The two sides take turns on contexts of their own, and each is timed until its queue has
//! finished. What they read back is compared with what they wrote. Arguments choose other sizes.

use std::ptr;
use std::time::{Duration, Instant};

use cl_benches::{Result, median, paired, same_device};
use cl_runtime::{Buffer, Context, Device, Memory, Queue};
use opencl3::command_queue::CommandQueue;
use opencl3::memory::{
    self, CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE, ClMem,
};
use opencl3::types::CL_BLOCKING;

const MIB: usize = 1 << 20;
const SIZES: [usize; 11] =
    [4, 256, 4 << 10, 64 << 10, MIB, 2 * MIB, 4 * MIB, 8 * MIB, 16 * MIB, 64 * MIB, 256 * MIB];
const ROUNDS: usize = 6;
/// Each direction gets this long in a round, and at least `LEAST_TURNS`.
const BUDGET: Duration = Duration::from_millis(50);
const LEAST_TURNS: usize = 3;

struct Plain {
    queue: CommandQueue,
    context: opencl3::context::Context,
}

impl Plain {
    fn new(device: &Device) -> Result<Self> {
        let id = same_device(device)?.1.as_core().as_raw();
        let context = opencl3::context::Context::from_device(&opencl3::device::Device::new(id))?;
        Ok(Self { queue: CommandQueue::create_default(&context, 0)?, context })
    }

    fn buffer(&self, flags: u64, size: usize) -> Result<memory::Buffer<u8>> {
        // SAFETY: no host pointer is given.
        Ok(unsafe { memory::Buffer::create(&self.context, flags, size, ptr::null_mut()) }?)
    }

    /// One blocking call with no event, through the C function that the linker binds.
    fn transfer(&self, buffer: &memory::Buffer<u8>, host: &mut [u8], is_write: bool) -> Result<()> {
        let (queue, buffer, size, host) =
            (self.queue.get(), buffer.get(), host.len(), host.as_mut_ptr().cast());
        let (none, no_event) = (ptr::null(), ptr::null_mut());
        // SAFETY: the call blocks, and the slice has that size.
        let status = unsafe {
            match is_write {
                true => ocl::ffi::clEnqueueWriteBuffer(
                    queue,
                    buffer,
                    CL_BLOCKING,
                    0,
                    size,
                    host,
                    0,
                    none,
                    no_event,
                ),
                false => ocl::ffi::clEnqueueReadBuffer(
                    queue,
                    buffer,
                    CL_BLOCKING,
                    0,
                    size,
                    host,
                    0,
                    none,
                    no_event,
                ),
            }
        };
        assert_eq!(status, 0);
        Ok(self.queue.finish()?)
    }
}

/// The seconds that each turn took, by direction (write, read) and then by side (plain, ours).
type Samples = [[Vec<f64>; 2]; 2];

struct Case<'a> {
    plain: &'a Plain,
    queue: &'a Queue,
    /// Each side's host memory. If the plain side has none, it uses ours.
    hosts: (Option<&'a mut [u8]>, &'a mut [u8]),
}

impl Case<'_> {
    /// Times both directions, and prints a row.
    fn run(mut self) -> Result<()> {
        let (size, mut samples) = (self.hosts.1.len(), Samples::default());
        // Where a buffer's pages lie changes a CPU's copy by up to a tenth, so they are made anew.
        (0..ROUNDS).try_for_each(|round| self.round(round % 2 == 0, &mut samples))?;
        print!("{:9}{size:>10}", if self.hosts.0.is_some() { "pinned" } else { "a Vec" });
        for [plain, ours] in &samples {
            let (rate, ratio) = (size as f64 / median(ours) / 1e9, median(&paired(plain, ours)));
            print!(
                " |{:10.1}{:10.1}{rate:7.1}{ratio:7.2}",
                median(plain) * 1e6,
                median(ours) * 1e6
            );
        }
        println!();
        Ok(())
    }

    fn round(&mut self, is_ours_first: bool, samples: &mut Samples) -> Result<()> {
        let Self { plain, queue, hosts: (theirs, ours) } = self;
        let data: Vec<u8> = (0..ours.len()).map(|index| (index % 251) as u8 + 1).collect();
        let (their_buffer, mut our_buffer) = (plain.buffer(CL_MEM_READ_WRITE, data.len())?, None);
        for is_ours in [is_ours_first, !is_ours_first] {
            ours.fill(0);
            match is_ours {
                true => our_buffer = Some(Buffer::from_slice(queue, ours)?),
                false => plain.transfer(&their_buffer, ours, true)?,
            }
        }
        let mut our_buffer = our_buffer.ok_or("no buffer was made")?;
        for (is_write, seconds) in [true, false].into_iter().zip(samples) {
            let (start, mut turn) = (Instant::now(), 0);
            while turn < LEAST_TURNS || start.elapsed() < BUDGET {
                for (is_ours, seconds) in [false, true].into_iter().zip(&mut *seconds) {
                    let host = theirs.as_deref_mut().filter(|_| !is_ours).unwrap_or(ours);
                    match (turn, is_write) {
                        (0, true) => host.copy_from_slice(&data),
                        (0, false) => host.fill(0),
                        _ => {}
                    }
                    let mut transfer = || -> Result<()> {
                        match (is_ours, is_write) {
                            (false, _) => plain.transfer(&their_buffer, host, is_write),
                            (true, true) => {
                                Ok(our_buffer.write(queue, host).and_then(|()| queue.finish())?)
                            }
                            (true, false) => {
                                Ok(our_buffer.read(queue, host).and_then(|()| queue.finish())?)
                            }
                        }
                    };
                    // The first call pays for the device's switch from the other side's context.
                    transfer()?;
                    let start = Instant::now();
                    transfer()?;
                    seconds.push(start.elapsed().as_secs_f64());
                    assert!(turn > 0 || *host == *data, "the bytes that came back are wrong");
                }
                turn += 1;
            }
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let mut sizes: Vec<usize> =
        std::env::args().skip(1).map(|size| size.parse()).collect::<Result<_, _>>()?;
    let with_pinned = sizes.is_empty();
    sizes.extend(SIZES.iter().filter(|_| with_pinned));
    let device = Device::best()?;
    let (plain, queue) = (Plain::new(&device)?, Queue::new(&Context::new(&device)?)?);
    println!(
        "{device}, driver {}. Medians; a ratio above 1 means that ours is faster.",
        device.driver_version()
    );
    let columns = format!("{:>10}{:>10}{:>7}{:>7}", "plain µs", "ours µs", "GB/s", "ratio");
    println!(
        "{:19} |{:^34} |{:^34}\n{:9}{:>10} |{columns} |{columns}",
        "", "write", "read", "from", "bytes"
    );
    for &size in &sizes {
        Case { plain: &plain, queue: &queue, hosts: (None, &mut vec![0; size]) }.run()?;
    }
    for size in [MIB, 16 * MIB, 256 * MIB].into_iter().filter(|_| with_pinned) {
        let (theirs, mut address) = (plain.buffer(CL_MEM_ALLOC_HOST_PTR, size)?, ptr::null_mut());
        let mut ours = Buffer::zeroed_in(&queue, size, Memory::Pinned)?.into_mapped(&queue)?;
        // SAFETY: the map blocks and has that size, and the slice is gone before the unmap.
        unsafe {
            plain.queue.enqueue_map_buffer(
                &theirs,
                CL_BLOCKING,
                CL_MAP_READ | CL_MAP_WRITE,
                0,
                size,
                &mut address,
                &[],
            )?;
            let mapped = std::slice::from_raw_parts_mut(address.cast(), size);
            Case { plain: &plain, queue: &queue, hosts: (Some(mapped), &mut ours) }.run()?;
            plain.queue.enqueue_unmap_mem_object(theirs.get(), address, &[])?.wait()?;
        }
    }
    Ok(())
}
