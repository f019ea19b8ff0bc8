//! Bodies past a limit are refused by name, and large ones within the limits are read quickly.

mod reading;

use std::time::{Duration, Instant};

use cl_syntax::{Dialect, limits};
use reading::{awaiting, mistake};

const MANY: usize = 30_000;
/// Work in proportion to `MANY` takes about a second, and work in proportion to its square takes minutes.
const PATIENCE: Duration = Duration::from_secs(20);

#[track_caller]
fn outcome(text: &str, dialect: Dialect) -> Option<String> {
    let start = Instant::now();
    let outcome = mistake(text, 120, dialect);
    assert!(
        start.elapsed() < PATIENCE,
        "{:?} for {}",
        start.elapsed(),
        &text[..text.len().min(80)]
    );
    outcome
}

fn in_body(body: &str) -> String {
    format!("int f(int a, int *p, int4 v) {{ {body}; }}")
}

#[track_caller]
fn assert_refused(text: &str, limit: &str) {
    let error = outcome(text, Dialect::default()).expect("the text was accepted");
    assert!(error.contains(&format!("the limit on {limit} (")), "{error}");
    assert!(error.len() < 3000, "the message has {} bytes", error.len());
}

/// `count` lines made from `template`, in which `@` is a number and `$` the one before it.
fn numbered(template: &str, count: usize) -> String {
    let line = |n: usize| template.replace('@', &n.to_string()).replace('$', &(n - 1).to_string());
    (1..=count).map(|n| line(n) + "\n").collect()
}

fn nested(opening: &str, inside: &str, closing: &str, depth: usize) -> String {
    in_body(&[&opening.repeat(depth), inside, &closing.repeat(depth)].concat())
}

#[test]
fn every_recursion_in_a_body_meets_the_nesting_limit() {
    for opening in [
        "if (a) ",
        "while (a) ",
        "for (;;) ",
        "do ",
        "switch (a) ",
        "if (a) ; else while (a) ",
        "- ",
        "* ",
        "++ ",
        "(int)",
        "(int4)",
        "sizeof ",
        "a = ",
        "a ? a : ",
        "__extension__ ",
    ] {
        assert_refused(&nested(opening, "a", "", MANY), "nesting");
    }
    for (opening, closing) in
        [("({", ";})"), ("p[", "]"), ("abs(", ")"), ("(int){", "}"), ("(int4)(", ")")]
    {
        assert_refused(&nested(opening, "a", closing, MANY), "nesting");
    }
}

#[test]
fn long_chains_of_operators_are_refused() {
    for link in [" + a", ", a", " && a"] {
        assert_refused(&nested("", "a", link, MANY), "operators in a chain");
        assert_eq!(outcome(&nested("", "a", link, 1000), Dialect::default()), None);
    }
}

#[test]
fn a_chain_of_else_if_has_a_limit_of_its_own() {
    let chain = |links| in_body(&format!("if (a) ; {}", "else if (a) a++; ".repeat(links)));
    assert_eq!(outcome(&chain(limits::BRANCHES), Dialect::default()), None);
    assert_refused(&chain(limits::BRANCHES + 1), "`else if`s in a chain");
    let inner = format!("if (a) ; {} else {{", "else if (a) ; ".repeat(1000));
    assert_refused(&nested(&inner, "a;", "}", 3), "`else if`s in a chain");
}

#[test]
fn types_that_grow_through_typeof_meet_the_nesting_limit() {
    assert_refused(
        &in_body(&format!("int p0; {}", numbered("__typeof__(&p$) p@;", MANY))),
        "nesting",
    );
}

#[test]
fn overloads_have_a_limit() {
    let text =
        numbered("struct S@ { int a; }; __attribute__((overloadable)) void f(struct S@ s);", 2000);
    assert_refused(&text, "overloads of one name");
}

#[test]
fn nothing_that_nests_is_read_twice_at_each_level() {
    for (opening, closing) in [
        ("({ int b = ", "; b; })"),
        ("(int4)(", ", 1, 2, 3).x"),
        ("(int4)(", ").x"),
        ("(__typeof__(", "))1"),
        ("({ __attribute__((aligned(4 * !!sizeof(", ")))) int b; 1; })"),
        ("({ __attribute__((opencl_unroll_hint(sizeof(", ")))) for (;;); 1; })"),
        ("p[", "]++"),
    ] {
        assert_eq!(outcome(&nested(opening, "1", closing, 24), Dialect::default()), None);
    }
}

#[test]
fn a_huge_designator_takes_no_memory() {
    for array in
        ["b[] = {[1L << 40] = 1, 2}", "b[1L << 30][1L << 30] = {1}", "b[] = {[~0UL] = 1, 2}"]
    {
        outcome(&in_body(&format!("int {array}; sizeof b")), Dialect::default());
    }
}

#[test]
fn long_lists_are_read_quickly() {
    let fields = format!("struct {{ {} }} s;", numbered("int m@;", MANY));
    for text in [
        in_body(&numbered("int b@ = a; l@: goto l@;", MANY)),
        in_body(&format!("switch (a) {{ {} }}", numbered("case @:", MANY))),
        in_body(&format!("int b[] = {{ {} }}", numbered("[@] = @,", MANY))),
        in_body(&(fields + &numbered("s.m@;", MANY))),
        numbered("void f@() {\n#pragma unroll\nfor (;;); }", MANY),
    ] {
        assert_eq!(outcome(&text, Dialect::default()), None);
    }
}

#[test]
fn many_unknown_names_are_read_quickly() {
    for body in ["a = NAME@;", "Type@ b@;", "Body b@; b@.field@;"] {
        assert_eq!(outcome(&in_body(&numbered(body, MANY)), awaiting()), None);
    }
    let deep = format!("b{};", ".field".repeat(4000));
    assert_eq!(outcome(&in_body(&format!("Body b; {}", deep.repeat(30))), awaiting()), None);
    let functions = numbered("void function@() { functiom@(); }", MANY / 10);
    assert!(outcome(&functions, Dialect::default()).is_some());
}
