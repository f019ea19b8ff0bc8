//! Changes a saved program as `docs/programs.md` describes it, without the library.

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

/// The name that release 0.1.0 gave to this entry of the cache, while no driver's variable was set.
pub fn first_release_name(bytes: &[u8]) -> String {
    let text = |rest: &mut &[u8]| {
        let length = u64::from_le_bytes(rest.split_off(..8).unwrap().try_into().unwrap());
        [rest.split_off(..length as usize).unwrap(), &[0]].concat()
    };
    let rest = &mut &bytes[20..];
    let (options, source, _entries) = (text(rest), text(rest), rest.split_off(..8));
    let target = [(); 5].map(|()| text(rest)).concat();
    format!("{:016x}.clp", XxHash64::oneshot(1, &[target, vec![0, 0], options, source].concat()))
}
