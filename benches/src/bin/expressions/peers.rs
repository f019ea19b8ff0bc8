//! Runs `peers/arrays.py`, which stays alive between its turns.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use cl_benches::Result;

pub struct Peers {
    child: Child,
    answers: BufReader<ChildStdout>,
    /// Each library with each work that it has.
    offers: Vec<(String, String)>,
}

impl Peers {
    pub fn start(side: usize, device: &str) -> Result<Self> {
        let mut child = Command::new("python3")
            .args(["-c", include_str!("../../../peers/arrays.py"), &side.to_string(), device])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or("Python has no output")?);
        let mut peers = Self { child, answers, offers: Vec::new() };
        let line = peers.answer()?;
        let offers = line.split_whitespace().filter_map(|offer| offer.split_once(':'));
        peers.offers = offers.map(|(library, work)| (library.into(), work.into())).collect();
        Ok(peers)
    }

    pub fn libraries_with(&self, work: &str) -> Vec<String> {
        self.offers.iter().filter(|offer| offer.1 == work).map(|offer| offer.0.clone()).collect()
    }

    /// The median milliseconds, and the checksum.
    pub fn time(&mut self, library: &str, work: &str, passes: usize) -> Result<(f64, f64)> {
        writeln!(
            self.child.stdin.as_ref().ok_or("Python has no input")?,
            "{library} {work} {passes}"
        )?;
        let line = self.answer()?;
        let (time, checksum) = line.trim().split_once(' ').ok_or("Python's answer is cut short")?;
        Ok((time.parse()?, checksum.parse()?))
    }

    fn answer(&mut self) -> Result<String> {
        let mut line = String::new();
        match self.answers.read_line(&mut line)? {
            0 => {
                Err("Python has ended; it needs CuPy and PyTorch for NVIDIA, and else PyOpenCL"
                    .into())
            }
            _ => Ok(line),
        }
    }
}
