//! The format of a saved program and of a cache entry, which `docs/programs.md` describes.

use cl_syntax::Passing;
use twox_hash::XxHash64;

use super::kernels::KernelInfo;
use crate::driver::ArgInfo;
use crate::error::fail;
use crate::{Device, Result};

/// The first bytes of a container. They hold line endings, so a copy in text mode changes them.
const MAGIC: &[u8; 8] = b"\x89CLP\r\n\x1a\n";
pub(super) const VERSION: u32 = 1;
/// The magic, the version and the length of the whole.
const HEADER: usize = 20;
/// A way of passing is stored as its index here. A sampler is stored as a value.
const PASSINGS: [Passing; 9] = {
    use Passing::*;
    [Value, Global, GlobalConst, Constant, Local, ReadOnly, WriteOnly, ReadWrite, Pipe]
};

#[derive(Debug, PartialEq)]
pub(super) struct Container {
    pub options: String,
    /// It is empty unless the program was built from OpenCL C.
    pub source: String,
    pub entries: Vec<Entry>,
}

/// The program as one kind of device has built it.
#[derive(Debug, PartialEq)]
pub(super) struct Entry {
    pub target: Target,
    pub kernels: Vec<KernelInfo>,
    pub binary: Vec<u8>,
}

/// What a binary is good for: a platform's name and version, a device's, and its driver's version.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Target(pub [String; 5]);

impl Target {
    pub fn of(device: &Device) -> Self {
        let platform = device.platform();
        Self(
            [
                platform.name(),
                platform.version(),
                device.name(),
                device.version(),
                device.driver_version(),
            ]
            .map(String::from),
        )
    }

    /// Describes this target. The versions of OpenCL are added if only they set it apart from `other`.
    pub fn beside(&self, other: &Self) -> String {
        let [platform, platform_version, device, version, driver] = &self.0;
        let mut text = format!("{device} ({platform}) with driver {driver}");
        if [0, 2, 4].iter().all(|&index| self.0[index] == other.0[index]) {
            text += &format!(", `{version}` on `{platform_version}`");
        }
        text
    }
}

impl Entry {
    /// An entry for `device` without kernels or a binary.
    pub fn of(device: &Device) -> Self {
        Self { target: Target::of(device), kernels: Vec::new(), binary: Vec::new() }
    }
}

