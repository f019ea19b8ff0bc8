//! Kernels and modules that are generic over types and constants.

use cl_runtime::prelude::*;
use cl_runtime::{Enum, ErrorKind, Lane, Result};
use support::assert_refused;
use support::doubles::needs_doubles;

// SAFETY: work-item `i` reads element `i`, and writes the `N` that start at `N * i`.
#[cl_kernel(
    source = "kernel void spread(global const T *from, global T *to) {
        T one = from[get_global_id(0)];
        for (int k = 0; k < N; k++) to[N * get_global_id(0) + k] = one;
    }",
    requires(from.len() >= grid.end(0), to.len() >= N * grid.end(0)),
    instances(<f32, 2>, <Tagged<u8>, 3>),
    unsafe(in_bounds)
)]
fn spread<T: ClType, const N: usize>(from: &[T], to: &mut [T]);

fn spread_out<T: ClType, const N: usize>(queue: &Queue, data: &[T]) -> Result<Vec<T>> {
    let (from, mut to) = (Buffer::from_slice(queue, data)?, Buffer::zeroed(queue, N * data.len())?);
    launch!(queue, data.len(), spread::<_, N>(&from, &mut to))?;
    to.to_vec(queue)
}

#[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
#[repr(C)]
struct Tagged<T> {
    tag: u8,
    value: T,
}

#[test]
fn each_instance_is_built_once() -> Result<()> {
    let queue = Queue::best()?;
    assert_eq!(spread_out::<_, 2>(&queue, &[1.5f32, 2.5])?, [1.5, 1.5, 2.5, 2.5]);
    assert_eq!(spread_out::<_, 2>(&queue, &[4.0f32])?, [4.0; 2]);
    assert_eq!(queue.context().builds(), 1);
    assert_eq!(spread_out::<_, 3>(&queue, &[4.0f32])?, [4.0; 3]);
    let tagged = Tagged { tag: 1, value: Tagged { tag: 2, value: Float3::splat(3.0) } };
    assert_eq!(spread_out::<_, 3>(&queue, &[tagged])?, [tagged; 3]);
    assert_eq!(queue.context().builds(), 3);
    Ok(())
}

#[test]
fn a_callers_type_cannot_change_what_the_kernel_means() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, ClEnum)]
    #[repr(u8)]
    enum Hijack {
        #[cl(name = "get_global_id")]
        Function = 9,
    }

    #[derive(Clone, Copy, Debug, PartialEq, ClStruct)]
    #[repr(C)]
    #[cl(name = "spread")]
    struct Hostile {
        #[cl(name = "N")]
        macro_name: Enum<Hijack>,
        #[cl(name = "T")]
        other: u16,
    }

    let queue = Queue::best()?;
    let hostile = Hostile { macro_name: Hijack::Function.into(), other: 5 };
    assert_eq!(spread_out::<_, 2>(&queue, &[hostile])?, [hostile; 2]);
    assert_eq!(spread_out::<_, 2>(&queue, &[[[1u16, 2, 3]; 2]])?, [[[1, 2, 3]; 2]; 2]);
    Ok(())
}

#[cl_module(
    source = "
        #define PASTE(a, b) a ## b
        #define NAMED(a, b) PASTE(a, b)
        typedef struct { T items[N]; } Row;
        kernel void NAMED(total_, T)(global const Row *rows, global T *out) {
            for (int k = 0; k < N; k++) *out += rows->items[k];
        }",
    generic(T, const N: usize),
    instances(<i16, 3>)
)]
mod rows {}

#[test]
fn a_generic_can_name_the_kernel_and_size_a_struct() -> Result<()> {
    let queue = Queue::best()?;
    let rows = Buffer::from_slice(&queue, &[rows::Row { items: [1i16, 20, 300] }])?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    // SAFETY: one work-item, and one element in each.
    unsafe { launch!(queue, 1, rows::total(&rows, &mut out)) }?;
    assert_eq!(out.get(&queue, 0)?, 321);
    Ok(())
}

#[cl_kernel(source = "
    #if WIDTH > 4
    typedef ulong word;
    #else
    typedef uint word;
    #endif
    kernel void ones(global word *out) { *out = ~(word)0; }")]
unsafe fn ones<W: ClType, const WIDTH: usize>(out: &mut [W]);

