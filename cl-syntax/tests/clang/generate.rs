//! Random OpenCL C: types that build on one another, and a kernel that takes them.

use fastrand::Rng;

const INTEGERS: [&str; 12] = [
    "char",
    "uchar",
    "signed char",
    "short",
    "unsigned short int",
    "int",
    "uint",
    "unsigned",
    "long",
    "ulong",
    "long unsigned",
    "signed",
];
const ELEMENTS: [&str; 8] = ["char", "uchar", "short", "int", "uint", "long", "float", "double"];

const MACROS: &str = "\
#define PASTE(a, b) a##b
#define CAT(a, b) PASTE(a, b)
#define SAME(...) __VA_ARGS__
#define KERNEL(name, ...) __kernel void CAT(k, name)(__VA_ARGS__)
#define PRAGMA(text) _Pragma(#text)
";

/// A source with `cases` kernels, each after some types of its own.
pub fn source(seed: u64, cases: usize) -> String {
    let mut writer =
        Writer { rng: Rng::with_seed(seed), names: 0, types: Vec::new(), constants: Vec::new() };
    (0..cases).fold(MACROS.into(), |text, _| text + &writer.case())
}

struct Writer {
    rng: Rng,
    names: usize,
    types: Vec<Named>,
    constants: Vec<String>,
}

#[derive(Clone)]
struct Named {
    spelling: String,
    /// Newer compilers refuse an array of a type whose alignment does not divide its size.
    fits_array: bool,
    is_array: bool,
}

