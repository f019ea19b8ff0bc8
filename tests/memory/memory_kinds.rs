//! Every kind of memory, host memory that is brought along, and access flags.

use std::ptr::NonNull;

use cl_runtime::prelude::*;
use cl_runtime::{
    BufferOptions, DeviceKind, ErrorKind, Gate, HostAccess, KernelAccess, Memory, Rect, Refused,
    Result,
};
use support::assert_refused;
use support::memory::kernels::*;

/// The kinds that the context has. Each of the others must be refused by name.
fn kinds(queue: &Queue) -> Vec<Memory> {
    let (has, lacks): (Vec<_>, _) =
        Memory::ALL.iter().partition(|&&kind| queue.context().supports(kind));
    for kind in lacks {
        let parts = [&*format!("`Memory::{kind:?}`"), queue.device().name(), "Pinned"];
        assert_refused(Buffer::<u8>::zeroed_in(queue, 1, kind), ErrorKind::Unsupported, &parts);
    }
    println!("{} has {has:?}", queue.device());
    has
}

#[test]
fn each_kind_takes_kernels_maps_and_fills_of_any_size() -> Result<()> {
    let queue = Queue::best()?;
    for kind in kinds(&queue) {
        let mut numbers = Buffer::from_slice_in(&queue, &[1, 2, 3, 4], kind)?;
        launch!(queue, 3, bump(&mut numbers))?;
        numbers.slice_mut(1..).map_mut(&queue)?[0] *= 10;
        numbers.slice_mut(3..).map_uninit(&queue)?[0].write(9);
        assert_eq!((numbers.memory(), &*numbers.map(&queue)?), (kind, &[2, 30, 4, 9][..]));

        let mut triples = Buffer::<[u8; 3]>::zeroed_in(&queue, 50_000, kind)?;
        triples.slice_mut(1..).fill(&queue, [1, 2, 3])?;
        let triples = triples.to_vec(&queue)?;
        assert!(
            triples[0] == [0; 3] && triples[1..].iter().all(|&triple| triple == [1, 2, 3]),
            "{kind:?}"
        );

        let mut empty = Buffer::from_slice_in(&queue, &[], kind)?;
        launch!(queue, 0, bump(&mut empty))?;
        assert!(empty.map_mut(&queue)?.is_empty());
    }
    Ok(())
}

#[test]
fn any_kind_is_copied_to_any_other_whole_and_by_boxes() -> Result<()> {
    let queue = Queue::best()?;
    let kinds = kinds(&queue);
    for (&from, &to) in kinds.iter().flat_map(|from| kinds.iter().map(move |to| (from, to))) {
        let source = Buffer::from_slice_in(&queue, &[1u16, 2, 3, 4, 5, 6], from)?;
        let mut target = Buffer::zeroed_in(&queue, 6, to)?;
        target.slice_mut(..1).copy_from(&queue, &source.slice(5..))?;
        target.copy_rect_from(
            &queue,
            Rect::new([0, 1], [2, 2], [2, 3]),
            &source,
            Rect::new([1, 0], [2, 2], [3, 2]),
        )?;
        assert_eq!(target.to_vec(&queue)?, [6, 0, 2, 3, 5, 6], "{from:?} to {to:?}");
    }
    Ok(())
}

#[test]
fn a_map_of_any_kind_is_host_memory_to_any_other_in_another_context() -> Result<()> {
    let (here, there) = (Queue::best()?, Queue::best()?);
    let kinds = kinds(&here);
    for (&near, &far) in kinds.iter().flat_map(|near| kinds.iter().map(move |far| (near, far))) {
        let mut near_buffer = Buffer::from_slice_in(&here, &[1u16, 2, 3], near)?;
        let (mut map, mut far_buffer) =
            (near_buffer.map_mut(&here)?, Buffer::zeroed_in(&there, 2, far)?);
        far_buffer.write(&there, &map[1..])?;
        far_buffer.read(&there, &mut map[..2])?;
        assert_eq!(*map, [2, 3, 3], "{near:?} and {far:?}");
    }
    Ok(())
}

