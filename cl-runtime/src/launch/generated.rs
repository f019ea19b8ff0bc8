//! The launch of a kernel that the library [generates](crate::kernel::generated).
//!
//! The caller lists the arguments, and the kernel's parameters are written from that list. So the two agree.

use std::collections::HashMap;
use std::fmt;
use std::hash::BuildHasherDefault;
use std::sync::{Arc, Mutex};

use cl_syntax::Passing;
use twox_hash::XxHash64;

use super::argument::{Argument, Payload};
use super::enqueue::Launch;
use super::grid::Grid;
use crate::kernel::generated::{Generator, Template, carrier};
use crate::kernel::{CheckedObject, Parameter, blame};
use crate::memory::Region;
use crate::ordering::Access;
use crate::profile::Label;
use crate::sync::lock;
use crate::types::number::Number;
use crate::{Buffer, ClType, Layout, Queue, Result, driver};

/// The bytes of arguments that a pointer takes with its facts, and that any checked or sanitized kernel may add.
const POINTER_BYTES: usize = 32;
const RESERVED_BYTES: usize = 160;

/// A queue's generated kernels, each under the key of its [`Call`].
type Kernels = Mutex<HashMap<Vec<u64>, Arc<Mutex<CheckedObject>>, BuildHasherDefault<XxHash64>>>;

/// A parameter's name in C: a word, and up to two numbers.
#[derive(Clone, Copy)]
pub(crate) struct Name(pub &'static str, pub [Option<usize>; 2]);

impl From<&'static str> for Name {
    fn from(word: &'static str) -> Self {
        Self(word, [None; 2])
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)?;
        self.1.iter().flatten().try_for_each(|number| write!(f, "_{number}"))
    }
}

/// A value of any `ClType`.
pub(crate) trait Value: Send + Sync {
    fn layout(&self) -> &'static Layout;
    fn argument(&self) -> Argument<'_>;
}

impl<T: ClType> Value for T {
    fn layout(&self) -> &'static Layout {
        T::LAYOUT
    }

    fn argument(&self) -> Argument<'_> {
        Argument::value(self)
    }
}

