//! Finds two different types under one C name, at compile time.

use super::compare::compare;
use super::constant::each;
use super::layout::{Kind, Layout, Name};
use super::message::{Message, equal};

/// The most named types that one struct or one kernel can bring along.
const CAPACITY: usize = 1024;

/// A type that a C source defines itself. It can have one entry for each way that devices read it.
pub struct Defined {
    /// Its typedef or tag.
    pub name: &'static str,
    /// C text that names it.
    pub spelling: &'static str,
    /// Its layout, or why Rust can have none like it.
    pub layout: Result<&'static Layout, &'static str>,
    /// Where it is defined.
    pub place: &'static str,
    /// The byte of the source at which it is defined.
    pub offset: usize,
}

impl Defined {
    /// The first definition of `name` among `all` that has the layout `rust`.
    pub(crate) const fn matching(
        all: &'static [Self],
        name: &str,
        rust: &Layout,
    ) -> Option<&'static Self> {
        each!(defined in all => {
            if equal(defined.name, name)
                && let Ok(c) = defined.layout
                && compare(c, rust).is_none()
            {
                return Some(defined);
            }
        });
        None
    }
}

/// Whether `part`, inside the type called `owner`, is there as one of a kernel's type arguments.
pub(crate) const fn is_callers(part: &Layout, owner: &Name, callers: &[&Layout]) -> bool {
    const fn holds(layouts: &[&Layout], wanted: &Layout) -> bool {
        each!(layout in layouts => {
            if layout.fingerprint == wanted.fingerprint {
                return true;
            }
        });
        false
    }
    each!(argument in owner.types => {
        // The argument may be an array of it.
        let mut inner = *argument;
        while let (false, Kind::Array(element, _) | Kind::Realigned(element)) = (inner.fingerprint == part.fingerprint, inner.kind) {
            inner = element;
        }
        if inner.fingerprint == part.fingerprint {
            return holds(callers, part);
        }
    });
    false
}

/// The typedefs that one program will have.
pub(crate) struct Namespace<'a> {
    /// The fingerprints of each name and of its type.
    entries: [(u64, u64); CAPACITY],
    len: usize,
    defined: &'static [Defined],
    /// These get reserved names, and so collide with nothing.
    callers: &'a [&'a Layout],
    /// The byte of the source at which the type being added is first used.
    pub first_use: usize,
}

impl<'a> Namespace<'a> {
    pub const fn new(defined: &'static [Defined], callers: &'a [&'a Layout]) -> Self {
        Self { entries: [(0, 0); CAPACITY], len: 0, defined, callers, first_use: usize::MAX }
    }

    /// Adds the typedef `name` for `layout`.
    #[track_caller]
    pub const fn claim(&mut self, name: &Name, layout: &Layout) {
        let key = name.fingerprint();
        each!(entry in self.entries.split_at(self.len).0 => {
            if entry.0 == key && entry.1 != layout.fingerprint {
                let mut message = Message::new();
                message.text("two different types are both called ").code(name.text).text(" in OpenCL C; ");
                message.text("give one of them another name with `#[cl(name = \"…\")]`").fail();
            }
        });
        assert!(self.len < CAPACITY, "the limit on typedefs in one program (1024) is exceeded");
        self.entries[self.len] = (key, layout.fingerprint);
        self.len += 1;
    }

    /// Whether `layout` has a name already. It keeps the first that it is given.
    const fn holds(&self, layout: &Layout) -> bool {
        each!(entry in self.entries.split_at(self.len).0 => {
            if entry.1 == layout.fingerprint {
                return true;
            }
        });
        false
    }

    /// Adds `layout` under its own name, and whatever is inside it.
    #[track_caller]
    pub const fn add_parts_of(&mut self, layout: &Layout) {
        if let Some(name) = layout.name() {
            self.claim(name, layout);
        }
        self.add_inside(layout, &Name::new(""));
    }

    /// Adds the named types inside `layout`, which is a part of `owner`.
    #[track_caller]
    pub const fn add_inside(&mut self, layout: &Layout, owner: &Name) {
        match &layout.kind {
            Kind::Record(record) => {
                each!(field in record.fields => {
                    if field.name.is_empty() {
                        self.add_inside(field.layout, &record.name);
                    } else {
                        self.add(field.layout, &record.name);
                    }
                });
            }
            Kind::Alias(name, inner, _) => self.add(inner, name),
            Kind::Array(inner, _) | Kind::Realigned(inner) => self.add(inner, owner),
            _ => {}
        }
    }

    /// Adds `layout`, a part of `owner`, unless the source defines it. Then the two must agree.
    #[track_caller]
    pub const fn add(&mut self, layout: &Layout, owner: &Name) {
        if is_callers(layout, owner, self.callers) {
            return;
        }
        if let Some(name) = layout.name() {
            if self.holds(layout) || self.is_defined(name, layout) {
                return;
            }
            self.claim(name, layout);
        }
        self.add_inside(layout, owner);
    }

    #[track_caller]
    const fn is_defined(&self, name: &Name, rust: &Layout) -> bool {
        if name.is_generic() {
            return false;
        }
        let agreeing = Defined::matching(self.defined, name.text, rust);
        each!(defined in self.defined => {
            if !equal(defined.name, name.text) {
                continue;
            }
            if agreeing.is_some() && defined.offset < self.first_use {
                return true;
            }
            let mut message = Message::new();
            message.text("a struct from Rust holds a ").code(name.text).text(", which the C source defines at ");
            message.text(defined.place);
            match defined.layout {
                _ if agreeing.is_some() => message.text(", after it has used that struct; move the definition up"),
                Ok(c) => match compare(c, rust) {
                    Some(mismatch) => mismatch.explain(message.text(" in another way: ")),
                    None => &mut message,
                },
                Err(why) => message.text(" in a way that Rust cannot share: ").text(why),
            };
            message.fail();
        });
        false
    }
}
