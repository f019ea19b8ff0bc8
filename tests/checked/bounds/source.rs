//! Writes a kernel whose cases compute indices in all the ways that the prover follows.

use fastrand::Rng;

/// The elements of `y`, which has the data.
pub const DATA: usize = 16;

const TYPES: [&str; 14] = [
    "int", "int", "int", "int", "int", "uint", "uint", "long", "long", "ulong", "size_t", "short",
    "uchar", "char",
];

const HELPERS: &str = "\
int edge(int v, int n) { if (v < 0) return 0; if (v >= n) return n - 1; return v; }
bool has(long v, long n) { if (v < 0) return false; return v < n; }
int first(int from, int to) { for (int k = from; k < to && k < from + 9L; k++) if (k % 5 == 2) return k; return from; }
uchar peek(global const uchar *p, long at) { return p[at]; }
typedef struct { int a; uint b; } Pair;
";

/// The kernel `k`, which runs one of these `cases`.
pub fn kernel(cases: &str) -> String {
    format!(
        "{HELPERS}kernel void k(global uchar *out, global const uchar *x, global const int *y, int which, long n, long m, long w) {{
        int sum = get_global_id(1) * 0, fuel = 0;
        switch (which) {{\n{cases}}}
        if (sum != 0) out[0] = 1;\n}}\n"
    )
}

pub struct Source {
    rng: Rng,
    has_barriers: bool,
    /// The integer variables that are in scope.
    variables: Vec<String>,
    numbered: usize,
    is_in_loop: bool,
    /// The one type of a plain case, which has one or two short statements. In a longer case, a bound that
    /// is too narrow usually hides behind another that is too wide.
    plain: Option<&'static str>,
}

impl Source {
    /// The cases of a `switch`, numbered from 0.
    pub fn cases(rng: Rng, has_barriers: bool) -> Vec<String> {
        let mut source = Self {
            rng,
            has_barriers,
            variables: Vec::new(),
            numbered: 0,
            is_in_loop: false,
            plain: None,
        };
        let each = (0..if has_barriers { 4 } else { 48 }).map(|case| {
            source.plain = (case % 8 > 0).then(|| source.pick(&TYPES));
            format!("case {case}: {{\n{}}} break;\n", source.block(0))
        });
        each.collect()
    }

