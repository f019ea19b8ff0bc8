//! Finds and parses a kernel's source, once for all the declarations that share it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::rc::Rc;

use cl_syntax::tree::Tree;
use cl_syntax::{
    Analysis, Define, Dialect, Directory, Input, Kernel, OPEN, Reading, Settings, Target,
};
use proc_macro2::Span;
use quote::format_ident;
use syn::{Ident, LitStr};

use super::ast::Function;
use super::attr::{Attribute, IncludeDir, SourcePart};
use super::macros::{self, Macro};
use crate::errors::fail;
use crate::spelling::tidy;

/// How many parsed sources are cached besides the latest. The cache needs a limit because an
/// editor's macro server runs for days.
const REMEMBERED: usize = 16;

/// A parsed source, with the macros that one declaration or module gives it.
#[derive(Clone)]
pub struct LoadedSource {
    pub parsed: Rc<ParsedSource>,
    pub macros: Rc<[Macro]>,
    /// The environment variables that the source's paths start with, such as `OUT_DIR`.
    pub variables: Vec<String>,
}

impl LoadedSource {
    pub fn readings(&self) -> &[Reading] {
        &self.parsed.analysis.readings
    }
}

/// The readings of a source. Declarations with the same inputs and settings share one value.
pub struct ParsedSource {
    inputs: Vec<Input>,
    settings: Settings,
    pub analysis: Analysis,
    /// The kernels of all readings, under the [`letters`] of each of their [`spellings`].
    kernels: HashMap<String, Vec<KernelId>>,
    /// What [`ParsedSource::tree`] has given, by its arguments.
    trees: RefCell<HashMap<Variant, Rc<WholeReading>>>,
}

/// The index of a reading, and that of the one answer in it that is flipped.
type Variant = (usize, Option<usize>);

/// A reading of a source with its bodies, which only checked kernels need.
pub struct WholeReading {
    pub tree: Result<Tree, cl_syntax::Error>,
    /// The conditions that it rests on, with their answers.
    pub answers: Vec<(String, bool)>,
}

/// Identifies one kernel in one reading of a source.
#[derive(Clone, Copy)]
pub struct KernelId {
    pub reading: usize,
    index: usize,
}

impl ParsedSource {
    fn new(inputs: Vec<Input>, settings: Settings, analysis: Analysis) -> Self {
        let mut kernels: HashMap<_, Vec<_>> = HashMap::new();
        for (number, reading) in analysis.readings.iter().enumerate() {
            for (index, kernel) in reading.unit.kernels.iter().enumerate() {
                let mut keys = spellings(&kernel.name).map(|name| letters(&name)).to_vec();
                keys.dedup();
                for key in keys {
                    kernels.entry(key).or_default().push(KernelId { reading: number, index });
                }
            }
        }
        Self { inputs, settings, analysis, kernels, trees: RefCell::default() }
    }

    /// The bodies of a reading. With `flipped`, the answer with that index is the other one.
    pub fn tree(&self, reading: usize, flipped: Option<usize>) -> Rc<WholeReading> {
        if let Some(known) = self.trees.borrow().get(&(reading, flipped)) {
            return known.clone();
        }
        let mut answers = self.analysis.readings[reading].assumptions.clone();
        if let Some(index) = flipped {
            answers.clone_from(&self.tree(reading, None).answers);
            answers[index].1 ^= true;
        }
        let (source, settings) = (&self.analysis.source, &self.settings);
        let mut dialect = Dialect { answers, awaits_types: true, ..Dialect::default() };
        let tree = cl_syntax::with_deep_stack(|| cl_syntax::read(source, settings, &mut dialect));
        let read = Rc::new(WholeReading { tree, answers: dialect.answers });
        self.trees.borrow_mut().entry((reading, flipped)).or_insert(read).clone()
    }

    /// The name of a hidden constant that marks a module as generated from these files and texts.
    pub fn marker(&self) -> Ident {
        let mut hasher = DefaultHasher::new();
        for input in &self.inputs {
            match input {
                Input::File { path, .. } => path.hash(&mut hasher),
                Input::Text { text, .. } => text.hash(&mut hasher),
            }
        }
        format_ident!("__CL_SOURCE_{:X}", hasher.finish())
    }

