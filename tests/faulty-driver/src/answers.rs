//! The bytes that OpenCL's queries answer with.

use std::ffi::CStr;

use opencl_sys::{CL_INVALID_VALUE, CL_SUCCESS};

use crate::forward::P;

pub fn number(value: u32) -> Vec<u8> {
    value.to_ne_bytes().into()
}

pub fn string(text: &str) -> Vec<u8> {
    [text.as_bytes(), b"\0"].concat()
}

/// The text that `query` writes, when it is given the size and the address of some room.
pub fn text(query: impl FnOnce(usize, P) -> i32) -> String {
    let mut bytes = vec![0u8; 1 << 14];
    assert_eq!(query(bytes.len(), bytes.as_mut_ptr().cast()), CL_SUCCESS);
    CStr::from_bytes_until_nul(&bytes).unwrap().to_str().unwrap().into()
}

/// Hands `answer` to the caller of a query.
///
/// # Safety
///
/// `value` is null, or has `room` bytes.
pub unsafe fn give(answer: &[u8], room: usize, value: *mut u8, size: Option<&mut usize>) -> i32 {
    size.into_iter().for_each(|size| *size = answer.len());
    match value.is_null() {
        true => {}
        false if room < answer.len() => return CL_INVALID_VALUE,
        // SAFETY: the caller has that much room there.
        false => unsafe { value.copy_from(answer.as_ptr(), answer.len()) },
    }
    CL_SUCCESS
}
