//! Sources that no compiler accepts, or that are very large, are refused without a panic or a long
//! wait.

use cl_syntax::{Dialect, Input, Settings};

/// Asserts that a kernel with this `body`, between `before` and `after`, is refused with `words`.
#[track_caller]
fn assert_refused([before, body, after]: [&str; 3], words: &str) {
    let text = format!("{before}\nkernel void k(global int *x) {{ {body} }}\n{after}");
    let outcome = cl_syntax::with_deep_stack(|| {
        let settings = Settings::default();
        let source = cl_syntax::embed(&[Input::text("k.cl", &text)], &settings).unwrap();
        let tree = cl_syntax::read(&source, &settings, &mut Dialect::default()).unwrap();
        let report = cl_check::examine(&tree, tree.kernels().next().unwrap());
        report.and_then(|report| report.guard(&cl_check::Options::default())).map(drop)
    });
    let message = outcome.expect_err("the kernel should be refused").message;
    assert!(message.contains(words), "`{words}` is not in: {message}");
}

#[test]
fn a_constant_that_names_itself_is_refused() {
    let long = format!("constant float a = a{};", " + 1".repeat(4000));
    assert_refused([&long, "x[0] = a;", ""], "not a constant");
    assert_refused(["constant int a[2] = {1, a[0]};", "x[0] = a[1];", ""], "not a constant");
    let sampler = "constant sampler_t s = s; void take(sampler_t s) {}";
    assert_refused([sampler, "take(s);", ""], "not a constant");
}

#[test]
fn a_constant_with_effects_is_refused() {
    let call = "int f(void) { return 1; } constant int a = f();";
    assert_refused([call, "if (x[0]) barrier(0); x[0] = a;", ""], "not a constant");
    let jump = "do { constant int a = ({ break; 1; }); x[0] = a; } while (0);";
    assert_refused(["", jump, ""], "not a constant");
}

#[test]
fn a_built_in_function_on_an_undefined_type_is_refused() {
    for call in ["vload4", "sincos", "atomic_add", "async_work_group_copy", "read_imagef"] {
        let body = format!("{call}((global struct U *)x);");
        assert_refused(["struct U;", &body, ""], "a type that is not defined");
    }
}

#[test]
fn a_call_must_fit_the_definition_that_follows_an_empty_prototype() {
    for definition in ["float f() { return 1e30f; }", "int f(int a) { return a; }"] {
        assert_refused(["int f();", "x[f()] = 1;", definition], "does not fit");
    }
}

#[test]
fn following_thousands_of_pointers_in_one_struct_has_a_limit() {
    let each = |form: &str| String::from_iter((0..5000).map(|n| form.replace('#', &n.to_string())));
    let holder = format!("typedef struct {{ {} }} Holder;", each("global int *p#;"));
    let body = format!("Holder h; {}{}", each("h.p# = x;"), each("*h.p# = 1;").repeat(8));
    assert_refused([&holder, &body, ""], "the limit on steps");
}

#[test]
fn the_sanitizer_refuses_a_barrier_of_a_sub_group_that_a_checked_kernel_may_have() {
    let text = "kernel void k(global int *x) { *x = 1; sub_group_barrier(CLK_GLOBAL_MEM_FENCE); }";
    let settings = Settings { standard: 200, ..Settings::default() };
    let source = cl_syntax::embed(&[Input::text("k.cl", text)], &settings).unwrap();
    let tree = cl_syntax::read(&source, &settings, &mut Dialect::default()).unwrap();
    let report = cl_check::examine(&tree, tree.kernel("k").unwrap()).unwrap();
    let guard = |sanitizes| report.guard(&cl_check::Options { sanitizes, ..Default::default() });
    assert!(guard(false).is_ok());
    let message = guard(true).map(drop).unwrap_err().message;
    assert!(message.contains("a sub-group's barrier"), "{message}");
}
