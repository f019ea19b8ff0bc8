//! Random fills: the generator's published answers, the same bits everywhere, and the distributions.

use cl_runtime::array::{Array, Array1, Array2, Random};
use cl_runtime::ndarray::{ShapeBuilder, s};
use cl_runtime::prelude::*;
use cl_runtime::{ErrorKind, Result};
use support::assert_refused;
use support::doubles::needs_doubles;
use support::primitives::long;

/// The answers for Philox4x32-10 that its authors publish with Random123. The first word is the lowest.
#[test]
fn the_generator_gives_its_published_answers() -> Result<()> {
    let known = [
        (0, 0, [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]),
        (u64::MAX, u128::MAX, [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]),
        (
            0x299f_31d0_a409_3822,
            0x0370_7344_1319_8a2e_85a3_08d3_243f_6a88,
            [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1],
        ),
    ];
    let mut words = Array1::zeros(&Queue::best()?, 11)?;
    for (seed, counter, answer) in known {
        // The second block is the known one, and the counter carries or wraps on the way to it or past it.
        let mut random = Random::at(seed, u128::wrapping_sub(counter, 1));
        random.bits(&mut words)?;
        assert_eq!(words.slice(s![4..8]).to_ndarray()?.to_vec(), answer);
        assert_eq!(random.counter(), counter.wrapping_add(2));
    }
    Ok(())
}

#[test]
fn a_seed_gives_the_same_numbers_for_any_layout_and_each_fill_new_ones() -> Result<()> {
    let queue = Queue::best()?;
    let (mut plain, mut random) = (Array2::<f32>::zeros(&queue, (7, 5))?, Random::new(1));
    random.uniform(&mut plain, 0.0..1.0)?;
    let expected = plain.to_ndarray()?;
    let (mut columns, mut wide) =
        (Array::zeros(&queue, (7, 5).f())?, Array2::zeros(&queue, (8, 5))?);
    for mut target in [columns.view_mut(), wide.slice_mut(s![1.., ..])] {
        Random::new(1).uniform(&mut target, 0.0..1.0)?;
        assert_eq!(target.to_ndarray()?, expected);
    }
    assert_eq!(wide.slice(s![0, ..]).to_ndarray()?.sum(), 0.0);
    random.uniform(&mut plain, 0.0..1.0)?;
    assert!(plain.to_ndarray()?.iter().all(|new| expected.iter().all(|old| old != new)));
    Ok(())
}

/// The generator's words for a seed.
fn words(queue: &Queue, seed: u64, len: usize) -> Result<Vec<u32>> {
    let mut words = Array1::zeros(queue, len)?;
    Random::new(seed).bits(&mut words)?;
    Ok(words.to_ndarray()?.to_vec())
}

/// Box and Muller's pair for a depth in (0, 1], a fraction of a quarter turn, and a quadrant.
fn normal_pair(depth: f64, fraction: f64, quadrant: u64) -> [f64; 2] {
    let (radius, angle) = (
        (-2.0 * depth.ln()).sqrt(),
        (fraction - 0.5 + (quadrant % 4) as f64) * std::f64::consts::FRAC_PI_2,
    );
    [radius * angle.cos(), radius * angle.sin()]
}

