//! The `signatures` example, run as its users run it.

mod reading;

use std::process::Command;

use reading::Folder;

/// Whether it succeeded, what it printed, and its complaints.
fn run(folder: &Folder, arguments: &[&str]) -> (bool, String, String) {
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--manifest-path", manifest, "--example", "signatures", "--"])
        .args(arguments)
        .current_dir(folder.root.path())
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.success(), text(output.stdout), text(output.stderr))
}

#[track_caller]
fn printed(text: &str) -> String {
    let (succeeded, output, errors) = run(&Folder::new(&[("a.cl", text)]), &["a.cl"]);
    assert!(succeeded, "{errors}");
    output
}

#[track_caller]
fn complaint(text: &str, arguments: &[&str]) -> String {
    let (succeeded, output, errors) = run(&Folder::new(&[("a.cl", text)]), arguments);
    assert_eq!((succeeded, &*output), (false, ""));
    errors
}

#[test]
fn each_kernel_is_a_line_in_built_in_names() {
    let text = "typedef struct { long a[9]; } Info; typedef union { float4 v[3]; } Body;
        typedef enum { A } Mode; typedef unsigned int u32;
        kernel void blur(const __global float4 *restrict in, constant const float weights[],
            volatile local u32 *tile, Info info, global Body *bodies, const u32 n, image2d_t lut,
            sampler_t smp) {}
        kernel void rest(Mode mode, global void *any, global half (*rows)[4],
            local const atomic_int *count, write_only image3d_t out) {}
        kernel void none(void) {}";
    assert_eq!(
        printed(text),
        "blur(global const float4* in, constant float* weights, local uint* tile, record:72 info, \
         global record:48* bodies, uint n, read_only image2d_t lut, sampler_t smp)\n\
         rest(int mode, global void* any, global half[4]* rows, local const atomic_int* count, \
         write_only image3d_t out)\n\
         none()\n"
    );
}

#[test]
fn a_struct_that_cannot_be_bound_still_has_a_size() {
    let text = "struct S { bool a, b; int c : 3; global int *p; size_t n; };
                kernel void k(global struct S *s) {}";
    assert_eq!(printed(text), "k(global record:24* s)\n");
}

#[test]
fn options_give_folders_and_macros_and_device_macros_are_undefined() {
    let text = "#include <k.h>\n#if FLAG && !defined cl_khr_fp64 && __OPENCL_VERSION__ == 200
                kernel void k(T a, U b) {}\n#endif";
    let folder = Folder::new(&[("a.cl", text), ("lib/k.h", "typedef int U;")]);
    let arguments =
        ["-I", "lib", "-D", "T=unsigned char", "-DFLAG", "-D__OPENCL_VERSION__=200", "a.cl"];
    let (succeeded, output, errors) = run(&folder, &arguments);
    assert_eq!((succeeded, &*output), (true, "k(uchar a, int b)\n"), "{errors}");
}

#[test]
fn an_error_prints_no_kernel_and_fails() {
    let errors = complaint("kernel void k() {}\n#error stop", &["a.cl"]);
    assert!(
        errors.ends_with("error: a.cl:2:1: #error stop\n   2 | #error stop\n     | ^\n"),
        "{errors}"
    );
}

#[test]
fn an_undefined_type_or_length_is_an_error() {
    let errors = complaint("kernel void k(global REAL *x) {}", &["a.cl"]);
    assert!(
        errors.ends_with("a.cl:1: `global REAL* x`: the type `REAL` is not defined\n"),
        "{errors}"
    );
    let errors = complaint("kernel void k(global int (*x)[N]) {}", &["a.cl"]);
    assert!(errors.ends_with("the value of `N` is not known\n"), "{errors}");
}

#[test]
fn a_bad_command_line_shows_the_usage() {
    for arguments in [&[][..], &["-x", "a.cl"], &["a.cl", "-I"]] {
        assert!(complaint("", arguments).contains("[-I DIR]... [-D NAME=VALUE]... FILE"));
    }
}