    /// The kernels that `name` could stand for, ordered by reading.
    pub fn kernels_like(&self, name: &str) -> &[KernelId] {
        self.kernels.get(&letters(name)).map_or(&[], Vec::as_slice)
    }

    /// The kernel of exactly this name in each reading that has one, after the reading's index.
    pub fn kernels_named(&self, name: &str) -> impl Iterator<Item = (usize, &Kernel)> {
        let alike = self.kernels_like(name).iter().map(|&id| (id.reading, self.kernel(id)));
        alike.filter(move |(_, kernel)| *kernel.name == *name)
    }

    pub fn kernel(&self, id: KernelId) -> &Kernel {
        &self.analysis.readings[id.reading].unit.kernels[id.index]
    }
}

/// The two names by which Rust can refer to a kernel. If `T` is an open macro, the kernel
/// `sum_ ## T` is `sum_T` or `sum_`. For a name without an open macro, the two are equal.
pub fn spellings(name: &str) -> [String; 2] {
    [name.replace(OPEN, ""), name.split(OPEN).step_by(2).collect()]
}

/// `name` without case, underscores and the marks around open macros.
fn letters(name: &str) -> String {
    name.replace(['_', OPEN], "").to_ascii_lowercase()
}

thread_local! {
    /// The cached sources, the most recently used first.
    static RECENT: RefCell<Vec<Rc<ParsedSource>>> = const { RefCell::new(Vec::new()) };
}

/// Loads the source of one declaration, with all the macros that the declaration gives it.
pub fn load(attribute: &Attribute, function: &Function) -> syn::Result<LoadedSource> {
    let mut loader = Loader::new(attribute)?;
    loader.settings.function = function.has_result.then(|| attribute.c_name(function).0);
    let mut macros = macros::fixed_macros(attribute, &function.generics)?;
    if function.defines().next().is_some() {
        // The parameter `tile` may be the macro `tile` or `TILE`, and only the source's identifiers
        // show which. Both guesses are open macros during that search, so that it also follows an
        // `#include` that depends on the macro.
        let guesses =
            function.defines().flat_map(|one| [one.c_name.clone(), one.c_name.to_uppercase()]);
        let texts = Vec::from_iter(macros.iter().map(Macro::define));
        let open = guesses.map(|name| Define::open(&name));
        loader.settings.defines = texts.iter().cloned().chain(open).collect();
        let identifiers = cl_syntax::identifiers(&loader.inputs, &loader.settings)
            .map_err(|error| loader.blame(error))?;
        let in_defines = texts
            .iter()
            .flat_map(|define| define.body().split(|c: char| !c.is_alphanumeric() && c != '_'));
        let mut identifiers: Vec<&str> =
            identifiers.iter().map(|name| &**name).chain(in_defines).collect();
        identifiers.sort_unstable();
        identifiers.dedup();
        macros::add_arguments(&mut macros, function, &identifiers)?;
    }
    loader.load(macros)
}

/// The files, texts and settings of a source, with their paths resolved but not yet parsed.
pub struct Loader {
    inputs: Vec<Input>,
    settings: Settings,
    variables: Vec<String>,
    span: Span,
}

