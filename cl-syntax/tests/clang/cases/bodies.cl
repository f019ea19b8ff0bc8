// Each function uses one family of constructs. Both clang and this crate must accept all of them.
#define IS(type, ...) _Static_assert(__builtin_types_compatible_p(__typeof__(__VA_ARGS__), type), "")
#define HOLDS(...) _Static_assert(__VA_ARGS__, "")

typedef struct { float2 at; int tags[3]; union { int whole; uchar bytes[4]; }; } Point;
typedef struct Link { struct Link *next; Point point; } Link;
typedef float wide __attribute__((ext_vector_type(4)));
enum Colour { RED, GREEN = 5, BLUE };
constant int table[][2] = {1, 2, {3}, [4] = {5, 6}};
constant char word[] = "ab" "c";
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;

void vectors(float4 v, int3 three, uchar16 bytes, global float8 *p, wide w) {
    IS(float2, v.wx); IS(float4, v.xxyy); IS(float, v.hi.lo); IS(int2, three.hi);
    IS(uchar8, bytes.odd); IS(uchar3, bytes.sA0f); IS(float4, p->even); IS(float4, w + v);
    IS(int4, v < 1.0f); IS(char16, bytes == bytes); IS(int4, !v); IS(int4, v && v);
    IS(float4, v < 0.0f ? v : 1.0f); IS(int3, three << 2); IS(uchar16, ~bytes);
    IS(float, (float4)(v.xy, 1, 2).w); IS(int2, (int4)(7).xy); IS(float4, (float4)(int)v.x);
    IS(float4, (float4)(v).wzyx); IS(float4, (float4)((v.x, v.y))); IS(float, v[2]);
    v.xy = v.yx; p[1].s07 += 2; three.z++; three *= 2; v = 0; v = (float4){1, 2, 3, 4};
    int4 filled = {1, 2, 3, 4}, joined = {three, 1};
    HOLDS(vec_step(three) == 4 && sizeof(v.xyz) == 16);
}

Point literals(int i) {
    int *row = (int[]){1, 2, i};
    HOLDS(sizeof((short[]){1, 2, 3}) == 6);
    IS(float, (Point){.at = 1}.at.y); IS(int, literals(0).tags[1]);
    Point *p = &(Point){.whole = row[0]};
    return i ? *p : (Point){0};
}

void initializers(Point p) {
    Point elided[] = {(float2)(0), 1, 2, 3, 4, (float2)(1)}, copied[] = {p, p, p};
    Link link = {.point.tags[1] = 1, 2, 3, .next = 0};
    int sparse[] = {[5] = 1, 2, [1] = 3,}, none[2] = {}, one = {1};
    char text[] = {"abc"}, rows[][4] = {"a", "bc"}, exact[2] = "ab";
    HOLDS(sizeof elided == 2 * sizeof p && sizeof copied == 3 * sizeof p && sizeof sparse == 28);
    HOLDS(sizeof text == 4 && sizeof rows == 8 && sizeof table == 40 && sizeof word == 4);
}

int jumps(int i, enum Colour colour, read_only image2d_t image) {
    switch (colour) { case RED: case GREEN + 1: i++; default: break; case 'a': { return 1; } }
    switch (i) while (i) { case 1: i--; continue; }
    switch (get_image_channel_order(image)) { case CLK_R: case (CLK_RGBA): case CLK_R + 99: i = 0; }
    again: do if (i) goto out; else if (--i) goto again; else ; while (0);
    for (;;) break;
    for (int a = 0, *b = &a; a < 2; a++, b++) ;
    out: return i;
}

int blocks(int i) {
    IS(float, ({ float half_of = i / 2.0f; half_of; })); IS(void, ({ if (i) i++; }));
    IS(int2, (int2)({ i; }));
    return ({ int j = ({ i + 1; }); if (j) return 0; j; }) + __extension__ 1;
}

__attribute__((reqd_work_group_size(8, 2 * 2, 1), vec_type_hint(float4)))
kernel void attributes(global float *restrict x) {
    #pragma OPENCL FP_CONTRACT OFF
    __attribute__((aligned(16))) local float tile[8];
    int __attribute__((unused)) a __attribute__((aligned(8))) = 0;
    #pragma unroll 4
    for (int i = 0; i < 8; i++) tile[i] = x[i];
    __attribute__((opencl_unroll_hint(2))) while (a) a--;
    _Pragma("nounroll") do a++; while (a < 3);
    switch (a) { case 0: a++; __attribute__((fallthrough)); default: ; }
}

void scopes(short Point) {
    IS(short, Point);
    { typedef float Point; IS(float, (Point)1); { char Point = sizeof Point; IS(char, Point); } }
    for (long Point = 0; ; ) { IS(long, Point); uint Point; IS(uint, Point); }
    { enum { GREEN = 9 }; HOLDS(GREEN == 9); struct Link { char c; }; HOLDS(sizeof(struct Link) == 1); }
    { int min = 1, step = min, length = step * min; Link: ; }
    HOLDS(GREEN == 5 && sizeof(struct Link) > 1);
}

__attribute__((overloadable)) char pick(int a) { return 0; }
__attribute__((overloadable)) short pick(float a) { return 0; }
__attribute__((overloadable)) int pick(float4 a) { return 0; }
__attribute__((overloadable)) long pick(global int *a) { return 0; }
__attribute__((overloadable)) float pick(local int *a) { return 0; }
void overloads(global int *g, local int *l, uchar small) {
    IS(char, pick(small)); IS(short, pick(1.0f)); IS(int, pick((float4)(0)));
    IS(long, pick(g)); IS(float, pick(l)); IS(short, (pick)(1.0f)); IS(int, (min)(1, 2));
    IS(uint, abs(1)); IS(uchar, max(small, small)); IS(float4, clamp((float4)(0), 0.0f, 1.0f));
    IS(int3, vload3(0, g)); IS(uchar2, convert_uchar2_sat_rte((float2)(0))); IS(int, atomic_inc(l));
}

void pointers(global Point *p, global const float *c, int rows[][4]) {
    IS(long, p - p); IS(int, p == 0); IS(int, 1[p].tags[0]); IS(int, **rows); IS(int, !c);
    global void *any = p ? p : (global void *)0;
    int (*row)[4] = rows + 1;
    c = (global float *)((ulong)any + 4) - 1;
    printf("%d %v2hlf %s %%\n", (*row)[0], p->at, "text");
}

#if __OPENCL_C_VERSION__ >= 200
global atomic_int counter = ATOMIC_VAR_INIT(0);
int first(const int *anywhere) { return *anywhere; }
kernel void generic_pointers(global int *g, local int *l, global atomic_uint *flags) {
    int own = first(g) + first(l) + first(&own), *either = own ? (int *)g : &own;
    g = to_global(either); l = (local int *)either;
    IS(uint, atomic_fetch_or_explicit(flags, 1, memory_order_relaxed, memory_scope_device));
    IS(bool, atomic_compare_exchange_strong(&counter, &own, 2)); IS(int, atomic_load(&counter));
    IS(float, sub_group_reduce_add(1.0f)); IS(uint, get_sub_group_local_id());
    IS(long, work_group_scan_inclusive_max(1L)); sub_group_barrier(CLK_LOCAL_MEM_FENCE);
}
#endif
