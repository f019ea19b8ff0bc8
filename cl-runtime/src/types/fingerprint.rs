//! A hash that constant evaluation can afford.

use super::constant::each;

/// Calls are what is slow in constant evaluation, so this and [`mix_text`] make few.
pub(super) const fn mix(hash: u64, word: u64) -> u64 {
    let spread = hash as u128 * 0x9E37_79B9_7F4A_7C15;
    let spread = (spread as u64 ^ (spread >> 64) as u64 ^ word) as u128 * 0xD6E8_FEB8_6659_FD93;
    spread as u64 ^ (spread >> 64) as u64
}

pub(super) const fn mix_text(hash: u64, text: &str) -> u64 {
    // FNV-1a.
    let mut word: u64 = 0xCBF2_9CE4_8422_2325;
    each!(byte in text.as_bytes() => { word = ((word ^ *byte as u64) as u128 * 0x100_0000_01B3) as u64 });
    mix(hash, word)
}