impl Writer {
    fn one_in(&mut self, n: u8) -> bool {
        self.rng.u8(..n) == 0
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn several(&mut self, most: usize, mut item: impl FnMut(&mut Self) -> String) -> Vec<String> {
        (0..self.rng.usize(1..=most)).map(|_| item(self)).collect()
    }

    fn case(&mut self) -> String {
        self.types.clear();
        self.constants.clear();
        self.several(6, Self::definition).concat() + &self.kernel()
    }

    /// An expression that neither divides by zero nor overflows a signed type.
    fn expression(&mut self, depth: u8) -> String {
        if depth == 0 {
            let n = self.rng.u8(..200);
            return match self.rng.u8(..8) {
                0 => format!("{n:#x}{}", self.pick(&["", "u", "L", "UL"])),
                1 => format!("0{n:o}"),
                2 => self.pick(&["'a'", "'\\n'", "'\\xff'", "'\\0'"]).into(),
                3 => format!("{}({})", self.pick(&["sizeof", "__alignof__"]), self.ty().spelling),
                4 => self.rng.choice(&self.constants).cloned().unwrap_or("1".into()),
                _ => n.to_string(),
            };
        }
        let [a, b, c] = [(); 3].map(|()| self.expression(depth - 1));
        let operators = ["+", "-", "&", "|", "^", "<", ">=", "==", "!=", "&&", "||"];
        match self.rng.u8(..8) {
            0 => format!("{}({a})", self.pick(&["-", "~", "!", "+"])),
            1 => format!("({})({a})", self.pick(&INTEGERS)),
            2 => format!("({a} ? {b} : {c})"),
            3 => format!("({a}) {} (({b}) | 1)", self.pick(&["/", "%"])),
            4 => format!("((uchar)({a}) {} {})", self.pick(&["<<", ">>", "*"]), self.rng.u8(..9)),
            5 => format!("{a} {} {b} {} {c}", self.pick(&operators), self.pick(&operators)),
            _ => format!("({a} {} {b})", self.pick(&operators)),
        }
    }

    fn dimensions(&mut self) -> String {
        let dimension = |writer: &mut Self| match writer.one_in(2) {
            true => format!("[{}]", writer.rng.u8(1..6)),
            false => format!("[(uint)({}) % 5 + 1]", writer.expression(2)),
        };
        self.several(2, dimension).concat()
    }

    fn ty(&mut self) -> Named {
        let spelling = match self.rng.u8(..6) {
            0..3 if !self.types.is_empty() => return self.rng.choice(&self.types).unwrap().clone(),
            0 | 3 => format!("{}{}", self.pick(&ELEMENTS), self.pick(&["2", "3", "4", "8", "16"])),
            1 | 4 => self.pick(&INTEGERS).into(),
            _ => self.pick(&ELEMENTS).into(),
        };
        Named { spelling, fits_array: true, is_array: false }
    }

    fn aligned(&mut self) -> String {
        format!(
            "__attribute__(({}({})))",
            self.pick(&["aligned", "__aligned__"]),
            1 << self.rng.u8(..7)
        )
    }

    /// Mostly nothing.
    fn attribute(&mut self) -> String {
        match self.rng.u8(..14) {
            0 => "__attribute__((packed))".into(),
            1 => self.aligned(),
            2 => format!("__attribute__((unused, __packed__)) {}", self.aligned()),
            _ => String::new(),
        }
    }

    fn field(&mut self, depth: u8) -> String {
        if depth > 0 && self.one_in(4) {
            let name = if self.one_in(2) { self.name("f") } else { String::new() };
            let kind = self.pick(&["struct", "union"]);
            return format!("{} {name};", self.record(kind, "", depth - 1));
        }
        let ty = self.ty();
        let declarators = self.several(2, |writer| {
            let is_array = ty.fits_array && writer.one_in(4);
            let dimensions = if is_array { writer.dimensions() } else { String::new() };
            format!("{}{dimensions} {}", writer.name("f"), writer.attribute())
        });
        format!("{} {} {};", self.attribute(), ty.spelling, declarators.join(", "))
    }

    fn record(&mut self, kind: &str, tag: &str, depth: u8) -> String {
        let fields = self.several(3, |writer| writer.field(depth)).join("\n    ");
        format!("{kind} {} {tag} {{\n    {fields}\n}} {}", self.attribute(), self.attribute())
    }

    fn enumeration(&mut self, tag: &str) -> String {
        let constants = self.several(4, |writer| {
            let name = writer.name("C");
            let value = match writer.one_in(2) {
                true => format!("= (short)({})", writer.expression(2)),
                false => String::new(),
            };
            writer.constants.push(name.clone());
            format!("{name} {value}")
        });
        let packed = self.pick(&["", "", "__attribute__((packed))"]);
        format!("enum {packed} {tag} {{ {} }}", constants.join(", "))
    }

    fn definition(&mut self) -> String {
        let name = self.name("T");
        let mut named = Named { spelling: name.clone(), fits_array: true, is_array: false };
        let kind = self.pick(&["struct", "struct", "union"]);
        let text = match self.rng.u8(..9) {
            0 => format!("typedef {} {name};", self.enumeration("")),
            1 => {
                named.spelling = format!("enum {name}");
                self.enumeration(&name) + ";"
            }
            2 | 3 => {
                let old = self.ty();
                named = Named { spelling: name.clone(), ..old };
                let mut suffix = String::new();
                if old.fits_array && self.one_in(3) {
                    (suffix, named.is_array) = (self.dimensions(), true);
                } else if self.one_in(2) {
                    (suffix, named.fits_array) = (self.aligned(), false);
                }
                format!("typedef {} {name} {suffix};", old.spelling)
            }
            4 => {
                named.spelling = format!("{kind} {name}");
                self.record(kind, &name, 2) + ";"
            }
            5 => format!("typedef {kind} {name} {name};\n{};", self.record(kind, &name, 2)),
            _ => format!("typedef {} {name};", self.record(kind, "", 2)),
        };
        self.types.push(named);
        let cap = 1 << self.rng.u8(..5);
        match self.rng.u8(..12) {
            0 => format!("#pragma pack(push, {cap})\n{text}\n#pragma pack(pop)\n"),
            1 => format!("PRAGMA(pack({cap})) {text} PRAGMA(pack())\n"),
            _ => text + "\n",
        }
    }

    fn parameter(&mut self) -> String {
        let (name, ty) = (self.name("p"), self.ty());
        let underscores = self.pick(&["", "__"]);
        if self.one_in(8) {
            let access =
                underscores.to_owned() + self.pick(&["read_only", "write_only", "read_write"]);
            let access = self.pick(&["", &access, &access]);
            let image = self.pick(&["1d", "2d", "3d", "2d_array", "1d_buffer"]);
            return format!("{access} image{image}_t {name}");
        }
        let mut words = vec![ty.spelling, self.pick(&["", "const"]).into()];
        let mut declarator = name.clone();
        if ty.is_array || !self.one_in(3) {
            words.push(underscores.to_owned() + self.pick(&["global", "constant", "local"]));
            words.push(self.pick(&["", "", "volatile"]).into());
            declarator = match self.rng.u8(..6) {
                0 if ty.fits_array => format!("{name}[]"),
                1 if ty.fits_array => format!("(*{name}){}", self.dimensions()),
                _ => format!("*{} {name}", self.pick(&["", "restrict", "const __restrict"])),
            };
        }
        self.rng.shuffle(&mut words);
        format!("{} {declarator}", words.join(" "))
    }

    fn kernel(&mut self) -> String {
        let (name, parameters) = (self.name("_"), self.several(6, Self::parameter).join(", "));
        match self.rng.u8(..4) {
            0 => format!("KERNEL({name}, {parameters}) {{}}\n"),
            1 => format!(
                "#define ARGS{name} ({parameters})\nSAME(void kernel k{name} ARGS{name}) {{}}\n"
            ),
            2 => format!(
                "kernel void k{name}({parameters});\nkernel void k{name}({parameters}) {{}}\n"
            ),
            _ => format!("kernel void k{name}({parameters}) {{}}\n"),
        }
    }
}
