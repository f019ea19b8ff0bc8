//! clang and this crate agree on which bodies are valid, and on the types and values of expressions.

use std::fmt::Write;

use cl_syntax::Dialect;
use cl_syntax::tree::{Expr, ExprKind, Stmt, StmtKind, Tree};
use fastrand::Rng;

use crate::oracle::compile;
use crate::reading::{awaiting, mistake, tree};

const INTEGERS: [&str; 8] = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
const OPERATORS: &str = "+ - * / % & | ^ << >> < <= > >= == != && ||";

fn pick<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    rng.choice(Vec::from_iter(words.split(' '))).unwrap()
}

/// An expression of scalars, whose operands are among `leaves`.
fn scalar(rng: &mut Rng, leaves: &str, depth: u32) -> String {
    let Some(depth) = depth.checked_sub(1) else { return pick(rng, leaves).into() };
    let [a, b, c] = [(); 3].map(|()| {
        let depth = rng.u32(..=depth);
        scalar(rng, leaves, depth)
    });
    match rng.u32(..8) {
        0 => format!("({} {a})", pick(rng, "+ - ~ !")),
        1 => format!(
            "(({}){a})",
            rng.choice(INTEGERS.iter().chain(&["bool"]).collect::<Vec<_>>()).unwrap()
        ),
        // clang takes no floating-point condition here.
        2 => format!("(!{a} ? {b} : {c})"),
        _ => format!("({a} {} {b})", pick(rng, OPERATORS)),
    }
}

/// The value that is the last statement of each function without a mistake, with the function's index.
fn values(tree: &Tree) -> impl Iterator<Item = (usize, &Expr)> {
    tree.functions().enumerate().filter_map(|(index, id)| {
        match tree[id].body.as_ref()?.as_ref().ok()?.statements.last()? {
            Stmt { kind: StmtKind::Expr(value), .. } => Some((index, &tree[*value])),
            _ => None,
        }
    })
}

/// Reads each of `expressions` in a function with `parameters`, and has clang confirm every type and
/// every folded value. Returns how many of the expressions this crate has accepted.
#[track_caller]
fn confirm(parameters: &str, expressions: &[String]) -> usize {
    let function =
        |index: usize, body: &str| format!("void f{index}({parameters}) {{ {body}; }}\n");
    let text = String::from_iter(expressions.iter().enumerate().map(|(i, one)| function(i, one)));
    let (tree, mut claims) = (tree(&text, 200, Dialect::default()).unwrap(), String::new());
    for (index, value) in values(&tree) {
        let (one, ty) = (&expressions[index], &value.ty.ty);
        let mut claim = format!("__builtin_types_compatible_p(__typeof__({one}), {ty})");
        if let Some(integer) = value.integer().filter(|_| parameters.is_empty()) {
            write!(claim, " && (ulong){one} == {}UL", integer as u64).unwrap();
        }
        assert!(!matches!(value.kind, ExprKind::Open(_)), "{one}");
        claims += &function(index, &format!("_Static_assert({claim}, \"\")"));
    }
    compile(&claims).unwrap_or_else(|errors| panic!("{errors}"));
    values(&tree).count()
}

#[test]
fn unusual_bodies_are_accepted_by_both() {
    let text = include_str!("cases/bodies.cl");
    compile(text).unwrap_or_else(|errors| panic!("{errors}"));
    let generic = Dialect {
        answers: vec![("defined(__opencl_c_generic_address_space)".into(), true)],
        ..Dialect::default()
    };
    for (standard, dialect) in
        [(120, Dialect::default()), (200, Dialect::default()), (300, generic), (200, awaiting())]
    {
        assert_eq!(mistake(text, standard, dialect), None);
    }
}

#[test]
fn folded_constants_agree() {
    let leaves = "0 1 3 31 33 64 255 2u 0x80000000 4294967295 7L 0xffffffffffffffffUL 'a' '\\377' \
        true sizeof(int3) (int)2.75f";
    let mut rng = Rng::with_seed(1);
    let all = Vec::from_iter((0..3000).map(|_| scalar(&mut rng, leaves, 3)));
    assert_eq!(confirm("", &all), all.len());
}

#[test]
fn the_types_of_operators_on_scalars_agree() {
    let parameters = "bool a, char b, uchar c, short d, ushort e, int f, uint g, long h, ulong i, \
        float j, double k, size_t l";
    let mut rng = Rng::with_seed(2);
    let all = Vec::from_iter((0..2000).map(|_| scalar(&mut rng, "a b c d e f g h i j k l", 2)));
    assert!(confirm(parameters, &all) > 1500);
}

#[test]
fn the_types_of_operators_on_vectors_agree() {
    for scalar in INTEGERS.into_iter().chain(["float", "double"]) {
        let mut all = Vec::from_iter(["-v", "~v", "!v", "v < v ? v : s", "v.zx"].map(String::from));
        for operator in OPERATORS.split(' ') {
            all.extend(
                [("v", "v"), ("v", "s"), ("s", "v")].map(|(a, b)| format!("{a} {operator} {b}")),
            );
        }
        let refused = all.len() - confirm(&format!("{scalar}3 v, {scalar} s"), &all);
        // No scalar is shifted by a vector, and seven of the operators take only integers.
        assert_eq!(refused, if INTEGERS.contains(&scalar) { 2 } else { 19 }, "{scalar}");
    }
}

#[test]
fn mistakes_are_refused_by_both() {
    for body in [
        "i4 * 1.5f",
        "i4 + f4",
        "f4 = i4",
        "(int2)(1, 2, 3)",
        "f4.xx = 1",
        "f4.s4",
        "&f4.x",
        "if (i4) ;",
        "*c = 1",
        "g = l",
        "g + g",
        "1 = 2",
        "i4()",
        "break",
        "case 1: ;",
        "goto none",
        "a: a: ;",
        "int a[i4.x]",
        "return 1",
        "sin(1.0f, 2.0f)",
        "convert_int2(f4)",
        "as_int(f4)",
        "int a; float a",
        "int g",
        "switch (*g) { case 1: case 2 - 1: ; }",
        "switch (*g) { default: default: ; }",
        "void v",
        "struct Absent s",
    ] {
        let text = format!(
            "void f(int4 i4, float4 f4, global int *g, local int *l, constant int *c) {{ {body}; }}"
        );
        assert!(compile(&text).is_err(), "{body}");
        assert!(mistake(&text, 200, Dialect::default()).is_some(), "{body}");
    }
}