impl Loader {
    pub fn new(attribute: &Attribute) -> syn::Result<Self> {
        let Some(SourcePart::File(first) | SourcePart::Text(first)) = attribute.parts.first()
        else {
            let message = "name the kernel's source: `\"path/to/file.cl\"` or `source = \"…\"`";
            return Err(syn::Error::new(Span::call_site(), message));
        };
        let settings = Settings {
            driver_types: attribute.driver_types.iter().map(ToString::to_string).collect(),
            standard: attribute.options.standard(),
            target: Target::AnyDevice,
            ..Settings::default()
        };
        let mut loader =
            Self { inputs: Vec::new(), settings, variables: Vec::new(), span: first.span() };
        for part in &attribute.parts {
            let input = match part {
                SourcePart::Text(text) => {
                    let name = "<source>".into();
                    Input::Text { text: text.value(), name, directory: package_root() }
                }
                SourcePart::File(literal) => match resolve(literal, &mut loader.variables)? {
                    Directory { path, name } if path.exists() => Input::File { path, name },
                    Directory { path, name } => {
                        fail!(literal, "cannot find `{name}`; tried {}", path.display())
                    }
                },
            };
            loader.inputs.push(input);
        }
        let mut exported = attribute.exported_folders.iter();
        for entry in &attribute.include_dirs {
            let directory = match entry {
                IncludeDir::Folder(literal) => folder(literal, &mut loader.variables)?,
                IncludeDir::Exported(path) => match exported.next() {
                    Some(folder) => Directory { path: folder.value().into(), name: tidy(path) },
                    None => fail!(
                        path,
                        "the headers of another crate are named in the module's own attribute"
                    ),
                },
            };
            loader.settings.include_dirs.push(directory);
        }
        Ok(loader)
    }

    /// Parses the source with `macros`, unless the cache has it and its files have not changed.
    pub fn load(mut self, macros: Vec<Macro>) -> syn::Result<LoadedSource> {
        self.settings.defines = macros.iter().map(Macro::define).collect();
        let known = RECENT.with_borrow_mut(|recent| {
            let index = recent.iter().position(|source| {
                source.inputs == self.inputs && source.settings == self.settings
            })?;
            Some(recent.remove(index)).filter(|source| source.analysis.source.is_current())
        });
        let source = match known {
            Some(source) => source,
            None => {
                let analysis = cl_syntax::analyze(&self.inputs, &self.settings)
                    .map_err(|error| self.blame(error))?;
                if let Some(error) = analysis.redefinition {
                    return Err(self.blame(error));
                }
                Rc::new(ParsedSource::new(self.inputs, self.settings, analysis))
            }
        };
        RECENT.with_borrow_mut(|recent| {
            recent.truncate(REMEMBERED);
            recent.insert(0, source.clone());
        });
        Ok(LoadedSource { parsed: source, macros: macros.into(), variables: self.variables })
    }

    fn blame(&self, error: cl_syntax::Error) -> syn::Error {
        syn::Error::new(self.span, error)
    }
}

/// Resolves a path that starts at the package root, or with `$VARIABLE` or `${VARIABLE}`, which it adds to `variables`.
fn resolve(literal: &LitStr, variables: &mut Vec<String>) -> syn::Result<Directory> {
    let name = literal.value().replace('\\', "/");
    let Some(rest) = name.strip_prefix('$') else {
        return Ok(Directory { path: package_root().join(&name), name });
    };
    let (variable, rest) = rest.split_once('/').unwrap_or((rest, ""));
    let variable = variable.trim_matches(['{', '}']);
    let is_name = cl_syntax::names::is_identifier(variable);
    let Some(start) = is_name.then(|| env::var_os(variable)).flatten() else {
        let missing = format!("the environment variable `{variable}` is not set");
        if variable == "OUT_DIR" {
            fail!(literal, "{missing}; only a package with a build script has it");
        }
        fail!(literal, "{missing}");
    };
    variables.push(variable.into());
    let mut path = package_root().join(start);
    path.extend(rest.split_terminator('/'));
    Ok(Directory { path, name })
}

/// As [`resolve`], for a folder that has to be there.
pub fn folder(literal: &LitStr, variables: &mut Vec<String>) -> syn::Result<Directory> {
    let Directory { path, name } = resolve(literal, variables)?;
    if !path.is_dir() {
        fail!(literal, "cannot find the folder `{name}`; tried {}", path.display());
    }
    Ok(Directory { path, name })
}

fn package_root() -> PathBuf {
    let manifest = env::var_os("CARGO_MANIFEST_DIR");
    manifest.map_or_else(|| env::current_dir().unwrap_or_default(), PathBuf::from)
}
