//! Leads from a line of the compiled text back to the user's file.
//!
//! `#line` would do this on some drivers, but NVIDIA's and Oclgrind ignore it.

use super::declaration::Source;

/// For each line of a program, the file and line that it came from. `None` for generated text.
pub(super) struct LineMap(Vec<Option<(&'static str, usize)>>);

impl LineMap {
    /// Appends `source` to `program`, with each insertion at its byte, and maps the result.
    pub fn append(program: &mut String, source: &Source, insertions: &[(usize, String)]) -> Self {
        let mut lines = vec![None; program.lines().count()];
        let origin = |text: &'static str| {
            let (first, rest) = text.split_once(' ')?;
            let (line, file) = rest.split_once(' ')?;
            Some((first.parse().ok()?, file, line.parse().ok()?))
        };
        let origins: Vec<(usize, &str, usize)> =
            source.origins.split('\0').filter_map(origin).collect();
        let (mut copied, mut line) = (0, 1);
        for (offset, inserted) in insertions.iter().chain([&(source.text.len(), String::new())]) {
            for piece in source.text[copied..*offset].split_inclusive('\n') {
                let run = origins.partition_point(|(first, ..)| *first <= line) - 1;
                let (first, file, in_file) = origins[run];
                lines.push(Some((file, in_file + line - first)));
                program.push_str(piece);
                match piece.ends_with('\n') {
                    true => line += 1,
                    false => program.push('\n'),
                }
            }
            program.push_str(inserted);
            lines.extend(inserted.lines().map(|_| None));
            copied = *offset;
        }
        Self(lines)
    }

    /// A compiler's log with each `name:line:column` put in terms of the user's files.
    pub fn translate(&self, log: &str) -> String {
        let words = log.split_inclusive(char::is_whitespace);
        words.map(|word| self.place(word).unwrap_or_else(|| word.into())).collect()
    }

    fn place(&self, word: &str) -> Option<String> {
        let place = word.trim_end().trim_end_matches([':', '>']);
        let [column, line, name] = place.rsplitn(3, ':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let (line, _) = (line.parse::<usize>().ok()?, column.parse::<usize>().ok()?);
        // The program is one file, so any header is the driver's own.
        if name.ends_with(".h") {
            return None;
        }
        let rest = &word[place.len()..];
        let label = name.find('=').map_or("", |equals| &name[..=equals]);
        Some(match self.0.get(line.checked_sub(1)?) {
            Some(Some((file, line))) => format!("{label}{file}:{line}:{column}{rest}"),
            _ => format!("{label}(generated):{line}:{column}{rest}"),
        })
    }
}
