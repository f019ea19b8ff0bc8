//! What a driver tells of a program's kernels.

use std::fmt;

use super::pocl;
use crate::driver::{self, ArgInfo};
use crate::{Device, Error, ErrorKind, Result};

/// A kernel of a [`Program`](crate::Program). It prints as its C signature, as far as that is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelInfo {
    pub(super) name: String,
    pub(super) parameter_count: u32,
    /// It is empty if the driver does not tell.
    pub(super) parameters: Vec<ArgInfo>,
}

impl KernelInfo {
    /// Its name in C.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many parameters it has.
    pub fn parameter_count(&self) -> usize {
        self.parameter_count as usize
    }

    pub(crate) fn parameters(&self) -> Option<&[ArgInfo]> {
        Some(&*self.parameters).filter(|known| known.len() == self.parameter_count())
    }
}

/// The kernels of `program`, sorted by name because drivers differ in their order.
pub(super) fn list(program: &driver::Program, device: &Device) -> Result<Vec<KernelInfo>> {
    let mut kernels = Vec::new();
    for name in program.kernel_names()? {
        let kernel = program.kernel(&name).map_err(|error| {
            let error = with_cause(error, program, device);
            let hint = match error.is_shortage() || error.kind() == ErrorKind::Unsupported {
                true => "",
                false => "; does it call a function that has no body?",
            };
            error.during(format_args!("kernel `{name}` cannot be made{hint}"))
        })?;
        let parameter_count = kernel.parameter_count()?;
        let parameters =
            driver::if_told((0..parameter_count).map(|index| kernel.arg_info(index)).collect())?;
        let name = name
            .strip_prefix(pocl::PREFIX)
            .filter(|_| device.quirks().renames_built_ins)
            .unwrap_or(&name)
            .into();
        kernels.push(KernelInfo {
            name,
            parameter_count,
            parameters: parameters.unwrap_or_default(),
        });
    }
    kernels.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(kernels)
}

/// A new object for the kernel that the source calls `name`, even if PoCL has renamed that kernel.
pub(super) fn create(
    program: &driver::Program,
    device: &Device,
    name: &str,
) -> Result<driver::Kernel> {
    program.kernel(name).or_else(|error| {
        let renamed = driver::if_told(program.kernel(&format!("{}{name}", pocl::PREFIX)))?;
        renamed.ok_or_else(|| with_cause(error, program, device))
    })
}

/// The driver's refusal to make a kernel, or a better error if a rotation is the cause.
fn with_cause(error: Error, program: &driver::Program, device: &Device) -> Error {
    // Such a driver's binary is LLVM's bitcode, which spells out the functions that it calls.
    let has_rotation = |binary: Vec<u8>| binary.windows(8).any(|bytes| bytes == b"llvm.fsh");
    if !(device.quirks().lacks_rotations && program.binary(device.id()).is_ok_and(has_rotation)) {
        return error;
    }
    let message = "Oclgrind lacks `llvm.fshl`, which its optimizer has made of two shifts that rotate bits; \
                   set `OCLGRIND_BUILD_OPTIONS=-cl-opt-disable`, or call `rotate`";
    Error::new(ErrorKind::Unsupported, message).with_code(error.code()).caused_by(error)
}

impl fmt::Display for KernelInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters = match self.parameters() {
            Some(known) => known.iter().map(ArgInfo::to_string).collect(),
            None => vec![String::from("?"); self.parameter_count()],
        };
        write!(f, "{}({})", self.name, parameters.join(", "))
    }
}

impl fmt::Display for ArgInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let qualifiers = self.passing.qualifiers();
        f.write_str(format!("{qualifiers}{} {}", self.plain_type(), self.name).trim_end())
    }
}

impl ArgInfo {
    /// Its type without the address space that clang leaves on a pointer to an array.
    pub fn plain_type(&self) -> &str {
        let spaces = ["const ", "__global ", "__constant ", "__local ", "const "];
        spaces
            .into_iter()
            .fold(&*self.type_name, |name, space| name.strip_prefix(space).unwrap_or(name))
    }
}

/// The lanes that a built-in type can have, as its name ends.
const LANES: [&str; 6] = ["", "2", "3", "4", "8", "16"];
const NUMBERS: [&str; 11] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"];

/// The short name of a number or a vector, if `name` is one.
pub(crate) fn built_in(name: &str) -> Option<String> {
    let name = name
        .strip_prefix("atomic_")
        .unwrap_or(name)
        .replace("unsigned ", "u")
        .replace("signed ", "");
    let is_one =
        |number: &&str| name.strip_prefix(number).is_some_and(|lanes| LANES.contains(&lanes));
    NUMBERS.iter().any(is_one).then_some(name)
}
