//! Writes the text of a random kernel.
//!
//! All arithmetic is unsigned, each index is reduced to its bounds, and a work-item writes only its
//! own part of shared memory. So a kernel is defined for all inputs, unless a planted fault is set
//! off.

use fastrand::Rng;

pub const GROUP: usize = 4;
/// The elements of `x` that each work-item owns.
pub const ROOM: usize = 8;
/// The length of `y`.
pub const INPUTS: usize = 16;

/// The most calls of `pass`. PoCL 3 is very slow to compile a dozen of them under conditions.
const PASSES: usize = 3;

/// What the conditions around a kernel's barriers rest on.
#[derive(Clone, Copy, PartialEq)]
pub enum Barriers {
    None,
    /// Constants and the group's id, so that no barrier needs a vote.
    Uniform,
    /// Also `y`, which is the same for the whole group, though no analysis can tell.
    FromData,
}

const HELPERS: &str = "typedef struct { uchar tag; uint a[3]; ushort2 pair; } Item;
typedef struct { global uint *to; uint *own; } View;
constant uint table[5] = {3, 1, 4, 1, 5};
global uint *ahead(global uint *p, uint by) { return p + by; }
uint sum(const uint *p, uint count) { uint s = 0; while (count--) s += *p++; return s; }
Item changed(Item item, uint v) { item.a[v % 3] ^= v; item.tag++; return item; }
uint pass(local uint *tile, uint token, uint v) {
    uint me = get_local_id(0), next = (me + 1) % 4;
#ifdef barrier_free
    return v ^ (4 * token + next);
#else
    tile[me] = 4 * token + me;
    barrier(CLK_LOCAL_MEM_FENCE);
    v ^= tile[next];
    barrier(CLK_LOCAL_MEM_FENCE);
    return v;
#endif
}";

/// Turns a kernel into one that gives the same result without barriers.
///
/// PoCL 7.1 aborts on some unchecked kernels with barriers under conditions, so those are no
/// reference.
pub const BARRIER_FREE: &str = "#define barrier_free\n#undef barrier\n#define barrier(flags)\n";

const START: &str = "local uint tile[4], rows[4][2];
uint me = get_local_id(0), a = y[me], b = y[me + 4], c = get_global_id(0);
uint own[4] = {a, b}, grid[2][3] = {{c}, {1, 2, b}}, *p = own;
global uint *out = (global uint *)x + 8 * c;
uint4 v = (uint4)(a, b, c, 7);
uint3 w = v.zyx;
Item items[2] = {{1, {a}}, {2, {b, c}, (ushort2)(5)}};
View view = {out, grid[1]};
rows[me][0] = rows[me][1] = b;";

const END: &str =
    "out[0] ^= a + 3 * b + 5 * c + 7 * sum(own, 4) + sum(grid[0], 3) + sum(grid[1], 3);
out[1] ^= v.x + 3 * v.y + 5 * v.z + 7 * v.w + w.x + 3 * w.y + 5 * w.z + rows[me][0] - rows[me][1];
out[2] ^= items[0].tag + sum(items[0].a, 3) + sum(items[1].a, 3) + items[1].pair.y;";

/// Places with `#` for an index. Each has the count of its valid indices, and an index that is a
/// fault.
const WRITABLE: &[(&str, usize, i32)] = &[
    ("out[#]", 8, 64),
    ("*(out + #)", 8, -57),
    ("*ahead(out, #)", 8, 64),
    ("view.to[#]", 8, 64),
    ("view.own[#]", 3, 4),
    ("((global uchar *)out)[#]", 32, 256),
    ("own[#]", 4, 4),
    ("p[#]", 2, -3),
    ("((uchar *)own)[#]", 16, 16),
    ("grid[1][#]", 3, 3),
    ("grid[#][2]", 2, 2),
    ("rows[me][#]", 2, 2),
    ("items[#].tag", 2, -1),
    ("items[#].pair.y", 2, 2),
    ("(items + 1)->a[#]", 3, 3),
    ("v[#]", 4, 4),
    ("w[#]", 3, 3),
];
const READABLE: &[(&str, usize, i32)] = &[
    ("y[#]", 16, 16),
    ("(y + 16)[-1 - (int)(#)]", 16, -1),
    ("table[#]", 5, 5),
    ("vload3(#, y).z", 5, 5),
    ("((global const int4 *)y)[#].w", 4, 4),
    ("((global const uchar *)y)[#]", 64, 64),
    ("changed(items[#], a).a[1]", 2, 2),
];

