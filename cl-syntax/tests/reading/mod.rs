//! Reads a text, or a folder of files, and returns what the tests compare.

#![allow(dead_code, reason = "each test file uses a part")]

use std::fs;

use cl_syntax::tree::Tree;
use cl_syntax::{Analysis, Define, Dialect, Directory, Error, Input, Settings, Target, Unit};
use cl_syntax::{analyze, embed, with_deep_stack};
use tempfile::TempDir;

pub fn bare() -> Settings {
    Settings { target: Target::BareDevice, ..Settings::default() }
}

pub fn read(text: &str, settings: &Settings) -> Result<Analysis, Error> {
    analyze(&[Input::text("a.cl", text)], settings)
}

/// What `text` declares on a device with no extensions.
#[track_caller]
pub fn unit(text: &str) -> Unit {
    read(text, &bare()).unwrap().readings.remove(0).unit
}

/// A line for each kernel.
pub fn kernels(unit: &Unit) -> String {
    unit.kernels.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

#[track_caller]
pub fn signatures(text: &str) -> String {
    kernels(&unit(text))
}

#[track_caller]
pub fn error(text: &str) -> String {
    read(text, &bare()).err().expect("the text was accepted").to_string()
}

/// Files on disk. The first is the one that is read.
pub struct Folder {
    pub root: TempDir,
    main: String,
}

impl Folder {
    pub fn new(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let folder = Self { root: TempDir::new().unwrap(), main: files[0].0.into() };
        for (name, bytes) in files {
            folder.write(name, bytes);
        }
        folder
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn input(&self, name: &str) -> Input {
        Input::File { path: self.root.path().join(name), name: name.into() }
    }

    /// Settings for a bare device, with these folders to search.
    pub fn searching(&self, names: &[&str]) -> Settings {
        let directory =
            |&name: &&str| Directory { path: self.root.path().join(name), name: name.into() };
        Settings { include_dirs: names.iter().map(directory).collect(), ..bare() }
    }

    pub fn read(&self, settings: &Settings) -> Result<Analysis, Error> {
        analyze(&[self.input(&self.main)], settings)
    }

    #[track_caller]
    pub fn signatures(&self) -> String {
        kernels(&self.read(&bare()).unwrap().readings[0].unit)
    }

    /// The error, with `ROOT` for the folder's own path, and `/` between the parts of each path.
    #[track_caller]
    pub fn error(&self) -> String {
        let error = self.read(&bare()).err().expect("the files were accepted");
        let text = error.to_string().replace(self.root.path().to_str().unwrap(), "ROOT");
        text.replace(std::path::MAIN_SEPARATOR, "/")
    }
}

/// The tree of `text`, with `T` and `N` as open macros if the dialect awaits Rust's types.
pub fn tree(text: &str, standard: u16, mut dialect: Dialect) -> Result<Tree, Error> {
    let open = ["T", "N"].into_iter().filter(|_| dialect.awaits_types).map(Define::open);
    let settings = Settings { standard, defines: open.collect(), ..bare() };
    with_deep_stack(|| {
        let source = embed(&[Input::text("a.cl", text)], &settings)?;
        cl_syntax::read(&source, &settings, &mut dialect)
    })
}

/// The dialect of Rust's compile time.
pub fn awaiting() -> Dialect {
    Dialect { awaits_types: true, ..Dialect::default() }
}

/// The mistake in each function that has one, as the user reads it.
pub fn mistakes(tree: &Tree) -> Vec<String> {
    let flaws = tree.functions().filter_map(|id| tree[id].body.as_ref()?.as_ref().err());
    flaws.map(|flaw| tree.explain(flaw).to_string()).collect()
}

/// The first mistake in `text`, whether it is inside a body or not.
pub fn mistake(text: &str, standard: u16, dialect: Dialect) -> Option<String> {
    match tree(text, standard, dialect) {
        Ok(tree) => mistakes(&tree).into_iter().next(),
        Err(error) => Some(error.to_string()),
    }
}
