//! Buffers of a type that asks for more alignment than devices give by themselves.

use cl_runtime::prelude::*;
use cl_runtime::{Memory, Result, Writable};

#[derive(Clone, Copy, ClStruct)]
#[cl(pod)]
#[repr(C, align(4096))]
struct Page {
    numbers: [u32; 1024],
}

// The address goes through a volatile, since the compiler takes it to be aligned.
// SAFETY, for each: work-item `i` touches only page `i`, and the grid is within the pages.
#[cl_module(source = "
    void mark(global Page *page) {
        volatile size_t address = (size_t)page;
        page->numbers[0] = address % 4096;
        page->numbers[1023] += 1;
    }
    kernel void visit(global Page *pages) { mark(pages + get_global_id(0)); }
    kernel void visit_anywhere(global Page *pages, ulong pages_offset) {
        mark(pages + pages_offset + get_global_id(0));
    }")]
mod kernels {
    use super::Page;

    #[cl_kernel(requires(grid.end(0) <= pages.len()), unsafe(in_bounds))]
    pub fn visit(pages: &mut [Page]);

    #[cl_kernel(requires(grid.end(0) <= pages.len()), unsafe(in_bounds))]
    pub fn visit_anywhere(#[cl(offset)] pages: &mut [Page]);
}
use kernels::*;

const PAGES: [Page; 3] = [Page { numbers: [5; 1024] }; 3];

/// Visits three pages whose last number is `start`: as a whole, and as slices that overlap.
fn assert_aligned(queue: &Queue, pages: &mut dyn Writable<Page>, start: u32) -> Result<()> {
    let seen = |pages: &dyn Writable<Page>| -> Result<Vec<_>> {
        let pages = pages.to_vec(queue)?;
        Ok(pages.iter().map(|page| (page.numbers[0], page.numbers[1023] - start)).collect())
    };
    launch!(queue, 3, visit(pages))?;
    assert_eq!(seen(pages)?, [(0, 1), (0, 1), (0, 1)]);
    launch!(queue, 2, visit(&mut pages.slice_mut(1..)))?;
    launch!(queue, 1, visit(&mut pages.slice_mut(2..)))?;
    assert_eq!(seen(pages)?, [(0, 1), (0, 2), (0, 3)]);
    launch!(queue, 1, visit_anywhere(&mut pages.slice_mut(1..2)))?;
    assert_eq!(seen(pages)?, [(0, 1), (0, 3), (0, 3)]);
    Ok(())
}

#[test]
fn each_way_to_make_a_buffer_aligns_it_on_the_device() -> Result<()> {
    let queue = Queue::best()?;
    // These come between the buffers, so that none is aligned by luck.
    let mut spacers = Vec::new();
    for &kind in Memory::ALL.iter().filter(|&&kind| queue.context().supports(kind)) {
        let filled = Buffer::from_slice_in(&queue, &PAGES, kind)?;
        let mut resized = Buffer::from_slice_in(&queue, &PAGES[..1], kind)?;
        spacers.push(Buffer::<u8>::zeroed_in(&queue, 600, kind)?);
        resized.resize(&queue, 3, PAGES[0])?;
        for mut pages in [filled.try_clone(&queue)?, filled, resized] {
            assert_eq!(pages.memory(), kind);
            assert_aligned(&queue, &mut pages, 5)?;
        }
        assert_aligned(&queue, &mut Buffer::zeroed_in(&queue, 3, kind)?, 0)?;
    }
    // SAFETY: it is filled before it is read.
    let mut temporary = unsafe { Buffer::uninit_in(&queue, 3, Memory::Device) }?;
    temporary.fill(&queue, PAGES[0])?;
    assert_aligned(&queue, &mut temporary, 5)?;

    let mut over_vec = Buffer::from_vec(&queue, PAGES.to_vec())?;
    assert!(over_vec.holds_vec());
    assert_aligned(&queue, &mut over_vec, 5)
}

#[test]
fn memory_that_was_made_for_another_type_is_aligned_for_the_kernel() -> Result<()> {
    let queue = Queue::best()?;
    let mut spacers = Vec::new();
    for &kind in Memory::ALL.iter().filter(|&&kind| queue.context().supports(kind)) {
        spacers.push(Buffer::<u8>::zeroed_in(&queue, 600, kind)?);
        let mut numbers = Buffer::from_slice_in(&queue, &[5u32; 4 * 1024], kind)?;
        assert_aligned(&queue, &mut numbers.slice_mut(1024..).cast_mut()?, 5)?;
        assert_eq!(numbers.slice(..1024).to_vec(&queue)?, [5; 1024]);
    }
    Ok(())
}
