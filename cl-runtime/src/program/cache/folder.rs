//! The cache's files: private to one user, whole or absent, and bounded in size.
//!
//! A file is written under a name of its own and then renamed, so processes need no lock. It is
//! not synced: one that a power cut damages fails its checksum.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Metadata};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

const ENTRY: &str = "clp";
const PARTIAL: &str = "clp-part";
/// A partial file of this age has lost its writer.
const ABANDONED: Duration = Duration::from_secs(600);

pub(super) struct Folder {
    path: PathBuf,
    max_bytes: u64,
    max_files: usize,
}

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self { path, max_bytes: 256 << 20, max_files: 4096 }
    }

    fn file(&self, hash: u64, extension: &str) -> PathBuf {
        self.path.join(format!("{hash:016x}.{extension}"))
    }

    /// An entry is code that will run, so one that another user could have written is ignored.
    pub fn read(&self, hash: u64) -> Option<Vec<u8>> {
        let path = self.file(hash, ENTRY);
        // Opening a pipe would block.
        fs::symlink_metadata(&path).ok().filter(Metadata::is_file)?;
        let mut file = File::open(path).ok()?;
        file.metadata().ok().filter(|facts| is_private(facts) && facts.len() <= self.max_bytes)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        // It marks the entry as recently used.
        let _ = file.set_modified(SystemTime::now());
        Some(bytes)
    }

    pub fn is_writable(&self) -> bool {
        self.write_partial(&[0]).and_then(fs::remove_file).is_ok()
    }

    pub fn write(&self, hash: u64, bytes: &[u8]) -> io::Result<()> {
        if bytes.len() as u64 > self.max_bytes {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let partial = self.write_partial(bytes)?;
        fs::rename(&partial, self.file(hash, ENTRY))
            .inspect_err(|_| drop(fs::remove_file(partial)))?;
        self.trim()
    }

    fn write_partial(&self, bytes: &[u8]) -> io::Result<PathBuf> {
        let (mut folder, mut file) = (DirBuilder::new(), File::options());
        #[cfg(unix)]
        {
            use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
            folder.mode(0o700);
            file.mode(0o600);
        }
        folder.recursive(true).create(&self.path)?;
        let path = self.file(RandomState::new().hash_one(std::process::id()), PARTIAL);
        let mut file = file.write(true).create_new(true).open(&path)?;
        match file.write_all(bytes) {
            Ok(()) => Ok(path),
            Err(error) => fs::remove_file(path).and(Err(error)),
        }
    }

    /// Removes abandoned files, and the entries that were used longest ago until the rest fit.
    fn trim(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        for found in fs::read_dir(&self.path)?.flatten() {
            let name = found.file_name();
            let Some((extension, facts)) = own_extension(&name).zip(found.metadata().ok()) else {
                continue;
            };
            let used = facts.modified()?;
            if extension == ENTRY {
                entries.push((used, facts.len(), found.path()));
            } else if used.elapsed().is_ok_and(|age| age > ABANDONED) {
                let _ = fs::remove_file(found.path());
            }
        }
        entries.sort_unstable();
        let mut bytes = 0u64;
        for (newer, (_, size, path)) in entries.into_iter().rev().enumerate() {
            bytes = bytes.saturating_add(size);
            if bytes > self.max_bytes || newer >= self.max_files {
                // Another process may have been first.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// The extension of a file that the cache has made. The folder may hold the user's files too.
fn own_extension(name: &OsStr) -> Option<&str> {
    let (hash, extension) = name.to_str()?.split_once('.')?;
    let is_hash = hash.len() == 16 && hash.bytes().all(|digit| digit.is_ascii_hexdigit());
    (is_hash && [ENTRY, PARTIAL].contains(&extension)).then_some(extension)
}

#[cfg(unix)]
fn is_private(file: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;

    // SAFETY: POSIX gives it this signature, and it cannot fail.
    unsafe extern "C" {
        safe fn geteuid() -> u32;
    }
    file.uid() == geteuid() && file.mode() & 0o022 == 0
}

/// On Windows a file takes the rights of its folder, and the default one is in the user's profile.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn age(path: PathBuf, seconds: u64) {
        let time = SystemTime::now() - Duration::from_secs(seconds);
        File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    }

    #[test]
    fn the_entries_that_were_used_longest_ago_make_room() {
        for (max_bytes, max_files) in [(35, 100), (100, 3)] {
            let root = tempfile::tempdir().unwrap();
            let folder = Folder { path: root.path().into(), max_bytes, max_files };
            for hash in 0..3 {
                folder.write(hash, &[0; 10]).unwrap();
                age(folder.file(hash, ENTRY), 100 - hash);
            }
            folder.read(0).unwrap();
            folder.write(3, &[0; 10]).unwrap();
            assert!(folder.write(4, &[0; 101]).is_err());
            assert_eq!(
                [0, 1, 2, 3, 4].map(|hash| folder.read(hash).is_some()),
                [true, false, true, true, false]
            );
        }
    }

    #[test]
    fn only_abandoned_files_of_the_cache_are_cleared_away() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder { path: root.path().into(), max_bytes: 10, max_files: 1 };
        let files = [
            (folder.file(1, PARTIAL), 700),
            (folder.file(2, PARTIAL), 1),
            (root.path().join("mine.clp"), 700),
        ];
        for (path, seconds) in &files {
            fs::write(path, [0; 20]).unwrap();
            age(path.clone(), *seconds);
        }
        folder.write(0, &[0]).unwrap();
        assert_eq!(files.map(|(path, _)| path.exists()), [false, true, true]);
    }
}