/// The arguments of one launch, and the key that tells its kernel from the template's others.
pub(crate) struct Call<'a> {
    template: &'static Template,
    key: Vec<u64>,
    macros: Vec<(&'static str, Body)>,
    parameters: Vec<(Name, &'static Layout)>,
    arguments: Vec<Argument<'a>>,
}

enum Body {
    Number(usize),
    Text(&'static str),
    Type(&'static Layout),
}

/// A call whose kernel has been found.
pub(crate) struct Ready<'a> {
    name: &'static str,
    queue: &'a Queue,
    kernel: Arc<Mutex<CheckedObject>>,
    arguments: Vec<Argument<'a>>,
    /// The values for which the arguments have no room, which the kernel takes as its last pointer.
    table: Option<Buffer<u8>>,
}

impl<'a> Call<'a> {
    pub fn new(template: &'static Template) -> Self {
        let mut key = Vec::with_capacity(96);
        key.push(std::ptr::from_ref(template).addr() as u64);
        let (macros, parameters) = (Vec::with_capacity(12), Vec::with_capacity(12));
        Self { template, key, macros, parameters, arguments: Vec::with_capacity(12) }
    }

    /// Adds to the key something that the macros of [`Call::prepare`] rest on.
    pub fn key(&mut self, word: u64) {
        self.key.push(word);
    }

    /// Defines a macro that stands for a number.
    pub fn define(&mut self, name: &'static str, number: usize) {
        self.key.push(number as u64);
        self.macros.push((name, Body::Number(number)));
    }

    /// Defines a macro that stands for one line of C.
    pub fn define_text(&mut self, name: &'static str, text: &'static str) {
        self.key.extend([text.as_ptr().addr() as u64, text.len() as u64]);
        self.macros.push((name, Body::Text(text)));
    }

    /// Defines a macro that stands for a type.
    pub fn define_type(&mut self, name: &'static str, layout: &'static Layout) {
        self.key.push(layout.fingerprint);
        self.macros.push((name, Body::Type(layout)));
    }

    /// A pointer to a `region`, which counts in elements of `layout`.
    pub fn memory(
        &mut self,
        name: impl Into<Name>,
        region: Region<'a>,
        layout: &'static Layout,
        access: Access,
    ) {
        self.push(name.into(), layout, Argument(Payload::Memory(region, access)));
    }

    pub fn value(&mut self, name: impl Into<Name>, value: &'a dyn Value) {
        self.push(name.into(), value.layout(), value.argument());
    }

    /// A `ulong`.
    pub fn count(&mut self, name: impl Into<Name>, count: usize) {
        let payload = Payload::Number(Number::Integer(count as i128), (count as u64).to_ne_bytes());
        self.push(name.into(), u64::LAYOUT, Argument(payload));
    }

    /// A `long`.
    #[cfg(feature = "array")]
    pub fn distance(&mut self, name: impl Into<Name>, distance: isize) {
        let bytes = (distance as i64).to_ne_bytes();
        let payload = Payload::Number(Number::Integer(distance as i128), bytes);
        self.push(name.into(), i64::LAYOUT, Argument(payload));
    }

    fn push(&mut self, name: Name, layout: &'static Layout, argument: Argument<'a>) {
        self.parameters.push((name, carrier(layout)));
        self.arguments.push(argument);
    }

    /// Finds the queue's kernel with this key. If there is none, `define` gives the template its other macros.
    #[track_caller]
    pub fn prepare(
        mut self,
        queue: &'a Queue,
        define: impl FnOnce(&mut Generator),
    ) -> Result<Ready<'a>> {
        driver::check_process()?;
        let (name, kernels) = (self.template.name, queue.attached::<Kernels>());
        let types = self.parameters.iter().zip(&self.arguments);
        self.key.extend(types.map(|((_, layout), one)| layout.fingerprint ^ passing(one) as u64));
        self.key.push(self.arguments.len() as u64);
        let (in_table, bytes) = self.spill(queue.device().limits().max_argument_bytes);
        let known = lock(kernels).get(&self.key).cloned();
        let kernel = match known {
            Some(kernel) => kernel,
            None => {
                let mut generator = Generator::new();
                define(&mut generator);
                let parameters = self.declare(&in_table, &mut generator);
                let object = generator.finish(queue, self.template, parameters);
                let object = object.map_err(|error| blame(name, error))?;
                lock(kernels).entry(self.key).or_insert(Arc::new(Mutex::new(object))).clone()
            }
        };
        let table = if bytes.is_empty() { None } else { Some(Buffer::from_slice(queue, &bytes)?) };
        Ok(Ready { name, queue, kernel, arguments: self.arguments, table })
    }

    /// Takes out the values for which `limit` bytes of arguments have no room, and gives them with their offsets in a table.
    fn spill(&mut self, limit: usize) -> (Vec<(Name, &'static Layout, usize)>, Vec<u8>) {
        let pointers = self.arguments.iter().filter(|one| one.memory().is_some()).count();
        let mut taken = RESERVED_BYTES + (pointers + 1) * POINTER_BYTES;
        let (mut in_table, mut table, mut kept) = (Vec::new(), Vec::new(), 0);
        for index in 0..self.arguments.len() {
            let (name, layout @ &Layout { size, align, initialized, .. }) = self.parameters[index];
            let start = match &self.arguments[index].0 {
                Payload::Value(value, _) => Some(*value),
                Payload::Number(_, bytes) => Some(bytes.as_ptr()),
                _ => None,
            };
            taken = start.map_or(taken, |_| taken.next_multiple_of(align) + size);
            if let Some(start) = start.filter(|_| taken > limit && initialized == size) {
                table.resize(table.len().next_multiple_of(align), 0);
                in_table.push((name, layout, table.len()));
                // SAFETY: the argument holds or borrows a value of this layout, which has no padding.
                table.extend(unsafe { std::slice::from_raw_parts(start, size) });
            } else {
                if kept < index {
                    self.parameters.swap(kept, index);
                    self.arguments.swap(kept, index);
                }
                kept += 1;
            }
        }
        self.parameters.truncate(kept);
        self.arguments.truncate(kept);
        (in_table, table)
    }

    /// Defines its macros, `PARAMETERS`, and a macro for each value in the table.
    fn declare(
        &self,
        in_table: &[(Name, &'static Layout, usize)],
        generator: &mut Generator,
    ) -> Vec<Parameter> {
        for (name, body) in &self.macros {
            let body = match *body {
                Body::Number(number) => number.to_string(),
                Body::Text(text) => text.into(),
                Body::Type(layout) => generator.type_name(layout),
            };
            generator.define(name, body);
        }
        for &(name, layout, offset) in in_table {
            let ty = generator.type_name(layout);
            generator.define(name, format!("(*(global const {ty} *)(table + {offset}))"));
        }
        let own = self.parameters.iter().copied().zip(self.arguments.iter().map(passing));
        let table = in_table.first().map(|_| (("table".into(), u8::LAYOUT), Passing::GlobalConst));
        let declared = own.chain(table).map(|((name, layout), passing)| {
            let c_type = generator.type_name(layout);
            let in_c = match passing {
                Passing::Global => format!("global {c_type} *{name}"),
                Passing::GlobalConst => format!("global const {c_type} *{name}"),
                _ => format!("{c_type} {name}"),
            };
            let parameter = Parameter::new(passing, layout, format!("{layout:?}"));
            (in_c, Parameter { name: name.to_string(), c_type, ..parameter })
        });
        let (in_c, parameters): (Vec<_>, Vec<_>) = declared.unzip();
        generator.define("PARAMETERS", in_c.join(", "));
        parameters
    }
}

fn passing(argument: &Argument) -> Passing {
    match argument.memory() {
        Some((_, Access::Write)) => Passing::Global,
        Some((_, Access::Read)) => Passing::GlobalConst,
        None => Passing::Value,
    }
}

impl Ready<'_> {
    /// The largest power of two, up to `wanted`, that the kernel allows as a work-group.
    pub fn group_size(&self, wanted: usize) -> Result<usize> {
        if wanted == 1 {
            return Ok(1);
        }
        let mut kernel = lock(&self.kernel);
        let limits = kernel.built_limits(self.queue.context());
        let allowed = limits.map_err(|error| blame(self.name, error))?.max_group_size;
        Ok(crate::group_size::for_device(self.queue.device(), wanted.min(allowed)))
    }

    /// Enqueues the kernel on a grid of one dimension.
    #[track_caller]
    pub fn launch(self, mut grid: Grid) -> Result<()> {
        let Self { name, queue, kernel, arguments, table } = self;
        let mut arguments: Vec<Argument> = arguments;
        arguments.extend(table.as_ref().map(|table| Argument::read(Some(table))));
        let mut kernel = lock(&kernel);
        grid.check_shape((1, 1), false)
            .and_then(|()| grid.fit(queue.device(), &kernel.limits))
            .map_err(|error| blame(name, error))?;
        let launch =
            Launch { label: Label::kernel(name), queue, grid: &grid, arguments: &arguments };
        // SAFETY: the key has the kind and the type of each argument, so the kernel's parameters have been
        // written from a list like this one. The grid has been fitted to the kernel's limits.
        unsafe { launch.enqueue_checked(&mut kernel) }.map_err(|error| blame(name, error))
    }
}
