//! What the tree holds for a body, with and without the types that Rust gives.

mod reading;

use cl_syntax::Dialect;
use cl_syntax::tree::{Body, ExprKind, Node, StmtKind, Tree};
use reading::{awaiting, mistake, mistakes, tree};

#[track_caller]
fn read(text: &str, dialect: Dialect) -> Tree {
    let tree = tree(text, 120, dialect).unwrap();
    assert_eq!(mistakes(&tree), [""; 0]);
    tree
}

fn last_body(tree: &Tree) -> &Body {
    tree[tree.functions().last().unwrap()].body.as_ref().unwrap().as_ref().unwrap()
}

/// What `describe` says of the nodes of the last function in `text`.
#[track_caller]
fn collect<T>(text: &str, describe: impl Fn(&Tree, Node) -> Option<T>) -> Vec<T> {
    let (tree, mut found) = (read(text, Dialect::default()), Vec::new());
    for statement in &last_body(&tree).statements {
        tree.walk(Node::Stmt(statement), &mut |node| found.extend(describe(&tree, node)));
    }
    found
}

/// The type of the variable that `declaration` declares, and each part that it gives a value.
#[track_caller]
fn parts(declaration: &str) -> String {
    let tree = read(&format!("void f() {{ {declaration}; }}"), Dialect::default());
    let StmtKind::Declare(id) = last_body(&tree).statements[0].kind else { panic!() };
    let mut text = tree[id].ty.to_string();
    tree[id].initializer.as_ref().unwrap().values(&mut Vec::new(), &mut |path, value| {
        text += &format!(" {path:?}={}", tree[value].integer().unwrap());
    });
    text
}

/// The paths that the last function in `text` doubts.
#[track_caller]
fn doubts(text: &str) -> Vec<String> {
    last_body(&read(text, awaiting())).doubts.iter().map(|doubt| doubt.path.join(".")).collect()
}

#[test]
fn a_swizzle_of_a_swizzle_names_the_lanes_of_the_whole() {
    let lanes = collect("void f(int8 v) { v.hi.wx; v.odd.lo; v.s70.yyx; }", |tree, node| {
        let Node::Expr(id) = node else { return None };
        if let ExprKind::Swizzle(_, lanes) = &tree[id].kind { Some(lanes.to_vec()) } else { None }
    });
    assert_eq!(lanes, [&[7, 4][..], &[1, 3], &[0, 0, 7]]);
}

#[test]
fn a_cast_to_a_vector_takes_a_field_of_an_operand_in_parentheses() {
    let text =
        "struct S { float a; }; void f(struct S s, float *p) { (float4)(s).a + (float4)(p)[1]; }";
    read(text, Dialect::default());
}

#[test]
fn values_without_inner_braces_fill_the_parts_in_order() {
    assert_eq!(parts("int a[][2] = {1, 2, 3}"), "int[2][2] [0, 0]=1 [0, 1]=2 [1, 0]=3");
    assert_eq!(
        parts("struct S { union { char a; int b; }; int c[2]; } s = {1, 2, 3}"),
        "S [0, 0]=1 [1, 0]=2 [1, 1]=3"
    );
    assert_eq!(parts("char a[] = \"a\""), "char[2] [0]=97 [1]=0");
}

#[test]
fn values_after_a_designator_go_on_from_it_and_replace_earlier_ones() {
    assert_eq!(parts("int a[] = {1, [3] = 2, 3, [0] = 4}"), "int[5] [0]=4 [3]=2 [4]=3");
    assert_eq!(parts("struct S { int a[2], b; } s = {.a[1] = 1, 2}"), "S [0, 1]=1 [1]=2");
    assert_eq!(parts("union U { int a; char b; } u = {.a = 1, .b = 2}"), "U [1]=2");
}