pub struct Source {
    rng: Rng,
    barriers: Barriers,
    text: String,
    /// For each planted fault, words of its message.
    planted: Vec<&'static str>,
    loops: usize,
    passes: usize,
}

/// What is known of the place of a statement.
#[derive(Clone, Copy)]
struct Scope {
    depth: usize,
    /// Whether all work-items of a group come here together.
    is_together: bool,
    /// Whether some work-item is sure to come here.
    is_certain: bool,
    /// Whether a `break` or a `continue` may leave the innermost loop from here.
    may_leave: bool,
}

impl Source {
    /// The text, and words of the message of each planted fault.
    pub fn generate(rng: Rng, barriers: Barriers) -> (String, Vec<&'static str>) {
        let mut source =
            Self { rng, barriers, text: String::new(), planted: Vec::new(), loops: 0, passes: 0 };
        let is_together = barriers != Barriers::None;
        let scope = Scope { depth: 0, is_together, is_certain: true, may_leave: false };
        for _ in 0..3 {
            source.compound(scope);
            source.simple();
            source.plant(scope);
        }
        (crate::harness::kernel(HELPERS, &format!("{START}\n{}{END}", source.text)), source.planted)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    /// Adds `form`, with a value for each `$` and a place for each `@`.
    fn fill(&mut self, form: &str) {
        let line = self.filled(form, 2);
        self.line(&line);
    }

    fn filled(&mut self, form: &str, depth: usize) -> String {
        let part = |letter| match letter {
            '$' => self.value(depth),
            '@' => self.place(WRITABLE, depth.min(1)),
            _ => letter.into(),
        };
        form.chars().map(part).collect()
    }

    fn place(&mut self, places: &[(&str, usize, i32)], depth: usize) -> String {
        let (form, count, _) = self.pick(places);
        let index = match self.rng.u8(..4) {
            0 => self.rng.usize(..count).to_string(),
            1 => format!("(int)({} % {count})", self.value(depth)),
            _ => format!("{} % {count}", self.value(depth)),
        };
        format!("({})", form.replace('#', &index))
    }

    /// A `uint` without effects.
    fn value(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.pick(&["a", "b", "c", "me", "v.w", "w.y", "3u", "0xfffffff1u"]).into();
        };
        let forms = [
            "($ + $)",
            "($ - $)",
            "($ * $)",
            "($ ^ $)",
            "($ >> $)",
            "($ / ($ | 1))",
            "(uint)((int)$ % (int)($ % 9 + 1))",
            "(uint)((int)$ < (int)$)",
            "(uint)($ & 1 && $ & 2)",
            "($ & 2 ? $ : $)",
            "(uint)(char)$",
            "(uint)(($ & 255) * 0.25f)",
            "(v * $).z",
            "min($, $)",
            "sum(own, $ % 5)",
            "(uint)(ahead(out, $ % 8) - out)",
        ];
        match self.rng.u8(..5) {
            0 => format!("(uint){}", self.place(READABLE, depth)),
            1 => format!("(uint){}", self.place(WRITABLE, depth)),
            _ => {
                let form = self.pick(&forms);
                self.filled(form, depth)
            }
        }
    }

