//! Generic modules that share their structs, and generic parameters whose names the C dictates.

#![deny(warnings)]

use cl_runtime::Result;
use cl_runtime::prelude::*;

macro_rules! module {
    ($name:ident($($settings:tt)*) $items:tt) => {
        #[cl_module(
            source = "
                #define PASTE(a, b) a##b
                #define VECTOR(a, b) PASTE(a, b)
                typedef struct { KEY_TYPE keys[n]; VECTOR(KEY_TYPE, 2) ends; } Row;
                typedef union { value_t value; uint Bits; } Cell;
                typedef struct { Row row; Cell cell; } Table;
                typedef Table table_t;
                typedef struct { bool flag; } Unbindable;
                kernel void total(global value_t *out, global const Table *table, Cell cell) {
                    *out = table->row.keys[n - 1] + table->row.ends.y + table->cell.value + cell.value;
                }
                kernel void unbindable(global Unbindable *u) {}",
            generic(value_t, KEY_TYPE, const n: usize),
            $($settings)*
        )]
        mod $name $items
    };
}

module!(generated() {});
module!(imported() { use super::generated::{Cell, Row}; });
module!(listed(types(Row = generated::Row<KEY_TYPE, n>, Cell = generated::Cell<value_t>)) {});
module!(defined() {
    #[derive(Clone, Copy, ClStruct)]
    #[repr(C)]
    #[allow(nonstandard_style)]
    pub struct Row<const n: usize, KEY_TYPE: cl_runtime::Lane<2>> {
        pub keys: [KEY_TYPE; n],
        pub ends: Vector<KEY_TYPE, 2>,
    }

    #[derive(Clone, Copy, ClStruct)]
    #[repr(C)]
    #[allow(nonstandard_style)]
    pub union Cell<V: Copy> {
        pub value: V,
        pub Bits: u32,
    }
});

macro_rules! total {
    ($module:ident, $types:ident) => {{
        let queue = Queue::best()?;
        let row = $types::Row { keys: [0i16, 0, 1], ends: Short2::new(0, 20) };
        let table = $module::Table { row, cell: $types::Cell { value: 300.0f32 } };
        let (table, mut out) = (Buffer::from_slice(&queue, &[table])?, Buffer::zeroed(&queue, 1)?);
        // SAFETY: one work-item, and one element in each.
        unsafe {
            launch!(queue, 1, $module::total(&mut out, &table, $types::Cell { value: 0.5 }))
        }?;
        out.get(&queue, 0)?
    }};
}

#[test]
fn a_generic_struct_can_be_imported_listed_or_defined() -> Result<()> {
    assert_eq!(total!(generated, generated), 321.5);
    assert_eq!(total!(imported, generated), 321.5);
    assert_eq!(total!(listed, generated), 321.5);
    assert_eq!(total!(defined, defined), 321.5);
    Ok(())
}

#[cl_module(source = "kernel void fill(global KEY_TYPE *out) { *out = n; }", generic(KEY_TYPE, const n: u8))]
mod declared {
    pub unsafe fn fill(out: &mut [KEY_TYPE]);
}

#[cl_kernel(source = "kernel void fill(global KEY_TYPE *out) { *out = n; }")]
unsafe fn fill<KEY_TYPE: ClType, const n: u8>(out: &mut [KEY_TYPE]);

#[test]
fn a_declaration_has_the_names_of_the_c_without_a_warning() -> Result<()> {
    let queue = Queue::best()?;
    let mut out = Buffer::<u32>::zeroed(&queue, 1)?;
    // SAFETY: one work-item, and one element.
    unsafe { launch!(queue, 1, declared::fill::<_, 3>(&mut out)) }?;
    assert_eq!(out.get(&queue, 0)?, 3);
    // SAFETY: as above.
    unsafe { launch!(queue, 1, fill::<_, 4>(&mut out)) }?;
    assert_eq!(out.get(&queue, 0)?, 4);
    Ok(())
}