#[test]
fn a_case_has_the_promoted_type_of_its_switch() {
    let text =
        "void f(uint u, char c) { switch (u) { case -1: switch (c) case -1: ; default: ; } }";
    let cases = collect(text, |tree, node| {
        let Node::Stmt(statement) = node else { return None };
        let StmtKind::Case(value) = statement.kind else { return None };
        Some(value.and_then(|value| tree[value].integer()))
    });
    assert_eq!(cases, [Some(0xffff_ffff), Some(-1), None]);
}

#[test]
fn each_else_belongs_to_the_nearest_if() {
    let text = "void f(int a) { if (a) a; else if (a) if (a) { a; a; } else {} else { a; a; a; } }";
    let sides = collect(text, |_, node| {
        let Node::Stmt(statement) = node else { return None };
        let StmtKind::If(_, then, otherwise) = &statement.kind else { return None };
        Some((then.len(), otherwise.len()))
    });
    assert_eq!(sides, [(1, 1), (1, 3), (2, 0)]);
}

#[test]
fn a_loop_keeps_what_is_said_about_unrolling_it() {
    let text = "#define FOUR 4\nvoid f() {\n#pragma unroll FOUR\nfor (;;)\n#pragma unroll\nwhile (1);\n\
        _Pragma(\"nounroll\") do ; while (1); __attribute__((opencl_unroll_hint(2))) for (;;); for (;;); }";
    let counts = collect(text, |_, node| {
        let Node::Stmt(statement) = node else { return None };
        if let StmtKind::Loop(one) = &statement.kind { Some(one.unroll) } else { None }
    });
    assert_eq!(counts, [Some(4), Some(0), Some(1), Some(2), None]);
}

#[test]
fn a_pragma_on_contraction_lasts_to_the_end_of_its_block_or_of_the_source() {
    let text = "#pragma OPENCL FP_CONTRACT OFF\nvoid e() {\n#pragma OPENCL FP_CONTRACT ON\n}\n\
        void f() { {\n#pragma OPENCL FP_CONTRACT ON\n} }";
    let states = collect(text, |_, node| {
        let Node::Stmt(statement) = node else { return None };
        if let StmtKind::Contracting(state, _) = statement.kind { Some(state) } else { None }
    });
    assert_eq!(states, [false, true]);
}

#[test]
fn a_mistake_stays_with_its_function() {
    let text = "int bad(int a) { typedef int b; for (;;) { switch (a) { a +; } } }\n\
        kernel void good(int b) { b = bad(b); }\nvoid worse() { break; }";
    let tree = tree(text, 120, Dialect::default()).unwrap();
    let are_read = tree.functions().map(|id| tree[id].body.as_ref().unwrap().is_ok());
    assert_eq!(Vec::from_iter(are_read), [false, true, false]);
}

#[test]
fn pointers_are_generic_only_where_the_standard_and_the_device_say_so() {
    let text = "void f(global int *g) { int *p = g; }";
    let device = |has| Dialect {
        answers: vec![("defined(__opencl_c_generic_address_space)".into(), has)],
        ..Dialect::default()
    };
    let cases = [(120, true), (200, false), (300, true), (300, false)];
    let accepted = cases.map(|(standard, has)| mistake(text, standard, device(has)).is_none());
    assert_eq!(accepted, [false, true, true, false]);
}

#[test]
fn names_that_rust_may_give_are_doubted_once_in_each_function() {
    let text = "void e() { Body b; }\nvoid f(global Body *p) {
        Body b = p[0], c; Body d; Shape *s = (Shape *)&b; p->at.x = b.tags[1].id + ROUND + ROUND; }";
    assert_eq!(
        doubts(text),
        ["Body", "Shape", "Body.at", "Body.at.x", "Body.tags", "Body.tags.id", "ROUND"]
    );
}

