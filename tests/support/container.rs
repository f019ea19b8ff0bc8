//! Changes a saved program as `docs/saved-programs.md` describes it, without the library.

use twox_hash::XxHash64;

/// Makes the length and the checksum right again.
pub fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    let length = bytes.len();
    bytes[12..20].copy_from_slice(&(length as u64).to_le_bytes());
    let checksum = XxHash64::oneshot(0, &bytes[..length - 8]);
    bytes[length - 8..].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

/// The same container, with the first `text` in it changed in its first letter.
pub fn misspell(bytes: &[u8], text: &str) -> Vec<u8> {
    let field = [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat();
    let mut changed = bytes.to_vec();
    changed[bytes.windows(field.len()).position(|found| found == field).unwrap() + 8] = b'~';
    seal(changed)
}

/// The same container, with a binary that drivers reject in place of its last one.
pub fn with_junk(bytes: &[u8]) -> Vec<u8> {
    let end = bytes.len() - 8;
    let is_length = |&at: &usize| bytes[at..at + 8] == ((end - at - 8) as u64).to_le_bytes();
    let binary = (20..end - 8).find(is_length).unwrap();
    seal([&bytes[..binary], &64u64.to_le_bytes(), &[b'?'; 64], &[0; 8]].concat())
}
