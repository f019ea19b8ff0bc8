//! The one writer of prototypes and static assertions.
//!
//! Its text is part of the key of the runtime's disk cache. A change to the wording makes every
//! user's programs compile once more.

use std::fmt::Display;

/// C text that compiles only if each claim that was added to it is true.
///
/// Each claim has a *subject*: the words that tell a user what is wrong if the claim is false.
pub struct Assertions {
    text: String,
    /// For each line of `text`, the subject of the claim on it.
    subjects: Vec<Option<String>>,
    message: fn(&str) -> String,
}

impl Assertions {
    /// `message` turns a subject into the C string literal that the compiler is to print.
    pub fn new(message: fn(&str) -> String) -> Self {
        Self { text: String::new(), subjects: Vec::new(), message }
    }

    /// The C text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The subject of the claim on this line of the text, counted from 1.
    pub fn subject_at(&self, line: usize) -> Option<&str> {
        self.subjects.get(line.checked_sub(1)?)?.as_deref()
    }

    /// Adds one line that claims nothing, such as a directive.
    pub fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
        self.subjects.push(None);
    }

    /// Claims that a constant expression is true.
    pub fn holds(&mut self, condition: &str, subject: &str) {
        self.text += &format!("_Static_assert({condition}, {});\n", (self.message)(subject));
        self.subjects.push(Some(subject.into()));
    }

    /// Claims the value of a macro, an enum constant or a `constant` variable.
    pub fn value(&mut self, name: &str, value: &str, subject: &str) {
        // NVIDIA's compiler takes a variable for a constant only behind this built-in function.
        self.holds(&format!("__builtin_constant_p(1) ? ({name}) == {value} : 0"), subject);
    }

    /// Claims the size of a type.
    pub fn size(&mut self, ty: &str, bytes: impl Display, subject: &str) {
        self.holds(&format!("sizeof({ty}) == {bytes}"), subject);
    }

    /// Claims the alignment of a type.
    pub fn align(&mut self, ty: &str, bytes: impl Display, subject: &str) {
        self.holds(&format!("__alignof__({ty}) == {bytes}"), subject);
    }

    /// Claims the offset of `member`, which is a path such as `a.b[0].c`, in the type `whole`.
    pub fn offset(&mut self, whole: &str, member: &str, bytes: impl Display, subject: &str) {
        self.holds(&format!("__builtin_offsetof({whole}, {member}) == {bytes}"), subject);
    }

    /// Claims the offset and the size of a member. Its subject is its path.
    pub fn member(&mut self, whole: &str, member: &str, offset: impl Display, size: impl Display) {
        // Joined by `&&`, the two claims would earn a warning from clang.
        let subject = format!("{whole}.{member}");
        self.offset(whole, member, offset, &subject);
        self.size(&format!("(({whole}*)0)->{member}"), size, &subject);
    }

    /// Claims that a member has the type `ty`.
    pub fn member_type(&mut self, whole: &str, member: &str, ty: &str, subject: &str) {
        let actual = format!("__typeof__((({whole}*)0)->{member})");
        self.holds(&format!("__builtin_types_compatible_p({actual}, {ty})"), subject);
    }

    /// Claims the parameters of a kernel, each written as a declaration without a name.
    ///
    /// The compiler refuses a prototype that differs from the kernel's definition.
    pub fn prototype(&mut self, kernel: &str, parameters: &[String]) {
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        // A name in parentheses would be safe from macros, but NVIDIA's compiler takes it for
        // another kernel's. So the caller has to undefine the source's macros first.
        self.line(&format!("kernel void {kernel}({parameters});"));
    }
}
