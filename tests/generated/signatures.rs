//! Writes kernels with random signatures. Each copies every number in its arguments to a buffer.

use std::fmt::Write;

use fastrand::Rng;

const SIGNATURES: usize = 40;
/// OpenCL promises room for 1,024 bytes of arguments, and a driver may pad them.
const MOST_BYTES: usize = 768;

/// The names in Rust and in C, and the size.
const SCALARS: [(&str, &str, usize); 7] = [
    ("i8", "char", 1),
    ("u8", "uchar", 1),
    ("u16", "ushort", 2),
    ("i32", "int", 4),
    ("u32", "uint", 4),
    ("f32", "float", 4),
    ("u64", "ulong", 8),
];

struct Type {
    rust: String,
    c: String,
    leaves: Vec<Leaf>,
    /// Neither is less than the type has.
    size: usize,
    align: usize,
    /// It holds a `repr(align)`, so Rust packs it only as `Unaligned`.
    is_aligned: bool,
}

/// One number in a type.
struct Leaf {
    /// What C writes after the variable.
    path: String,
    /// A Rust expression, so that rustc says where it is.
    offset: String,
    size: usize,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    definitions: String,
    records: usize,
}

impl Generator<'_> {
    fn any(&mut self, depth: usize) -> Type {
        let (rust, c, size) = SCALARS[self.rng.usize(..SCALARS.len())];
        let leaf = |path, lane: usize| Leaf { path, offset: (lane * size).to_string(), size };
        match self.rng.u8(..10) {
            ..4 if depth == 0 => self.record(depth),
            ..2 if depth == 1 => self.record(depth),
            8.. => {
                let lanes: usize = [2, 3, 4, 4, 8, 16][self.rng.usize(..6)];
                let leaves = (0..lanes).map(|lane| leaf(format!(".s{lane:x}"), lane)).collect();
                let (rust, c) = (format!("Vector<{rust}, {lanes}>"), format!("{c}{lanes}"));
                let size = size * lanes.next_power_of_two();
                Type { rust, c, leaves, size, align: size, is_aligned: true }
            }
            _ => {
                let leaves = vec![leaf(String::new(), 0)];
                Type {
                    rust: rust.into(),
                    c: c.into(),
                    leaves,
                    size,
                    align: size,
                    is_aligned: false,
                }
            }
        }
    }

    fn record(&mut self, depth: usize) -> Type {
        let (name, boundary) = (format!("Record{}", self.records), 2 << self.rng.u8(..7));
        self.records += 1;
        let (keyword, repr, marker) = match self.rng.u8(..9) {
            0 => ("struct", ", packed".into(), false),
            1 => ("struct", ", packed(2)".into(), false),
            2 | 3 => ("struct", format!(", align({boundary})"), false),
            4 => ("struct", String::new(), true),
            5 => ("union", String::new(), false),
            _ => ("struct", String::new(), false),
        };
        let is_aligned = marker || repr.contains("align");
        let align = if is_aligned { boundary } else { 1 };
        let mut record = Type {
            rust: name.clone(),
            c: name.clone(),
            leaves: Vec::new(),
            size: 0,
            align,
            is_aligned,
        };
        let (count, mut fields) = (self.rng.usize(1..5), String::new());
        let marked = self.rng.usize(..count);
        for index in 0..count {
            let mut field = self.any(depth + 1);
            if marker && index == marked {
                write!(fields, "_marker: AlignTo<{boundary}>, ").unwrap();
                record.size = record.size.next_multiple_of(boundary);
            }
            if field.is_aligned && repr.contains("packed") || self.rng.u8(..12) == 0 {
                (field.rust, field.is_aligned) = (format!("Unaligned<{}>", field.rust), false);
            }
            let length = (self.rng.u8(..5) == 0).then(|| self.rng.usize(1..4));
            for element in 0..length.unwrap_or(1) {
                let subscript = length.map_or(String::new(), |_| format!("[{element}]"));
                let start = format!(
                    "offset_of!({name}, f{index}) + {element} * size_of::<{}>()",
                    field.rust
                );
                record.leaves.extend(field.leaves.iter().map(|leaf| Leaf {
                    path: format!(".f{index}{subscript}{}", leaf.path),
                    offset: format!("{start} + {}", leaf.offset),
                    size: leaf.size,
                }));
            }
            let rust =
                length.map_or(field.rust.clone(), |length| format!("[{}; {length}]", field.rust));
            write!(fields, "f{index}: {rust}, ").unwrap();
            record.size =
                record.size.next_multiple_of(field.align) + field.size * length.unwrap_or(1);
            record.align = record.align.max(field.align);
            record.is_aligned |= field.is_aligned;
        }
        record.size = record.size.next_multiple_of(record.align);
        let attributes = format!("#[derive(Clone, Copy, ClStruct)] #[repr(C{repr})]");
        writeln!(self.definitions, "{attributes} {keyword} {name} {{ {fields}}}").unwrap();
        record
    }

    /// Parameters that fit, with at least one struct among them.
    fn parameters(&mut self) -> Vec<Type> {
        loop {
            let (known, count) = (self.definitions.len(), [1, 2, 3, 5, 9][self.rng.usize(..5)]);
            let types = Vec::from_iter((0..count).map(|_| self.any(0)));
            let bytes: usize = types.iter().map(|ty| ty.size + ty.align).sum();
            if bytes <= MOST_BYTES && self.definitions.len() > known {
                return types;
            }
            self.definitions.truncate(known);
        }
    }
}

