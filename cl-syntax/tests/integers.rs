//! Macros and enum constants whose values Rust can be given.

mod reading;

use reading::unit;

#[track_caller]
fn integers(text: &str) -> Vec<String> {
    let integers = unit(text).integers.into_iter();
    let mut lines: Vec<_> =
        integers.map(|one| format!("{} {} {}", one.name, one.ty.name(), one.value)).collect();
    lines.sort();
    lines
}

#[test]
fn an_integer_has_the_type_that_c_gives_it() {
    let text = "#define A -1\n#define B 0x80000000\n#define C 2147483648\n#define D (1UL << 63)";
    assert_eq!(
        integers(text),
        ["A int -1", "B uint 2147483648", "C long 2147483648", "D ulong 9223372036854775808"]
    );
}

#[test]
fn an_integer_may_rest_on_macros_enums_and_sizes() {
    let text = "#define TWICE(x) (2 * (x))\n#define A TWICE(B + E)\n#define B (int)sizeof(S)
                enum { E = 3 }; typedef struct { char c; int i; } S;";
    assert_eq!(integers(text), ["A int 22", "B int 8"]);
}

#[test]
fn other_macros_are_left_out() {
    let text = "#define EMPTY\n#define REAL 1.5f\n#define TEXT \"1\"\n#define TYPE int
                #define LIST 1, 2\n#define LATE (n + 1)\n#define HERE __LINE__\n#define BAD (1 / 0)
                #define GONE 1\n#undef GONE\n#define CALL() 1\n#define KEPT 1";
    assert_eq!(integers(text), ["KEPT int 1"]);
}

#[test]
fn enum_constants_count_on_from_the_last_value() {
    let unit = unit("enum E { A, B = -2, C, D = UNDEFINED, F };");
    let values = unit.enums[0].constants.iter().map(|(_, value)| *value);
    assert_eq!(Vec::from_iter(values), [Some(0), Some(-2), Some(-1), None, None]);
}
