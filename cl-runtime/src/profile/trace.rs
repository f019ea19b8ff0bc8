//! The timeline that `CL_RUNTIME_TRACE` asks for, in the JSON of Chrome's Trace Event Format.
//!
//! Nothing runs when a process ends. So each write also closes the brackets, and the next one
//! writes over that: the file is whole whenever the process stops.

use std::fmt::{self, Write as _};
use std::fs::{File, TryLockError};
use std::io::{self, Seek, SeekFrom, Write as _};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;
use std::{env, process, thread};

use super::{TimedCommand, now};
use crate::setting::Setting;
use crate::sync::lock;
use crate::{Device, Error, ErrorKind, Result};

const VARIABLE: &str = "CL_RUNTIME_TRACE";
const TAIL: &str = "\n]}\n";

static TRACE: LazyLock<Result<Option<Mutex<Output>>>> = LazyLock::new(|| {
    let Setting::Value(path) = Setting::of(VARIABLE) else { return Ok(None) };
    Output::create(&path).map(|output| Some(Mutex::new(output))).map_err(|error| {
        let message = format!("{VARIABLE}: cannot write a trace to {}: {error}", path.display());
        Error::new(ErrorKind::InvalidInput, message).caused_by(error)
    })
});

pub(super) fn is_on() -> Result<bool> {
    TRACE.as_ref().map(Option::is_some).map_err(Error::clone)
}

struct Output {
    file: File,
    /// Where the tail starts.
    end: u64,
}

impl Output {
    fn create(path: &Path) -> io::Result<Self> {
        let open =
            |path: &Path| File::options().write(true).create(true).truncate(false).open(path);
        let mut file = open(path)?;
        // Another process is writing there: a parent, or another rank.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            file = open(&path.with_extension(format!("{}.json", process::id())))?;
        }
        file.set_len(0)?;
        let program = env::args_os().next().unwrap_or_default();
        let program = Path::new(&program).file_name().unwrap_or_default().display();
        let mut output = Self { file, end: 0 };
        output.append(&format!("{{\"traceEvents\":[\n{}", naming("process_name", 0, program)))?;
        Ok(output)
    }

    fn append(&mut self, text: &str) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(format!("{text}{TAIL}").as_bytes())?;
        self.end += text.len() as u64;
        Ok(())
    }
}

/// Writes events, each of which has a comma in front.
fn write(events: &str) {
    let Ok(Some(output)) = &*TRACE else { return };
    let output = &mut *lock(output);
    if output.append(events).is_err() {
        // The disk is full, and what was written before is worth keeping whole.
        let _ = output.file.set_len(output.end).and_then(|()| output.append(""));
    }
}

/// Starts a row of the timeline, which the format calls a thread.
fn new_row(events: &mut String, name: impl fmt::Display) -> u32 {
    static ROWS: AtomicU32 = AtomicU32::new(1);
    let row = ROWS.fetch_add(1, Ordering::Relaxed);
    let _ = write!(events, ",\n{}", naming("thread_name", row, name));
    row
}

fn naming(what: &str, row: u32, name: impl fmt::Display) -> String {
    let (process, name) = (process::id(), quoted(name));
    format!(r#"{{"ph":"M","name":"{what}","pid":{process},"tid":{row},"args":{{"name":{name}}}}}"#)
}

/// `details` are the members of a JSON object.
fn slice(
    row: u32,
    category: &str,
    name: &str,
    [start, end]: [Duration; 2],
    details: &str,
) -> String {
    let (start, length) = (microseconds(start), microseconds(end.saturating_sub(start)));
    let (process, name) = (process::id(), quoted(name));
    format!(
        r#",
{{"ph":"X","cat":"{category}","name":{name},"pid":{process},"tid":{row},"ts":{start},"dur":{length},"args":{{{details}}}}}"#
    )
}

fn microseconds(time: Duration) -> String {
    format!("{}.{:03}", time.as_micros(), time.subsec_nanos() % 1000)
}

fn quoted(text: impl fmt::Display) -> String {
    let mut json = String::from('"');
    for character in text.to_string().chars() {
        match character {
            '"' | '\\' => json.extend(['\\', character]),
            ..' ' => json += &format!("\\u{:04x}", character as u32),
            _ => json.push(character),
        }
    }
    json + "\""
}

/// Shows that this thread has spent the time since `start` on a program for `device`.
pub(crate) fn host_span(action: &str, program: &str, device: &Device, start: Duration) {
    thread_local!(static ROW: std::cell::OnceCell<u32> = const { std::cell::OnceCell::new() });
    if is_on().unwrap_or(false) {
        let (mut events, thread) = (String::new(), thread::current());
        let name = format_args!("host: {}", thread.name().unwrap_or("a thread"));
        let row = ROW.with(|row| *row.get_or_init(|| new_row(&mut events, name)));
        let details = format!(r#""device":{}"#, quoted(device));
        events += &slice(row, "program", &format!("{action} {program}"), [start, now()], &details);
        write(&events);
    }
}

/// One queue's part of the trace.
pub(super) struct Track {
    name: String,
    /// Each row with the time from which it is free. Slices on one row may not overlap.
    rows: Vec<(u32, Duration)>,
    unwritten: String,
}

impl Track {
    /// There is none unless a trace is being written.
    pub fn new(device: &Device) -> Option<Self> {
        static QUEUES: AtomicU32 = AtomicU32::new(1);
        is_on().unwrap_or(false).then(|| {
            let name =
                format!("queue {}: {}", QUEUES.fetch_add(1, Ordering::Relaxed), device.name());
            let mut unwritten = String::new();
            let rows = vec![(new_row(&mut unwritten, &name), Duration::ZERO)];
            Self { name, rows, unwritten }
        })
    }

    pub fn add(&mut self, command: &TimedCommand) {
        let TimedCommand { kind, bytes, queued, start, end, call_site, .. } = *command;
        let index = self.rows.iter().position(|&(_, free)| free <= start).unwrap_or_else(|| {
            let name = format_args!("{}, overlap {}", self.name, self.rows.len());
            self.rows.push((new_row(&mut self.unwritten, name.to_string()), start));
            self.rows.len() - 1
        });
        self.rows[index].1 = end.max(start);
        let (call_site, waited) = (quoted(call_site), microseconds(start.saturating_sub(queued)));
        let mut details =
            format!(r#""call_site":{call_site},"bytes":{bytes},"waited_us":{waited}"#);
        if command.guards() > 0 {
            let lines = Vec::from_iter(
                super::guard::distinct(command.kept_guards()).into_iter().map(quoted),
            );
            let _ = write!(
                details,
                r#","guards":{},"guarded":[{}]"#,
                command.guards(),
                lines.join(",")
            );
        }
        self.unwritten +=
            &slice(self.rows[index].0, kind.name(), command.name(), [start, end], &details);
    }

    pub fn flush(&mut self) {
        if !self.unwritten.is_empty() {
            write(&self.unwritten);
            self.unwritten.clear();
        }
    }
}
