//! A safe matrix product on top of CLBlast's C interface.

use std::ffi::{c_int, c_void};
use std::ptr;

use cl_runtime::{Error, ErrorKind, Queue, Readable, Result, Writable};

const ROW_MAJOR: c_int = 101;
const AS_IS: c_int = 111;

#[link(name = "clblast")]
unsafe extern "C" {
    fn CLBlastSgemm(
        layout: c_int,
        a_transpose: c_int,
        b_transpose: c_int,
        m: usize,
        n: usize,
        k: usize,
        alpha: f32,
        a: *mut c_void,
        a_offset: usize,
        a_pitch: usize,
        b: *mut c_void,
        b_offset: usize,
        b_pitch: usize,
        beta: f32,
        c: *mut c_void,
        c_offset: usize,
        c_pitch: usize,
        queue: *mut *mut c_void,
        event: *mut *mut c_void,
    ) -> c_int;
}

/// Sets `c`, which is `m` by `n`, to `a` times `b`. It is ordered as a launch is, and does not wait.
pub fn multiply(
    queue: &Queue,
    a: &dyn Readable<f32>,
    b: &dyn Readable<f32>,
    c: &mut dyn Writable<f32>,
    [m, k, n]: [usize; 3],
) -> Result<()> {
    let needed = [m.checked_mul(k), k.checked_mul(n), m.checked_mul(n)];
    if needed != [a.len(), b.len(), c.len()].map(Some) {
        let message = format!("the buffers are not {m} × {k}, {k} × {n} and {m} × {n}");
        return Err(Error::new(ErrorKind::InvalidInput, message));
    }
    queue.lend(|loan| {
        let (a, b, c) = (loan.read(a)?, loan.read(b)?, loan.write(c)?);
        // SAFETY: the matrices fit what is lent, only `c` is written, and the commands go to `queue`.
        let status = unsafe {
            CLBlastSgemm(
                ROW_MAJOR,
                AS_IS,
                AS_IS,
                m,
                n,
                k,
                1.0,
                a.handle,
                a.offset,
                k,
                b.handle,
                b.offset,
                n,
                0.0,
                c.handle,
                c.offset,
                n,
                &mut queue.handle(),
                ptr::null_mut(),
            )
        };
        match status {
            0 => Ok(()),
            _ => Err(Error::from_status("CLBlastSgemm", status)),
        }
    })
}