    /// A value below 3. It is the same for a whole group if the scope must stay together.
    fn selector(&mut self, scope: Scope) -> String {
        let turn = if scope.may_leave { format!("i{}", scope.depth) } else { "0".into() };
        let salt = self.rng.usize(..INPUTS);
        match self.barriers {
            _ if !scope.is_together => format!("{} % 3", self.value(1)),
            Barriers::FromData => {
                format!("(uint)y[(get_group_id(0) + {salt} + {turn} + me / 999) % 16] % 3")
            }
            _ => format!("(get_group_id(0) + {salt} + {turn}) % 3"),
        }
    }

    fn block(&mut self, scope: Scope) {
        for _ in 0..self.rng.usize(1..4) {
            match self.rng.u8(..10) {
                0..4 if scope.depth < 2 => self.compound(scope),
                4..7 if scope.is_together && self.passes < PASSES => {
                    self.passes += 1;
                    let (salt, token) = (3 * self.passes, self.selector(scope));
                    self.fill(&format!("a += pass(tile, {salt} + {token}, $);"));
                }
                7 if scope.is_certain => self.plant(scope),
                8 | 9 if scope.may_leave => {
                    let (test, jump) = (self.selector(scope), self.pick(&["break", "continue"]));
                    self.line(&format!("if ({test} == 0) {jump};"));
                }
                _ => self.simple(),
            }
        }
    }

    fn simple(&mut self) {
        let form = self.pick(&[
            "@ = $;",
            "@ += $;",
            "@ ^= $;",
            "@--;",
            "a = $;",
            "{ uint old = @++; b += old; }",
            "c += a & 1 ? b++ : 2;",
            "v.wy += (uint2)($, $);",
            "w = w.zxy + $;",
            "p = $ & 1 ? own + $ % 3 : grid[0];",
            "view.own = $ & 1 ? own : grid[1];",
            "items[$ & 1] = changed(items[0], $);",
            "vstore3(w, $ & 1, out);",
            "atomic_add(out + $ % 8, $);",
        ]);
        self.fill(form);
    }

    fn compound(&mut self, outer: Scope) {
        let (depth, is_together) = (outer.depth + 1, outer.is_together && self.rng.u8(..4) > 0);
        let selector = self.selector(Scope { is_together, ..outer });
        let inner = Scope { depth, is_together, is_certain: false, may_leave: false };
        match self.rng.u8(..6) {
            0 | 1 => {
                self.line(&format!("if ({selector}) {{"));
                self.block(inner);
                self.line("} else {");
                self.block(inner);
            }
            2 => {
                self.line(&format!("switch ({selector}) {{"));
                for label in ["case 0:;", "default:;", "case 1:;"] {
                    self.line(label);
                    self.block(inner);
                    let end = self.pick(&["break;", ""]);
                    self.line(end);
                }
            }
            _ => {
                self.loops += 1;
                let (i, end) = (format!("i{depth}"), format!("end{}", self.loops));
                let limit = self.pick(&["3", &end]);
                self.line(&format!("uint {end} = 1 + {selector};"));
                self.line(&format!("for (uint {i} = 0; {i} < {limit}; {i}++) {{"));
                // Nothing can leave the loop before this part of its first turn.
                self.block(Scope { is_certain: outer.is_certain, ..inner });
                self.block(Scope { may_leave: true, ..inner });
            }
        }
        self.line("}");
    }

    /// Adds a line that is clean unless `n` is its number.
    fn plant(&mut self, scope: Scope) {
        let n = self.planted.len() + 1;
        let kind = self.rng.u8(..5);
        let (line, words) = if kind == 0 && scope.is_together && self.barriers == Barriers::FromData
        {
            (format!("if (n != {n} || me != 2) barrier(CLK_LOCAL_MEM_FENCE);"), "only a part")
        } else {
            let (form, count, bad) = self.pick(if kind < 3 { WRITABLE } else { READABLE });
            let index = format!("(n == {n} ? {bad} : (int)({} % {count}))", self.value(1));
            let place = form.replace('#', &index);
            match kind < 3 {
                true => (format!("{place} = {};", self.value(1)), "it writes"),
                false => (format!("b += {place};"), "it reads"),
            }
        };
        self.line(&format!("{line} // {n}"));
        self.planted.push(words);
    }
}
