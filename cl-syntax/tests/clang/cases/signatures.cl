// Legal ways to write a kernel's signature that are easy to misread.

typedef float real;
typedef const real fixed;
typedef global fixed *Input;
typedef local int Tile[4][4];
typedef write_only image2d_t Target;
typedef void Nothing;
typedef unsigned int uint;
typedef struct Late Late;

kernel void typedefs(Input a, const Input b, Tile c, Target d, global Nothing *e, fixed f) {}
kernel Nothing nothing(Nothing) {}
void __kernel order(int const global *a, long const unsigned global volatile *b, char signed c) {}
kernel void own_qualifiers(global int *const a, const global int *restrict const b, private int c) {}
kernel void(parenthesized)(int(a), global int(*(b)), global int((*c))[2], global int(d)[3]) {}
kernel void arrays(global int a[const 2], constant int b[static 2][3], local float4 c[restrict]) {}
kernel void hidden_types(int real, float fixed, global uint *Input) {}
kernel void late(global Late *a) {}
struct Late { int a; };

kernel void declared_first(int, global float *), declared_second(float other);
kernel void declared_first(int a, global float *b) {}
kernel void declared_second(float renamed) {}
kernel void never_defined(int a);

__attribute__((reqd_work_group_size(1, 1, 1))) kernel __attribute__((vec_type_hint(float4))) void
attributes(__attribute__((unused)) int a, global int *__attribute__((unused)) b,
           int c __attribute__((unused, deprecated("), int d")))) {}
__kernel_exec(64, float4) void hinted(int a) {}

kernel void images(image1d_t a, __read_write image2d_array_t b, image3d_t write_only c,
                   const image2d_depth_t d, const sampler_t e) {}
kernel void atomics(volatile global atomic_int *a, local atomic_uint *b, global atomic_flag *c) {}
kernel void pipes(read_only pipe int a, write_only pipe Late b) {}
kernel void type_of(__typeof__(real) a, global __typeof__(int[2]) *b) {}
kernel void indirect(global int *global *a, global half *b) {}

// None of these is a kernel.
constant char text[] = "kernel void quoted(int a) {}";
constant struct { int a, b; } pairs[] = {{1, 2}, [3] = {.b = '}'}};
constant sampler_t sampler = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
static inline global int *first(global int (*rows)[2]) { return *rows; }
__attribute__((overloadable)) int twice(int kernel_) { typedef int real; return 2 * kernel_; };
_Static_assert(sizeof(real) == 4, "kernel void asserted() {}");

kernel void after_a_local_typedef(real a) {}

constant float scale = 2, caf\u00e9 = 3;
kernel void type_of_values(__typeof__(scale) *a, global __typeof__(const int) *b) {}
kernel void hidden_variable(char scale, global int (*a)[sizeof scale]) {}
kernel void spelled_by_clang(__attribute__((opencl_local)) int *_Nonnull a) {}
kernel void old_style(a, b, c) global float *c, b[]; uint a; {}
float _Complex conjugate(_Complex float z);

struct Tagged { int a; };
typedef const struct Tagged Frozen;
typedef local struct Tagged Shared;
typedef const struct Later FrozenEarly;
struct Later { int a; };
kernel void beside_qualified_typedefs(global struct Tagged *a, global struct Later *b, Shared *c) {}

typedef int asm;
asm no_keyword(asm a) { return a; }