#[test]
fn a_clone_and_a_resize_keep_the_kind_and_share_nothing() -> Result<()> {
    let queue = Queue::best()?;
    for kind in kinds(&queue) {
        let mut original = Buffer::from_slice_in(&queue, &[1, 2, 3], kind)?;
        let mut clone = original.try_clone(&queue)?;
        original.resize(&queue, 2, 0)?;
        clone.resize(&queue, 5, 7)?;
        launch!(queue, 2, bump(&mut original))?;
        assert_refused(clone.resize(&queue, usize::MAX, 0), ErrorKind::OutOfMemory, &["overflows"]);
        assert_eq!(
            (original.to_vec(&queue)?, clone.to_vec(&queue)?),
            (vec![2, 3], vec![1, 2, 3, 7, 7])
        );
        assert_eq!((original.memory(), clone.memory()), (kind, kind));
    }
    Ok(())
}

#[test]
fn a_map_is_the_kernels_own_memory_if_that_is_shared_or_on_a_cpu() -> Result<()> {
    let queue = Queue::best()?;
    for kind in kinds(&queue) {
        let mut addresses = Buffer::zeroed_in(&queue, 2, kind)?;
        launch!(queue, 2, address(&mut addresses))?;
        let map = addresses.map(&queue)?;
        assert_eq!(map[1] - map[0], 8);
        let is_shared =
            matches!(kind, Memory::Svm | Memory::SvmFine | Memory::UsmHost | Memory::UsmShared);
        if is_shared || queue.device().kind() == DeviceKind::Cpu && kind != Memory::UsmDevice {
            // Rusticl maps a copy of the memory that it has allocated itself, even on a CPU.
            let is_copy = queue.device().platform().name() == "rusticl"
                && matches!(kind, Memory::Device | Memory::Pinned);
            assert_eq!(map[0] != map.as_ptr().addr() as u64, is_copy, "{kind:?}");
        }
    }
    Ok(())
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C, align(1024))]
#[cl(pod)]
struct Page([u32; 256]);

#[test]
fn an_aligned_vec_is_taken_over_and_given_back() -> Result<()> {
    let queue = Queue::best()?;
    let mut pages = Vec::with_capacity(5);
    pages.extend([Page([7; 256]); 2]);
    let address = pages.as_ptr();
    let mut buffer = Buffer::from_vec(&queue, pages)?;
    assert!(buffer.holds_vec());
    launch!(queue, 300, bump(&mut buffer.cast_mut()?))?;
    let pages = buffer.into_vec(&queue)?;
    assert_eq!(
        (pages.as_ptr(), pages.capacity(), pages[1].0[43], pages[1].0[44]),
        (address, 5, 8, 7)
    );
    Ok(())
}

#[test]
fn a_vec_is_copied_back_while_a_gate_is_closed() -> Result<()> {
    let queue = Queue::best()?;
    let pages = vec![Page([7; 256])];
    let (address, buffer) = (pages.as_ptr(), Buffer::from_vec(&queue, pages)?);
    let held_back = Queue::new(queue.context())?;
    let gate = Gate::new(queue.context())?;
    held_back.wait_for(gate.event())?;
    assert!(buffer.holds_vec());
    let copy = buffer.into_vec(&queue)?;
    assert!(copy.as_ptr() != address && copy[0].0 == [7; 256]);
    Ok(())
}

#[test]
fn a_misaligned_vec_is_copied_and_says_so() -> Result<()> {
    let queue = Queue::best()?;
    let vectors: Vec<Vec<u32>> = (0..64).map(|_| vec![1, 2]).collect();
    let misaligned = vectors.into_iter().find(|vec| vec.as_ptr().addr() % 128 != 0).unwrap();
    let mut buffer = Buffer::from_vec(&queue, misaligned)?;
    assert_eq!((buffer.holds_vec(), buffer.memory()), (false, Memory::Host));
    launch!(queue, 2, bump(&mut buffer))?;
    assert_eq!(buffer.into_vec(&queue)?, [2, 3]);
    Ok(())
}

#[test]
fn a_buffer_that_is_given_with_the_wrong_queue_comes_back() -> Result<()> {
    let (queue, stranger) = (Queue::best()?, Queue::best()?);
    let pages = vec![Page([7; 256])];
    let address = pages.as_ptr();
    let buffers = [Buffer::from_slice(&queue, &pages)?, Buffer::from_vec(&queue, pages)?];
    for mut buffer in buffers {
        buffer.cast_mut()?.slice_mut(..1).fill(&queue, 8u32)?;
        buffer = given_back(buffer.into_mapped(&stranger), ErrorKind::Context);
        buffer = given_back(buffer.start_into_mapped(&stranger), ErrorKind::Context);
        buffer = given_back(buffer.into_vec(&stranger), ErrorKind::Context);
        let (holds_vec, pages) = (buffer.holds_vec(), buffer.into_vec(&queue)?);
        assert_eq!((&pages[0].0[..2], pages.as_ptr() == address), (&[8, 7][..], holds_vec));
    }
    Ok(())
}

