use cl_runtime::prelude::*;

unsafe fn other_elements(queue: &Queue, theirs: &opencl3::memory::Buffer<u32>) -> Buffer<f32> {
    unsafe { Buffer::from_opencl3(queue, theirs) }.unwrap()
}

unsafe fn other_kind(theirs: &opencl3::event::Event) -> Queue {
    unsafe { Queue::from_opencl3(theirs) }.unwrap()
}

fn main() {}
