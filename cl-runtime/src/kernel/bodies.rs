//! Reads the bodies of a source as one device's compiler would.

use std::collections::{BTreeSet, VecDeque};
use std::fmt::Write;
use std::sync::{Arc, Mutex};

use cl_syntax::tree::Tree;
use cl_syntax::{Dialect, Input, OPEN, Place, Settings};

use crate::error::fail;
use crate::program::Recipe;
use crate::source::DriverText;
use crate::sync::lock;
use crate::{Context, Device, Result};

/// How many trees a context keeps, for the other kernels of the same sources.
const KEPT: usize = 4;
/// The most conditions that one build asks the compiler about.
const QUESTIONS: usize = 128;
/// The most times that a source is read. Each answer can reveal further conditions.
const ROUNDS: usize = 64;

/// A source for one device.
#[derive(Clone, Copy)]
pub(super) struct Bodies<'a> {
    pub context: &'a Context,
    pub device: &'a Device,
    pub text: &'a DriverText,
    pub options: &'a str,
}

/// A tree, or why the source is not OpenCL C.
pub(super) type Outcome = Result<Arc<Tree>, cl_syntax::Error>;

#[derive(Default)]
struct Recent(Mutex<VecDeque<Reading>>);

struct Reading {
    device: Device,
    text: DriverText,
    options: String,
    /// Whether the device has answered each condition.
    is_exact: bool,
    outcome: Outcome,
}

impl Bodies<'_> {
    /// The tree that the device's compiler sees. It fails if that compiler cannot be asked.
    pub fn read(self) -> Result<Outcome> {
        self.recent_or_new(true)
    }

    /// A tree for which no compiler has been run. Conditions that need one have their usual answers.
    pub fn guess(self) -> Option<Arc<Tree>> {
        self.recent_or_new(false).ok()?.ok()
    }

    /// Prints the compiler's warnings on the source to standard error, once in a process.
    pub fn show_warnings(self, name: &str) {
        static SHOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
        // A source that the compiler refuses has no warnings. Its own build says what is wrong.
        if let Ok(warnings) = self.context.warnings(self.device, name, self.text, self.options)
            && !warnings.is_empty()
            && lock(&SHOWN).insert(warnings.clone())
        {
            eprintln!("{warnings}");
        }
    }

    fn recent_or_new(self, must_be_exact: bool) -> Result<Outcome> {
        let recent = &self.context.attachments().get::<Recent>().0;
        let is_it = |one: &&Reading| {
            (one.is_exact || !must_be_exact)
                && (&one.device, &one.text, &*one.options) == (self.device, self.text, self.options)
        };
        if let Some(known) = lock(recent).iter().find(is_it) {
            return Ok(known.outcome.clone());
        }
        let (outcome, is_exact) = self.settle(must_be_exact)?;
        let (device, text, options) = (self.device.clone(), self.text.clone(), self.options.into());
        let mut recent = lock(recent);
        recent.push_front(Reading { device, text, options, is_exact, outcome: outcome.clone() });
        recent.truncate(KEPT);
        Ok(outcome)
    }

    /// Reads until each assumed answer has proved right, and says whether all of them are sure.
    fn settle(self, asks_compiler: bool) -> Result<(Outcome, bool)> {
        let has = |option| self.options.split_whitespace().any(|word| word == option);
        let settings = Settings { standard: standard(self.options), ..Settings::default() };
        let mut dialect = Dialect {
            has_single_literals: has("-cl-single-precision-constant"),
            ..Dialect::default()
        };
        let place = |line| match self.text.origin(line) {
            Some((file, line)) => Place { file: file.into(), line },
            None => Place { file: "(the driver's text)".into(), line },
        };
        let source = match cl_syntax::embed(&[Input::text("", self.text.text())], &settings) {
            Ok(source) => source.relocated(place),
            Err(error) => return Ok((Err(error), true)),
        };
        let mut is_exact = true;
        for _ in 0..ROUNDS {
            let known = dialect.answers.len();
            let outcome =
                cl_syntax::with_deep_stack(|| cl_syntax::read(&source, &settings, &mut dialect));
            let assumed = dialect.answers.clone();
            let mut open = Vec::new();
            for entry in &mut dialect.answers[known..] {
                match self.extension(&entry.0) {
                    Some(is_there) => entry.1 = is_there,
                    None => open.push(entry),
                }
            }
            is_exact &= asks_compiler || open.is_empty();
            open.chunks_mut(QUESTIONS)
                .filter(|_| asks_compiler)
                .try_for_each(|some| self.ask(some))?;
            if dialect.answers == assumed {
                return Ok((outcome.map(Arc::new), is_exact));
            }
        }
        fail!(
            Build,
            "its source has more than {ROUNDS} conditions on the device that each depend on another"
        )
    }

    /// The answer to a condition, if it only asks whether the device has an extension.
    fn extension(self, condition: &str) -> Option<bool> {
        let name = condition.strip_prefix("defined(")?.strip_suffix(')')?;
        let is_extension = name.starts_with("cl_") && cl_syntax::names::is_identifier(name);
        is_extension.then(|| self.device.has_extension(name))
    }

    /// Has the compiler answer each condition, in one letter of the name of a kernel.
    fn ask(self, conditions: &mut [&mut (String, bool)]) -> Result<()> {
        let mut text = String::new();
        for (index, (condition, _)) in conditions.iter().map(|entry| &**entry).enumerate() {
            let condition = condition.replace(OPEN, "");
            let _ = writeln!(
                text,
                "#if {condition}\n#define A{index} y\n#else\n#define A{index} n\n#endif"
            );
        }
        let list = |letter, between| {
            Vec::from_iter((0..conditions.len()).map(|index| format!("{letter}{index}")))
                .join(between)
        };
        let (names, pasted, answers) = (list('a', ", "), list('a', "##"), list('A', ", "));
        text += &format!(
            "#define PASTE({names}) answers_##{pasted}\n#define NAME({names}) PASTE({names})\n"
        );
        text += &format!("kernel void NAME({answers})(int unused) {{}}\n");

        let recipe = Recipe {
            name: "the device's macros",
            text: &text,
            options: &format!("{} -w", self.options),
        };
        let program = self.context.program(self.device, recipe).map_err(|rejection| {
            let what = format!("{} cannot decide a condition of its source", self.device);
            rejection.explain(crate::ErrorKind::Build, &what, &DriverText::generated(&text))
        })?;
        let name = program.kernel_names()?.concat();
        let Some(letters) =
            name.strip_prefix("answers_").filter(|letters| letters.len() == conditions.len())
        else {
            fail!(
                Driver,
                "{} does not name the kernel of a program that asks for its macros",
                self.device
            );
        };
        conditions
            .iter_mut()
            .zip(letters.chars())
            .for_each(|(entry, letter)| entry.1 = letter == 'y');
        // Only a program whose kernels have been used is saved on PoCL.
        program.kernel(&name)?;
        self.context.cache(&program);
        Ok(())
    }
}

/// The version of OpenCL C that checked `options` choose, as 120 for 1.2.
pub(super) fn standard(options: &str) -> u16 {
    let version = options.split_whitespace().find_map(|word| word.strip_prefix("-cl-std=CL"));
    version.and_then(|version| (version.replace('.', "") + "0").parse().ok()).unwrap_or(120)
}