/// The structs, a module of the kernels, and `echo_all`, which calls `check` for each kernel.
pub fn write(rng: &mut Rng) -> String {
    let mut generator = Generator { rng, definitions: String::new(), records: 0 };
    let (mut source, mut declarations, mut calls) = (String::new(), String::new(), String::new());
    for number in 0..SIGNATURES {
        let (mut c, mut rust, mut types) = (String::new(), String::new(), String::new());
        let (mut body, mut arguments, mut leaves, mut count) =
            (String::new(), String::new(), String::new(), 0);
        for (index, ty) in generator.parameters().iter().enumerate() {
            write!(c, ", {} p{index}", ty.c).unwrap();
            write!(rust, ", p{index}: {}", ty.rust).unwrap();
            write!(types, "{}, ", ty.rust).unwrap();
            write!(arguments, "value({index}), ").unwrap();
            for Leaf { path, offset, size } in &ty.leaves {
                let bits = ["uchar", "ushort", "uint", "ulong"][size.ilog2() as usize];
                writeln!(body, "out[{count}] = as_{bits}(p{index}{path});").unwrap();
                write!(leaves, "({index}, {offset}, {size}), ").unwrap();
                count += 1;
            }
        }
        writeln!(source, "kernel void echo{number}(global ulong *out{c}) {{\n{body}}}").unwrap();
        writeln!(declarations, "pub(super) unsafe fn echo{number}(out: &mut [u64]{rust});")
            .unwrap();
        writeln!(
            calls,
            "check(queue, \"echo{number}\", &[{leaves}], |out| match program {{
                // SAFETY: one work-item writes one element for each leaf.
                None => unsafe {{ launch!(queue, 1, kernels::echo{number}(out, {arguments})) }},
                // SAFETY: as above.
                Some(program) => unsafe {{
                    program.kernel::<(&mut [u64], {types})>(\"echo{number}\")?.launch(queue, 1, (out, {arguments}))
                }},
            }})?;
            if count == {} {{ return Ok(()); }}",
            number + 1
        )
        .unwrap();
    }
    format!(
        "{}#[cl_module(source = {source:?})] mod kernels {{ use super::*;\n{declarations}}}
        #[allow(clippy::identity_op, clippy::erasing_op, reason = \"offsets are written in full\")]
        fn echo_all(queue: &Queue, program: Option<&Program>, count: usize) -> Result<()> {{\n{calls}Ok(()) }}",
        generator.definitions
    )
}