    fn ty(&mut self) -> &'static str {
        self.plain.unwrap_or_else(|| self.pick(&TYPES))
    }

    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.rng.usize(..options.len())]
    }

    fn name(&mut self) -> String {
        self.numbered += 1;
        format!("v{}", self.numbered)
    }

    fn variable(&mut self) -> Option<String> {
        let recent = &self.variables[self.variables.len().saturating_sub(3)..];
        self.rng.choice(recent).cloned()
    }

    /// A number that is the same for all work-items.
    fn scalar(&mut self) -> String {
        match self.rng.u8(..5) {
            0 | 1 => self.rng.i32(0..9).to_string(),
            _ => format!("({}){}", self.ty(), self.pick(&["n", "m"])),
        }
    }

    fn leaf(&mut self) -> String {
        const IDS: [&str; 9] = [
            "global_id(0)",
            "global_id(0)",
            "global_id(0)",
            "global_id(1)",
            "local_id(0)",
            "local_id(0)",
            "group_id(0)",
            "local_size(0)",
            "num_groups(0)",
        ];
        match (self.rng.u8(..12), self.variable()) {
            (0..7, Some(variable)) => variable,
            (0..9, _) => {
                let halo = self.pick(&["", "", "", " - 1", " + 1"]);
                format!("(({})get_{}{halo})", self.ty(), self.pick(&IDS))
            }
            (9, _) => format!("({})y[get_global_id(0) % {DATA}]", self.ty()),
            _ => self.scalar(),
        }
    }

    fn value(&mut self, depth: u32) -> String {
        let leaves = if self.plain.is_some() && depth == 1 { 4 } else { 1 };
        if depth == 0 || self.rng.u8(..5) < leaves {
            return self.leaf();
        }
        let (a, ty) = (self.value(depth - 1), self.ty());
        let b = if self.rng.bool() { self.scalar() } else { self.value(depth - 1) };
        match self.rng.u8(..23) {
            0..7 => format!("({a} {} {b})", self.pick(&["+", "-", "+", "-", "*"])),
            7..12 => {
                format!("({a} {} {b})", self.pick(&["/", "%", "/", "%", ">>", "<<", "&", "|", "^"]))
            }
            12 => format!("({a} & {})", self.pick(&["3", "7", "~3", "~1", "6"])),
            13 | 14 => format!("{}(({ty}){a}, ({ty}){b})", self.pick(&["min", "max"])),
            15 => format!("clamp(({ty}){a}, ({ty}){}, ({ty}){b})", self.scalar()),
            16 => format!("({} ? {a} : {b})", self.condition(0)),
            17 => format!("{}({ty}){a}", self.pick(&[" -", " ~", ""])),
            18 => format!("({ty})abs(({ty}){a})"),
            19 => format!("{}({a}, {b})", self.pick(&["edge", "first"])),
            20 => format!(
                "((int2)((int){a}, (int){b}).yx {} (int2)(3, 2)).y",
                self.pick(&["+", "*", "<", "/"])
            ),
            21 => format!("({{ Pair p = {{ {a}, p.a++ }}; p.a & 7; }})"),
            _ => format!("(Pair){{ {a}, {b} }}.{}", self.pick(&["a", "b"])),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let (a, b) = (self.value(1), if self.rng.bool() { self.scalar() } else { self.value(1) });
        match self.rng.u8(..9) {
            0..3 if depth > 0 => {
                format!(
                    "({} {} {})",
                    self.condition(depth - 1),
                    self.pick(&["&&", "||", "&", "|"]),
                    self.condition(0)
                )
            }
            3 => format!("{}has({a}, {b})", self.pick(&["", "!"])),
            4 if self.rng.bool() => {
                let (test, other) = (self.pick(&["<", "==", "!="]), format!("x + {b}"));
                format!("(x + {a} {test} {})", self.pick(&[&other, "out"]))
            }
            _ => format!("({a} {} {b})", self.pick(&["<", "<", "<=", ">", ">=", ">=", "==", "!="])),
        }
    }

    /// A few statements, and then a read of `x`.
    fn block(&mut self, depth: u32) -> String {
        let most = if self.plain.is_some() { 2u32.saturating_sub(2 * depth) } else { 3 - depth };
        let (known, count) = (self.variables.len(), self.rng.u32(u32::from(depth == 0)..=most));
        let mut text = String::from_iter((0..count).map(|_| self.statement(depth)));
        if !text.contains("sum +=") {
            text += &self.access();
        }
        self.variables.truncate(known);
        text
    }

    fn access(&mut self) -> String {
        let newest = self.variables.last().filter(|_| self.plain.is_some()).cloned();
        let index = newest.unwrap_or_else(|| self.value(1));
        let barrier = if self.has_barriers { "barrier(CLK_LOCAL_MEM_FENCE); " } else { "" };
        let read = match self.rng.u8(..24) {
            0 | 1 => format!("peek(x - w, {index})"),
            2 | 3 => format!("vload2({index}, x - w).y"),
            4 | 5 => format!("((global const uint *)(x - w))[{index}]"),
            // The guarded text limits a huge step, and counts other bytes than the source in a step over pointers.
            6 => format!("(x - w - (n << 56))[(n << 56) + {index}]"),
            7 => {
                format!("*(global const uchar *)((global const uchar *global *)(x - w) + {index})")
            }
            _ => format!("x[(long){index} - w]"),
        };
        format!("{barrier}sum += {read};\n")
    }

    fn statement(&mut self, depth: u32) -> String {
        let (name, ty) = (self.name(), self.ty());
        let jump =
            if self.is_in_loop { self.pick(&["break", "continue", "return"]) } else { "return" };
        match (self.rng.u8(..if depth < 2 { 14 } else { 8 }), self.variable()) {
            (0 | 1, Some(variable)) => {
                let change = format!(
                    "{variable} {} {};\n",
                    self.pick(&["=", "+=", "-=", "/="]),
                    self.value(1)
                );
                if self.rng.bool() { change } else { format!("if {} {change}", self.test()) }
            }
            (0..5, _) => {
                let text = format!("{ty} {name} = {};\n", self.value(2));
                self.variables.push(name);
                text
            }
            (5 | 6, _) => format!("if {} {jump};\n", self.test()),
            (7, _) => format!(
                "bool {name} = {}; if ({name}) {name} = {}; if (!{name}) {jump};\n",
                self.condition(0),
                self.condition(0)
            ),
            (8 | 9, _) => format!("if {} {{\n{}}}\n", self.test(), self.block(depth + 1)),
            (10, _) => {
                let (start, count, by) = (self.value(1), self.scalar(), self.rng.i32(1..4));
                let test = self.pick(&["<", "<=", "!="]);
                format!(
                    "for (global const uchar *{name} = x - w + {start}, *end = {name} + {count}; {name} {test} end; {name} += {by}) \
                    {{ if (++fuel > 60) break; sum += *{name}; }}\n"
                )
            }
            _ => self.repeat(name, ty, depth),
        }
    }

    fn test(&mut self) -> String {
        let depth = u32::from(self.plain.is_none() || self.rng.bool());
        format!("({})", self.condition(depth))
    }

    /// A loop. Fuel ends it if its test does not, and the prover knows no bound on the fuel.
    fn repeat(&mut self, name: String, ty: &str, depth: u32) -> String {
        let (start, limit) =
            (self.value(1), if self.rng.bool() { self.scalar() } else { self.value(1) });
        let by = if self.rng.bool() { "1".into() } else { self.leaf() };
        let (test, step) = match self.rng.u8(..8) {
            0..4 => (self.pick(&["<", "<", "<=", "!="]), format!("+= {by}")),
            4 | 5 => (self.pick(&[">", ">=", "!="]), format!("-= {by}")),
            6 => (self.pick(&[">", ">="]), self.pick(&[">>= 1", "/= 2"]).into()),
            _ => (self.pick(&["<", "<="]), self.pick(&["<<= 1", "*= 3"]).into()),
        };
        self.variables.push(name.clone());
        let outer = std::mem::replace(&mut self.is_in_loop, true);
        let body = format!("{{ if (++fuel > 60) break;\n{}}}", self.block(depth + 1));
        self.is_in_loop = outer;
        match self.rng.u8(..5) {
            0 => format!(
                "{ty} {name} = {start}; do {body} while (({name} {step}) {test} {limit});\n"
            ),
            _ => format!(
                "{ty} {name} = {start}; for (; {name} {test} {limit}; {name} {step}) {body}\n"
            ),
        }
    }
}