#[test]
fn a_type_that_rust_gives_stands_wherever_a_type_can() {
    for body in [
        "Body b = {1, {2, 3}, .c = 4}, all[2] = {b, b}",
        "const Body *p = 0; p++; (*p).a",
        "Body (*rows)[2] = 0",
        "for (Body b; ; ) ;",
        "i = (Body){.a = i}.a",
        "i = sizeof(Body) + sizeof(Body *) + sizeof(Body[2]) + __alignof__(Body)",
        "i = (Body)i + (Body)-i + (Body)~i + (Body)++i + (Body)(i) + (Body)*g",
        "g = (global Body *)g + 1",
        "typedef Body Alias; struct { Alias a; global int *p; } s = {1.0f, 2.0f, g}",
    ] {
        let found = doubts(&format!("void f(int i, global int *g) {{ {body}; }}"));
        assert!(found.iter().all(|path| path.starts_with("Body")), "{body}: {found:?}");
    }
}

#[test]
fn open_macros_stand_for_types_numbers_and_parts_of_names() {
    for body in [
        "T a[N], b = a[N - 1] * 2, c[2][N] = {1, 2, 3}; a[0] += b; b++; b = -b ? b : 1",
        "local T tile[N * N]; tile[i] = x[i]; x += N; i = x[0] < N && !x[1]",
        "JOIN(T, 4) v = JOIN(JOIN(convert_, T), 4)(f4); v.xy = (JOIN(T, 2))(1, 2); v = (T)(0)",
        "f4 = JOIN(vload, N)(0, x); f4.JOIN(s, N) = JOIN(N, f) + JOIN(1, N); JOIN(as_, T)(i)",
        "switch (i) { case N: case N + 1: case sizeof(T): ; } enum { A = N, B }; int a[B]",
        "f4 = (float4)(x[0], N, sqrt(x[1]), (T)(i).x); x[0] = max(x[0], (T)1); atomic_add(x, 1)",
        "int sum4 = 0; JOIN(sum, N) += 1; JOIN(sum, N) = sum4",
        "vstore4(f4, 0, x); printf(\"%f %d\", x[0], N); _Static_assert(N > 1, \"\")",
        "struct { int a[N]; global T *p; } s = {1, 2, x}; i = sizeof s + vec_step(T)",
        "struct { struct { int a, b; } in; float4 v; } s = {x[0], f4}",
        "event_t e = async_work_group_copy((local T *)0, x, N, 0); wait_group_events(1, &e)",
        "__typeof__(x[0] + 1) y = 0; y = x[y]; __attribute__((aligned(N))) T z = {0}",
        "__attribute__((opencl_unroll_hint(N))) for (T j = 0; j < N; ++j) x[j] <<= N",
    ] {
        let text = format!(
            "#define PASTE(a, b) a ## b\n#define JOIN(a, b) PASTE(a, b)\n\
            __attribute__((reqd_work_group_size(N, 1, 1)))
            kernel void f(int i, float4 f4, global T *x) {{ {body}; }}"
        );
        assert_eq!(doubts(&text), [""; 0], "{body}");
    }
}

#[test]
fn a_variable_at_the_top_level_may_be_given_a_value_of_an_open_type() {
    let text = "constant T a = (T)1.5, b[] = {(T)(1, 2), (T)-N, sizeof(T *)};
        constant Body c = (Body){1, ROUND}; void f() { a; b; c; }";
    let tree = read(text, awaiting());
    for statement in &last_body(&tree).statements {
        tree.walk(Node::Stmt(statement), &mut |node| {
            let Node::Expr(id) = node else { return };
            assert!(tree.root(id).is_none_or(|variable| tree[variable].flaw.is_none()));
        });
    }
}

#[test]
fn mistakes_that_no_type_could_mend_are_found_while_types_are_awaited() {
    for body in ["x[0] = 1", "T a = ;", "sqroot(x[0])", "float4 v; v.q = x[0]", "int a; a.b"] {
        let text = format!("void f(global const T *x) {{ {body}; }}");
        assert!(mistake(&text, 120, awaiting()).is_some(), "{body}");
    }
}
