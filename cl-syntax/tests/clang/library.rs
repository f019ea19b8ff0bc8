//! Each function that clang declares for OpenCL C 1.2 can be called, and has clang's result type.

use std::process::{Command, Stdio};

use cl_syntax::Dialect;

use crate::reading::{mistakes, tree};

const OPTIONS: &str = "-x cl -cl-std=CL1.2 -target spir64 -cl-no-stdinc -E -P -include opencl-c.h \
    -D__attribute__(x)= -Xclang -cl-ext=-all,+cl_khr_fp64,+cl_khr_3d_image_writes,\
    +cl_khr_global_int32_base_atomics,+cl_khr_local_int32_extended_atomics,+cl_khr_int64_base_atomics -";

/// The name and the parameters of `prototype`, and a statement that asserts the type of a call.
fn call(prototype: &str) -> Option<(&str, String, String)> {
    let (start, parameters) = prototype.trim().strip_suffix(')')?.split_once('(')?;
    let (result, name) = start.trim().rsplit_once(' ')?;
    let is_in_type = |word: &&str| {
        cl_syntax::names::is_keyword(word)
            || cl_syntax::names::is_builtin_type(word)
            || *word == "*"
    };
    let (mut declared, mut passed) = (Vec::new(), Vec::new());
    for parameter in parameters.split(',').filter(|one| !matches!(one.trim(), "" | "void")) {
        let words = parameter.replace('*', " * ");
        let ty = Vec::from_iter(words.split_whitespace().filter(is_in_type)).join(" ");
        declared.push(format!("{ty} a{}", passed.len()));
        passed.push(format!("a{}", passed.len()));
    }
    let claim = format!(
        "__builtin_types_compatible_p(__typeof__({name}({})), {result})",
        passed.join(", ")
    );
    Some((name, declared.join(", "), format!("_Static_assert({claim}, \"\");")))
}

#[test]
fn every_overload_has_the_result_that_clang_gives_it() {
    let output =
        Command::new("clang").args(OPTIONS.split(' ')).stdin(Stdio::null()).output().unwrap();
    let header = String::from_utf8_lossy(&output.stdout);
    let lines = header.lines().filter(|line| !line.starts_with('#'));
    let header = Vec::from_iter(lines).join(" ");
    let prototypes = header.split(';').filter(|one| !one.contains("typedef"));
    // `printf` needs a literal, and the specification has no `vload` or `vstore` of one element.
    let calls = prototypes
        .filter_map(call)
        .filter(|(name, ..)| !matches!(*name, "printf" | "vload" | "vstore"));
    let functions = Vec::from_iter(
        calls
            .enumerate()
            .map(|(i, (_, parameters, body))| format!("void f{i}({parameters}) {{ {body} }}")),
    );
    assert!(functions.len() > 8000, "{}", String::from_utf8_lossy(&output.stderr));
    let mistakes = mistakes(&tree(&functions.join("\n"), 120, Dialect::default()).unwrap());
    assert!(mistakes.is_empty(), "{}", mistakes[..mistakes.len().min(5)].join("\n"));
}
