//! The hierarchy over a scene's spheres, and the search for pairs in it.

use cl_runtime::prelude::*;
use cl_runtime::{Error, ErrorKind, Float, Result, Writable, algo};

/// So that each node has an index of 32 bits.
const MAX_SPHERES: usize = 1 << 30;
const GROUP: usize = 64;

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Bounds<R: Float> {
    low: Vector<R, 3>,
    high: Vector<R, 3>,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Node<R: Float> {
    bounds: Bounds<R>,
    /// The position of the last leaf under it.
    last: u32,
    #[cl(anonymous)]
    link: Link,
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
union Link {
    /// Of an inner node.
    children: [u32; 2],
    /// Of a leaf.
    sphere: u32,
}

#[cl_module("examples/collision/collision.cl", generic(REAL: Float), types(Bounds = Bounds<REAL>, Node = Node<REAL>), checked)]
mod kernels {
    pub fn traverse(
        nodes: &[Node<REAL>],
        centres: &[Vector<REAL, 3>],
        radii: &[REAL],
        ends: &mut [u64],
        pairs: Option<&mut [Uint2]>,
        #[cl(value = pairs.len())] room: u64,
        #[cl(value = radii.len())] n: u32,
    );
}

pub struct Scene<R: Float> {
    centres: Buffer<Vector<R, 3>>,
    radii: Buffer<R>,
}

impl<R: Float> Scene<R> {
    /// A sphere is its centre and its radius.
    pub fn new(queue: &Queue, spheres: &[([f32; 3], f32)]) -> Result<Self> {
        if spheres.len() > MAX_SPHERES {
            return Err(Error::new(ErrorKind::InvalidInput, "a scene has at most 2^30 spheres"));
        }
        let (centres, radii): (Vec<_>, Vec<_>) = spheres
            .iter()
            .map(|&(centre, radius)| (Vector::from(centre.map(R::from)), R::from(radius)))
            .unzip();
        Ok(Self {
            centres: Buffer::from_slice(queue, &centres)?,
            radii: Buffer::from_slice(queue, &radii)?,
        })
    }

    /// Each sphere's Morton code, and its number.
    pub fn codes(&self, queue: &Queue) -> Result<[Buffer<u32>; 2]> {
        let n = self.radii.len();
        let [mut codes, mut spheres] = [Buffer::zeroed(queue, n)?, Buffer::zeroed(queue, n)?];
        if let Some((low, high)) = algo::bounds(queue, &self.centres)? {
            let (grid, scene) = (Grid::covering(n, GROUP), Bounds { low, high });
            launch!(
                queue,
                grid,
                kernels::encode(&self.centres, scene, &mut codes, &mut spheres, n as u32)
            )?;
        }
        Ok([codes, spheres])
    }

    /// The nodes of the tree. There is at least one sphere.
    fn tree(&self, queue: &Queue) -> Result<Buffer<Node<R>>> {
        let (Self { centres, radii }, n) = (self, self.radii.len());
        let [mut codes, mut spheres] = self.codes(queue)?;
        algo::sort_by_key(queue, &mut codes, &mut spheres)?;

        let (mut nodes, mut pyramid) =
            (Buffer::zeroed(queue, 2 * n - 1)?, Buffer::zeroed(queue, 2 * n)?);
        let (grid, n) = (Grid::covering(n, GROUP), n as u32);
        launch!(
            queue,
            grid,
            kernels::grow_leaves(centres, radii, &spheres, &mut nodes, &mut pyramid, n)
        )?;
        let mut to = n;
        while to > 1 {
            let from = to.div_ceil(2);
            launch!(
                queue,
                Grid::covering((to - from) as usize, GROUP),
                kernels::stack_level(&mut pyramid, from, to)
            )?;
            to = from;
        }
        launch!(queue, grid, kernels::grow_branches(&codes, &pyramid, &mut nodes, n))?;
        Ok(nodes)
    }

    /// How many pairs of spheres touch or overlap. As many as fit are written to `pairs`.
    pub fn collide(&self, queue: &Queue, pairs: &mut dyn Writable<Uint2>) -> Result<u64> {
        let (Self { centres, radii }, n) = (self, self.radii.len());
        if n == 0 {
            return Ok(0);
        }
        let (nodes, mut ends) = (self.tree(queue)?, Buffer::zeroed(queue, n)?);
        let grid = Grid::covering(n, GROUP);
        launch!(queue, grid, kernels::traverse(&nodes, centres, radii, &mut ends, None))?;
        algo::inclusive_scan_in_place(queue, &mut ends)?;
        if !pairs.is_empty() {
            launch!(
                queue,
                grid,
                kernels::traverse(&nodes, centres, radii, &mut ends, Some(pairs))
            )?;
        }
        ends.get(queue, n - 1)
    }
}
