//! Follows docs/tutorial.md as a reader would: saves its files, makes its edits, and runs its commands.

use std::fs::File;
use std::io::BufReader;

use crate::package::{Package, blocks};

/// Each part of `diff` has lines that stand once in the file.
fn edit(package: &Package, diff: &str) {
    let (path, parts) = diff.strip_prefix("--- ").unwrap().split_once('\n').unwrap();
    let mut text = package.read(path);
    for part in parts.split("@@\n") {
        let [old, new] = ['+', '-'].map(|other| {
            String::from_iter(
                part.split_inclusive('\n')
                    .filter(|line| !line.starts_with(other))
                    .map(|line| &line[1..]),
            )
        });
        assert_eq!(text.matches(&old).count(), 1, "{old}");
        text = text.replace(&old, &new);
    }
    package.write(path, &text);
}

/// Runs the first line of `transcript`, and looks for the others in its output. A `…` stands for any text.
fn run(package: &Package, transcript: &str) {
    let (command, shown) = transcript.split_once('\n').unwrap();
    let words = Vec::from_iter(command.split(' '));
    let outcome = package.cargo(words[words.len() - 1], words[1].split_once('='));
    assert_eq!(
        outcome.is_err(),
        shown.to_lowercase().starts_with("error"),
        "{command}: {outcome:?}"
    );
    let (Ok(output) | Err(output)) = outcome;
    shown.split(['\n', '…']).fold(&*output, |rest, piece| {
        rest.split_once(piece).unwrap_or_else(|| panic!("{command}: no {piece:?} in:\n{output}")).1
    });
}

#[test]
fn the_tutorial_leads_to_its_picture() {
    let package = Package::new("fractal", "png = \"0.18\"");
    for (language, block) in blocks(include_str!("../../docs/tutorial.md")) {
        match language {
            "c" | "rust" => {
                package.write(block.lines().next().unwrap().strip_prefix("// ").unwrap(), block)
            }
            "diff" => edit(&package, block),
            "console" => run(&package, block),
            _ => assert!(block.starts_with("cargo new")),
        }
    }
    let [made, shown] = [package.path("fractal.png"), "docs/fractal.png".into()].map(|path| {
        let mut reader =
            png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
        let mut pixels = vec![0u8; 800 * 600];
        reader.next_frame(&mut pixels).map(|_| pixels).unwrap()
    });
    // On the set's edge, a device's rounding decides.
    assert!(
        made.iter().zip(&shown).filter(|(a, b)| a.abs_diff(**b) > 1).count() < made.len() / 100
    );
}