#[test]
fn normal_numbers_follow_from_the_words_and_have_the_same_bits_on_every_device() -> Result<()> {
    let (queue, len) = (Queue::best()?, 2000);
    let (mut singles, words) = (Array1::<f32>::zeros(&queue, len)?, words(&queue, 5, 2 * len)?);
    Random::new(5).normal(&mut singles, 0.0, 1.0)?;
    let singles = singles.to_ndarray()?;
    let expected = words.chunks(2).flat_map(|pair| {
        let depth = (pair[0] as f32).mul_add(2f32.powi(-32), 2f32.powi(-33));
        normal_pair(depth.into(), f64::from(pair[1] >> 8) / 2f64.powi(24), pair[1].into())
    });
    for (&found, expected) in singles.iter().zip(expected) {
        assert!((f64::from(found) - expected).abs() < 3e-6, "{found} is not {expected}");
    }
    let digest = |bits: &mut dyn Iterator<Item = u64>| {
        bits.fold(0u64, |digest, bits| (digest ^ bits).wrapping_mul(0x100_0000_01b3))
    };
    assert_eq!(digest(&mut singles.iter().map(|x| x.to_bits().into())), 8_010_117_865_964_713_259);

    let mut doubles = Array1::<f64>::zeros(&queue, len)?;
    if needs_doubles(&queue, Random::new(5).normal(&mut doubles, 0.0, 1.0))?.is_some() {
        let doubles = doubles.to_ndarray()?;
        let expected = words.chunks(4).flat_map(|block| {
            let [depth, turn] =
                [0, 2].map(|at| u64::from(block[at + 1]) << 32 | u64::from(block[at]));
            normal_pair(
                ((depth >> 11) as f64 + 0.5) / 2f64.powi(53),
                (turn >> 11) as f64 / 2f64.powi(53),
                turn,
            )
        });
        for (&found, expected) in doubles.iter().zip(expected) {
            assert!((found - expected).abs() < 1e-14, "{found} is not {expected}");
        }
        assert_eq!(digest(&mut doubles.iter().map(|x| x.to_bits())), 16_956_110_702_148_339_140);
    }
    Ok(())
}

#[test]
fn floats_fill_their_range_and_never_reach_its_end() -> Result<()> {
    let queue = Queue::best()?;
    let (mut x, mut random) = (Array1::<f32>::zeros(&queue, long(&queue))?, Random::new(2));
    random.uniform(&mut x, -3.0..5.0)?;
    let expected =
        words(&queue, 2, x.len())?.into_iter().map(|word| (word >> 8) as f32 / 2f32.powi(21) - 3.0);
    assert!(x.to_ndarray()?.into_iter().eq(expected));
    random.uniform(&mut x, 1.0..1f32.next_up())?;
    assert!(x.to_ndarray()?.iter().all(|&x| x == 1.0));

    assert_refused(random.uniform(&mut x, 1.0..1.0), ErrorKind::InvalidInput, &["is empty"]);
    assert_refused(
        random.uniform(&mut x, f32::MIN..f32::MAX),
        ErrorKind::InvalidInput,
        &["not finite"],
    );
    assert_refused(random.normal(&mut x, 0.0, -1.0), ErrorKind::InvalidInput, &["deviation -1"]);
    Ok(())
}

#[test]
fn integers_are_scaled_from_the_words() -> Result<()> {
    let (queue, len) = (Queue::best()?, 999);
    let wide = Vec::from_iter(
        words(&queue, 4, 4 * len)?
            .chunks(2)
            .map(|pair| u128::from(pair[1]) << 32 | u128::from(pair[0])),
    );
    let mut dice = Array1::<i8>::zeros(&queue, len)?;
    for (first, last) in [(1, 6), (-128, 127), (-3, -3)] {
        Random::new(4).integers(&mut dice, first..=last)?;
        let width = (i16::from(last) - i16::from(first) + 1) as u128;
        let expected = wide.iter().map(|bits| first.wrapping_add(((bits * width) >> 64) as i8));
        assert!(dice.to_ndarray()?.into_iter().eq(expected.take(len)), "{first} to {last}");
    }
    let mut longs = Array1::<i64>::zeros(&queue, len)?;
    for (first, last) in [(-5, i64::MAX - 7), (i64::MIN, i64::MAX)] {
        Random::new(4).integers(&mut longs, first..=last)?;
        let width = u128::from(last.abs_diff(first)) + 1;
        let scaled = |pair: &[u128]| (pair[1] * width + ((pair[0] * width) >> 64)) >> 64;
        let expected = wide.chunks(2).map(|pair| first.wrapping_add(scaled(pair) as i64));
        assert!(longs.to_ndarray()?.into_iter().eq(expected), "{first} to {last}");
    }
    assert_refused(
        Random::new(4).integers(&mut dice, ..i8::MIN),
        ErrorKind::InvalidInput,
        &["no integer"],
    );
    Ok(())
}