#[test]
fn a_constant_that_picks_a_type_is_checked_by_the_device_for_each_instance() -> Result<()> {
    let queue = Queue::best()?;
    assert_refused(kernel!(ones::<u32, 8>).build(&queue), ErrorKind::Mismatch, &["&mut [W]"]);
    kernel!(ones::<u32, 4>).build(&queue)?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    // SAFETY: one work-item, and one element.
    unsafe { launch!(queue, 1, ones::<u64, 8>(&mut out)) }?;
    assert_eq!(out.get(&queue, 0)?, u64::MAX);
    Ok(())
}

#[cl_module("tests/kernels/tree.cl", generic(REAL), instances(<f32>, <f64>))]
mod tree {
    // SAFETY: each work-item touches only element `i`, and the grid is within the buffer.
    #[cl_kernel(requires(grid.end(0) <= points.len()), unsafe(in_bounds))]
    pub fn translate(points: &mut [Vector<REAL, 3>], by: Vector<REAL, 3>);
}

fn seven_kernels_share_one_build<R: Lane<3> + From<i8>>(queue: Queue) -> Result<()> {
    let vector = |lanes: [i8; 3]| Vector::from(lanes.map(R::from));
    let centers = Buffer::from_slice(&queue, &[[0, 0, 0], [4, 0, 0], [0, 2, 0]].map(vector))?;
    let radii = Buffer::from_slice(&queue, &[1, 1, 1].map(R::from))?;
    let mut bounds = Buffer::<tree::Bounds<R>>::zeroed(&queue, 5)?;
    let mut nodes = Buffer::<tree::Node>::zeroed(&queue, 5)?;
    let (mut volumes, mut depths) = (Buffer::zeroed(&queue, 5)?, Buffer::zeroed(&queue, 5)?);
    // SAFETY: there are three spheres, and room for the five nodes of their tree.
    unsafe {
        launch!(queue, 3, tree::enclose(&mut bounds, &centers, &radii))?;
        launch!(queue, 3, tree::make_leaves::<R>(&mut nodes))?;
        launch!(queue, 1, tree::link::<R>(&mut nodes, 3))?;
        launch!(queue, 1, tree::refit(&mut bounds, &nodes, 3))?;
        launch!(queue, 5, tree::volumes(&bounds, &mut volumes))?;
        launch!(queue, 5, tree::depths::<R>(&nodes, &mut depths))?;
    }
    launch!(queue, 10, tree::translate(&mut bounds.cast_mut()?, vector([10, 20, 30])))?;

    let root = tree::Bounds { low: vector([9, 19, 29]), high: vector([15, 23, 31]) };
    assert_eq!(bounds.get(&queue, 4)?, root);
    assert_eq!(volumes.to_vec(&queue)?, [8, 8, 8, 24, 48].map(R::from));
    assert_eq!(depths.to_vec(&queue)?, [2, 2, 1, 1, 0]);
    let tree::Node { parent, anon0, .. } = nodes.get(&queue, 4)?;
    assert_eq!((parent, anon0.children(), size_of::<tree::Node>()), (tree::NO_PARENT, [3, 2], 13));
    assert_eq!(queue.context().builds(), 1);
    Ok(())
}

#[test]
fn a_module_is_generic_over_its_precision() -> Result<()> {
    seven_kernels_share_one_build::<f32>(Queue::best()?)?;
    let queue = Queue::best()?;
    needs_doubles(&queue, seven_kernels_share_one_build::<f64>(queue.clone())).map(drop)
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
#[cl(pod)]
struct Aabb<R: Lane<3>> {
    low: Vector<R, 3>,
    high: Vector<R, 3>,
}

#[cl_module("tests/kernels/tree.cl", generic(REAL: Lane<3>), types(Bounds = Aabb<REAL>))]
mod own_bounds {}

fn enclose_a_sphere<R: Lane<3> + From<i8>>(queue: &Queue) -> Result<()> {
    let corner = |at: i8| Vector::from([R::from(at); 3]);
    let centers = Buffer::from_slice(queue, &[corner(1)])?;
    let (radii, mut bounds) =
        (Buffer::from_slice(queue, &[R::from(2)])?, Buffer::<Aabb<R>>::zeroed(queue, 1)?);
    // SAFETY: one work-item, and one element in each.
    unsafe { launch!(queue, 1, own_bounds::enclose(&mut bounds, &centers, &radii)) }?;
    assert_eq!(bounds.cast::<Vector<R, 3>>()?.to_vec(queue)?, [-1, 3].map(corner));
    Ok(())
}

#[test]
fn a_generic_struct_of_the_users_can_stand_for_the_sources() -> Result<()> {
    let queue = Queue::best()?;
    enclose_a_sphere::<f32>(&queue)?;
    needs_doubles(&queue, enclose_a_sphere::<f64>(&queue)).map(drop)
}
