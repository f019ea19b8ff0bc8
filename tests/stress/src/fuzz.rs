//! Feeds a parser damaged copies of good input. `FUZZ_SEED` and `FUZZ_TIMES` vary and lengthen a run.

use std::io::{self, Write};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, fs, process, thread};

use fastrand::Rng;

use crate::heap;

/// Past these, an input counts as a hang or as runaway memory.
const PATIENCE: Duration = Duration::from_secs(60);
const MOST_BYTES: usize = 2 << 30;
const LONGEST_INPUT: usize = 1 << 16;

const EDGES: [&[u8]; 12] = [
    b"0",
    b"-1",
    b"2147483648",
    b"4294967296",
    b"9223372036854775807",
    b"18446744073709551615",
    &[0; 8],
    &[0xFF; 8],
    b"\n",
    b"\r",
    "é".as_bytes(),
    "\u{feff}".as_bytes(),
];

/// Gives `parse` this many mutants of the `samples`, and returns how many of them it has accepted.
///
/// `words`, which are separated by spaces, are spliced in. The input that does harm is saved in a file.
pub fn fuzz(
    runs: u64,
    samples: &[&[u8]],
    words: &str,
    mut parse: impl FnMut(&[u8]) -> bool,
) -> usize {
    let setting = |name| env::var(name).map_or(1, |value| value.parse().expect(name));
    let words = Vec::from_iter(words.split(' ').map(str::as_bytes).chain(EDGES));
    let (mut rng, current) =
        (Rng::with_seed(setting("FUZZ_SEED")), Mutex::new(Some((Instant::now(), Vec::new()))));
    thread::scope(|scope| {
        scope.spawn(|| watch(&current));
        let accepted = (0..runs * setting("FUZZ_TIMES")).try_fold(0, |accepted, _| {
            let mut input = rng.choice(samples).expect("there are samples").to_vec();
            for _ in 0..1 << rng.u32(..4) {
                mutate(&mut input, samples, &words, &mut rng);
            }
            *current.lock().unwrap() = Some((Instant::now(), input.clone()));
            let outcome = catch_unwind(AssertUnwindSafe(|| parse(&input)));
            outcome.map(|is_accepted| accepted + usize::from(is_accepted)).map_err(|_| input)
        });
        *current.lock().unwrap() = None;
        accepted.unwrap_or_else(|input| panic!("it panics on {}", save(&input)))
    })
}

fn mutate(input: &mut Vec<u8>, samples: &[&[u8]], words: &[&[u8]], rng: &mut Rng) {
    let range = piece(input, rng);
    let (here, word) = (range.start..range.start, *rng.choice(words).expect("there are words"));
    let (range, bytes) = match rng.u32(..8) {
        0 => (range, Vec::new()),
        1 => (range.start..input.len(), Vec::new()),
        2 => (here, input[range].repeat(1 << rng.u32(..11))),
        3 => {
            let other = rng.choice(samples).expect("there are samples");
            (here, other[piece(other, rng)].into())
        }
        4 => (range.start..input.len().min(range.start + 1), vec![rng.u8(..)]),
        5 => (range.start..input.len().min(range.start + word.len()), word.into()),
        6 => (range, word.into()),
        _ => (here, [b" ", word, b" "].concat()),
    };
    input.splice(range, bytes);
    input.truncate(LONGEST_INPUT);
}

/// A short run of the bytes. Half the time it is of whole words, so that text stays nearly valid.
fn piece(bytes: &[u8], rng: &mut Rng) -> Range<usize> {
    let start = rng.usize(..=bytes.len());
    let end = bytes.len().min(start + rng.clone().usize(..1 << rng.u32(1..8)));
    let past_word =
        |at: usize| at + bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    if rng.bool() { past_word(start)..past_word(end) } else { start..end }
}

/// Ends the process if the current input takes too long or too much, until there is none.
fn watch(current: &Mutex<Option<(Instant, Vec<u8>)>>) {
    loop {
        thread::sleep(Duration::from_millis(10));
        let Some((start, input)) = &*current.lock().unwrap() else { return };
        let (time, bytes) = (start.elapsed(), heap::live_bytes());
        if time > PATIENCE || bytes > MOST_BYTES {
            // The test harness would keep what `eprintln!` says.
            let _ =
                writeln!(io::stderr(), "it takes {time:?} and {bytes} bytes on {}", save(input));
            process::abort();
        }
    }
}

fn save(input: &[u8]) -> String {
    let path = env::temp_dir().join(format!("fuzz-{:x}", fastrand::u64(..)));
    fs::write(&path, input)
        .map_or_else(|_| input.escape_ascii().to_string(), |()| path.display().to_string())
}
