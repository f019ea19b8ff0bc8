//! The vector types: their layout on a device, and their arithmetic beside a kernel's.

use cl_runtime::prelude::*;
use cl_runtime::{Result, verify_layout};
use support::doubles::needs_doubles;

macro_rules! every_vector {
    ($name:ident: $($scalar:ident)+) => {
        /// Each vector follows a byte, so that its offset shows its alignment.
        #[derive(Clone, Copy, ClStruct)]
        #[repr(C)]
        struct $name {
            $($scalar: Widths<$scalar>,)+
        }
    };
}

#[derive(Clone, Copy, ClStruct)]
#[repr(C)]
struct Widths<T>(
    u8,
    Vector<T, 2>,
    u8,
    Vector<T, 3>,
    u8,
    Vector<T, 4>,
    u8,
    Vector<T, 8>,
    u8,
    Vector<T, 16>,
)
where
    T: cl_runtime::Lane<2>
        + cl_runtime::Lane<3>
        + cl_runtime::Lane<4>
        + cl_runtime::Lane<8>
        + cl_runtime::Lane<16>;

every_vector!(Every: i8 u8 i16 u16 i32 u32 i64 u64 f32 f64);
every_vector!(AllButDoubles: i8 u8 i16 u16 i32 u32 i64 u64 f32);

#[test]
fn all_fifty_have_the_layout_that_the_device_gives_them() -> Result<()> {
    let queue = Queue::best()?;
    let (measured, expected) = match needs_doubles(&queue, verify_layout::<Every>(&queue))? {
        Some(measured) => (measured, (110, size_of::<Every>())),
        None => (verify_layout::<AllButDoubles>(&queue)?, (99, size_of::<AllButDoubles>())),
    };
    assert_eq!((measured.fields.len(), measured.size), expected);
    assert_eq!((size_of::<Char3>(), align_of::<Double16>(), size_of::<Ulong3>()), (4, 128, 32));
    Ok(())
}

#[cl_kernel(
    source = "kernel void operate(int4 a, int4 b, float3 u, float3 v, global int4 *ints, global float3 *floats) {
    ints[0] = (a + b) * (a - 3) / b % 7;
    ints[1] = (-a & b | ~b ^ 5) << 2 >> b % 3;
    floats[0] = 2.0f * u - v / 4.0f;
    floats[1] = cross(u, v) + dot(u, v);
}",
    options("-w")
)]
unsafe fn operate(a: Int4, b: Int4, u: Float3, v: Float3, ints: &mut [Int4], floats: &mut [Float3]);

#[test]
fn operators_give_what_a_kernel_computes() -> Result<()> {
    let (a, b) = (Int4::new(10, -20, 30, 45), Int4::from([3, 4, 5, 6]));
    let (u, v) = (Float3::new(1.0, -2.0, 3.5), Float3::new(8.0, 0.5, -4.0));
    let queue = Queue::best()?;
    let (mut ints, mut floats) = (Buffer::zeroed(&queue, 2)?, Buffer::zeroed(&queue, 2)?);
    // SAFETY: one work-item, and two elements in each.
    unsafe { launch!(queue, 1, operate(a, b, u, v, &mut ints, &mut floats)) }?;
    assert_eq!(
        ints.to_vec(&queue)?,
        [(a + b) * (a - 3) / b % 7, (-a & b | !b ^ 5) << 2 >> (b % 3)]
    );
    assert_eq!(floats.to_vec(&queue)?, [2.0 * u - v / 4.0, u.cross(v) + u.dot(v)]);
    Ok(())
}

#[test]
fn lanes_can_be_reached_by_name_by_index_and_as_an_array() {
    const START: Ushort4 = Ushort4::new(1, 2, 3, 4);
    let mut v = START;
    v.w = 40;
    v[0] = 10;
    v += 1;
    v *= Ushort4::splat(2);
    assert_eq!(<[u16; 4]>::from(v), [22, 6, 8, 82]);
    assert_eq!((v.x, v.z, v.map(f32::from).y), (22, 8, 6.0));
}

#[test]
fn the_unused_lane_of_a_vector_of_three_does_not_count() {
    let dirty: Int3 = cl_runtime::bytemuck::cast([6, 8, 10, -1]);
    assert_eq!(dirty / Int3::splat(2), Int3::new(3, 4, 5));
    assert_eq!(dirty, Int3::new(6, 8, 10));
}