#[test]
fn host_memory_of_the_wrong_length_comes_back() -> Result<()> {
    let queue = Queue::best()?;
    let mut one = Buffer::from_slice(&queue, &[1])?;
    let mapped = Buffer::from_slice(&queue, &[2, 3])?.into_mapped(&queue)?;
    let mapped = given_back(one.start_write(&queue, mapped), ErrorKind::InvalidInput);
    let mapped = given_back(one.start_read(&queue, mapped), ErrorKind::InvalidInput);
    assert_eq!((mapped.unmap()?.to_vec(&queue)?, one.to_vec(&queue)?), (vec![2, 3], vec![1]));
    Ok(())
}

#[track_caller]
fn given_back<T, Given>(result: Result<T, Refused<Given>>, kind: ErrorKind) -> Given {
    let refused = result.err().expect("it should be refused");
    assert_eq!(refused.error().kind(), kind, "{refused}");
    refused.into_inner()
}

#[test]
fn memory_behind_a_raw_pointer_is_up_to_date_once_it_is_released() -> Result<()> {
    let mut page = Box::new(Page([1; 256]));
    let (queue, first) = (Queue::best()?, NonNull::from(&mut page.0).cast::<u32>());
    // SAFETY: the elements are in the page, which outlives the queue and is left alone meanwhile.
    let (mut buffer, misaligned) = unsafe {
        (
            Buffer::from_raw_parts(&queue, first, 100)?,
            Buffer::from_raw_parts(&queue, first.add(101), 9),
        )
    };
    assert_refused(misaligned, ErrorKind::InvalidInput, &["not a multiple of"]);
    launch!(queue, 100, bump(&mut buffer))?;
    let buffer = given_back(buffer.release(&Queue::best()?), ErrorKind::Context).unwrap();
    buffer.release(&queue)?;
    assert_eq!(page.0[99..101], [2, 1]);
    Ok(())
}

#[test]
fn breaking_an_access_flag_is_an_error_that_names_it() -> Result<()> {
    let queue = Queue::best()?;
    let refused = |result: Result<()>, flag| assert_refused(result, ErrorKind::Access, &[flag]);
    for options in kinds(&queue).into_iter().map(BufferOptions::new) {
        let input = options.kernel(KernelAccess::ReadOnly).host(HostAccess::WriteOnly);
        let output = options.kernel(KernelAccess::WriteOnly).host(HostAccess::ReadOnly);
        let (mut from, mut to) =
            (Buffer::zeroed_in(&queue, 1, input)?, Buffer::zeroed_in(&queue, 1, output)?);
        from.write(&queue, &[5])?;
        launch!(queue, 1, stir(&mut to, &from, 10))?;
        assert_eq!(to.map(&queue)?[0], 15);

        refused(
            launch!(queue, 1, bump(&mut from)),
            "argument `x`: the buffer was made with `KernelAccess::ReadOnly`",
        );
        let mut hidden = Buffer::from_slice_in(&queue, &[3], options.host(HostAccess::NoAccess))?;
        refused(launch!(queue, 1, stir(&mut hidden, &to, 0)), "KernelAccess::WriteOnly");
        refused(from.to_vec(&queue).map(drop), "HostAccess::WriteOnly");
        refused(from.map_mut(&queue).map(drop), "HostAccess::WriteOnly");
        refused(to.write(&queue, &[0]), "HostAccess::ReadOnly");
        refused(hidden.map(&queue).map(drop), "HostAccess::NoAccess");
        let write = hidden.start_write(&queue, vec![0]).map_err(Into::into);
        refused(write.map(drop), "HostAccess::NoAccess");
        to.copy_from(&queue, &hidden)?;
        assert_eq!(to.get(&queue, 0)?, 3);
        let mut other = Buffer::zeroed_in(&queue, 1, *kinds(&queue).last().unwrap())?;
        other.copy_from(&queue, &hidden).and_then(|()| hidden.copy_from(&queue, &other))?;
    }
    Ok(())
}