impl Container {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer([&MAGIC[..], &VERSION.to_le_bytes(), &[0; 8]].concat());
        out.bytes(&self.options);
        out.bytes(&self.source);
        out.list(&self.entries, |out, entry| {
            entry.target.0.iter().for_each(|text| out.bytes(text));

            out.list(&entry.kernels, |out, kernel| {
                out.bytes(&kernel.name);
                out.number(kernel.parameter_count.into());
                out.list(&kernel.parameters, |out, parameter| {
                    let index = PASSINGS.iter().position(|&known| known == parameter.passing);
                    out.number(index.unwrap_or(0) as u64);
                    out.bytes(&parameter.type_name);
                    out.bytes(&parameter.name);
                });
            });
            out.bytes(&entry.binary);
        });
        let length = out.0.len() as u64 + 8;
        out.0[HEADER - 8..HEADER].copy_from_slice(&length.to_le_bytes());
        out.number(XxHash64::oneshot(0, &out.0));
        out.0
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (size, known) = (bytes.len(), bytes.len().min(MAGIC.len()));
        if bytes[..known] != MAGIC[..known] {
            match bytes.windows(3).take(4).any(|letters| letters == b"CLP") {
                true => fail!(
                    InvalidInput,
                    "the saved program is damaged at its start; was it copied as text?"
                ),
                false => fail!(
                    InvalidInput,
                    "these bytes are not from `Program::to_bytes`; a driver's own binary goes to `Program::from_binaries`"
                ),
            }
        }
        let Some((covered, checksum)) =
            bytes.split_last_chunk().filter(|(covered, _)| covered.len() >= HEADER)
        else {
            fail!(InvalidInput, "the saved program is cut short: it has only {size} bytes");
        };
        let version = u32::from_le_bytes(bytemuck::pod_read_unaligned(&bytes[8..12]));
        if version != VERSION {
            fail!(
                Unsupported,
                "the saved program has format version {version}, and this release reads {VERSION}; update cl-runtime, or build from source"
            );
        }
        let length = u64::from_le_bytes(bytemuck::pod_read_unaligned(&bytes[12..HEADER]));
        if length != size as u64 {
            let fault =
                if length > size as u64 { "is cut short" } else { "has something after it" };
            fail!(
                InvalidInput,
                "the saved program {fault}: it has {size} bytes, and should have {length}"
            );
        }
        if XxHash64::oneshot(0, covered) != u64::from_le_bytes(*checksum) {
            fail!(InvalidInput, "the saved program is damaged: its checksum does not hold");
        }
        let mut reader = Reader(&covered[HEADER..]);
        match reader.container().filter(|_| reader.0.is_empty()) {
            Some(container) => Ok(container),
            None => {
                fail!(InvalidInput, "the saved program is damaged: its parts do not fit together")
            }
        }
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, number: u64) {
        self.0.extend(number.to_le_bytes());
    }

    fn bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.number(bytes.as_ref().len() as u64);
        self.0.extend_from_slice(bytes.as_ref());
    }

    fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.number(items.len() as u64);
        items.iter().for_each(|item| write(self, item));
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn container(&mut self) -> Option<Container> {
        Some(Container {
            options: self.text()?,
            source: self.text()?,
            entries: self.list(Self::entry)?,
        })
    }

    fn entry(&mut self) -> Option<Entry> {
        Some(Entry {
            target: Target([self.text()?, self.text()?, self.text()?, self.text()?, self.text()?]),

            kernels: self.list(Self::kernel)?,
            binary: self.bytes()?.into(),
        })
    }

    fn kernel(&mut self) -> Option<KernelInfo> {
        let (name, count) = (self.text()?, u16::try_from(self.number()?).ok()?);
        Some(KernelInfo {
            name,
            parameter_count: count.into(),
            parameters: self.list(Self::parameter)?,
        })
    }

    fn parameter(&mut self) -> Option<ArgInfo> {
        let passing = *PASSINGS.get(usize::try_from(self.number()?).ok()?)?;
        Some(ArgInfo::new(passing, self.text()?, self.text()?))
    }

    fn number(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?))
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?.try_into().ok()?;
        self.0.split_off(..length)
    }

    fn text(&mut self) -> Option<String> {
        String::from_utf8(self.bytes()?.into()).ok()
    }

    /// Each item takes some bytes, so a wild count soon runs out of them.
    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| read(self)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mutated_containers_are_refused_or_read_as_they_are() {
        let parameter = ArgInfo::new(Passing::Global, "float*".into(), "x".into());
        let kernels =
            vec![KernelInfo { name: "k".into(), parameter_count: 1, parameters: vec![parameter] }];
        let entries =
            vec![Entry { target: Target(Default::default()), kernels, binary: vec![7; 40] }];
        let sample =
            Container { options: "-cl-std=CL1.2".into(), source: "kernel".into(), entries }
                .to_bytes();
        let accepted = stress::fuzz(20_000, &[&sample], "CLP", |bytes| {
            assert!(Container::from_bytes(bytes).is_err() || bytes == sample);
            // With the length and the checksum right, the parts are looked at.
            let mut sealed = [
                &sample[..12],
                &(bytes.len().max(HEADER) as u64).to_le_bytes(),
                bytes.get(HEADER..).unwrap_or_default(),
            ]
            .concat();
            let end = sealed.len() - 8;
            let checksum = XxHash64::oneshot(0, &sealed[..end]);
            sealed[end..].copy_from_slice(&checksum.to_le_bytes());
            Container::from_bytes(&sealed)
                .map(|container| assert_eq!(container.to_bytes(), sealed))
                .is_ok()
        });
        assert!(accepted > 100, "{accepted}");
    }
}
