// Layouts in which attributes, pragmas and typedefs meet.

#pragma OPENCL EXTENSION __cl_clang_bitfields : enable

typedef int Loose __attribute__((aligned(1)));
typedef short __attribute__((aligned(16))) Strict;
typedef float Lanes __attribute__((ext_vector_type(3)));

struct Lowered { char a; Loose b; Strict c; Lanes d; };
struct __attribute__((packed)) PackedOverTypedef { char a; Strict b; float4 c; };
struct PackedAndAligned { char a; long b __attribute__((aligned(2))); } __attribute__((packed));
struct CannotLower { char a; long b __attribute__((aligned(2))); };
struct OneDeclarator { char a; int b __attribute__((packed)), c; };
struct Largest { char a __attribute__((aligned)); _Alignas(long) char b; _Alignas(32) char c; };

// In these places an attribute belongs to something other than the struct.
typedef struct { char a; int b; } AfterTheName __attribute__((packed));
__attribute__((packed)) struct BeforeTheKeyword { char a; int b; };
typedef struct { char a[3]; } AlignedName __attribute__((aligned(8)));
struct AfterAlignedName { AlignedName a; char b; };

struct __attribute__((packed)) Announced;
struct Announced { char a; int b; };

struct Anonymous {
    char a;
    union { struct { char b; long c; }; float3 d; };
    struct Named { int e; };
    enum { INSIDE = 3 };
    char f[INSIDE];
} __attribute__((packed));

#pragma pack(push, outer, 2)
struct Capped { char a; long b __attribute__((aligned(16))); Strict c; };
struct __attribute__((aligned(16))) AlignedOverCap { char a; int b; };
#pragma pack(push, 1)
#pragma pack(3)
struct BadCapIgnored { char a; int b; };
#pragma pack(pop, outer)
struct Uncapped { char a; long b; };
#define CAP 4
#pragma pack(CAP)
struct CapFromMacro { char a; long b; };
#pragma pack(0x2)
struct HexCap { char a; long b; };
#pragma pack()
#pragma pack(push, 1);
#pragma pack(shove, 1)
struct MalformedIgnored { char a; long b; };
_Pragma(L"pack(1)") struct WideString { char a; long b; }; _Pragma("pack()")

#pragma options align=packed
struct ApplePacked { char a; long b; };
#pragma options align=reset

typedef short Strict;
struct Repeated { char a; Strict b; _Alignas(0) char c; };

enum __attribute__((packed)) Tiny { TINY = 255 };
enum Negative { NEGATIVE = -129 } __attribute__((packed));
enum Unsigned { UNSIGNED = 0xffffffff };
enum Wide { WIDE = 0x100000000 };
enum Fixed : ushort { FIXED };

struct Empty {};
struct Flexible { char a; long rest[]; };
struct Unportable { bool a; size_t b; global int *c; bool d; ptrdiff_t e; };
struct Bits { char a : 3; int b : 30; int : 0; char c; short d : 9, : 3, e : 7; long f : 1; };
struct PackedBits { char a : 3; int b : 30; char c; } __attribute__((packed));
union BitUnion { int a : 3; char b; };

kernel void layouts(struct Lowered a, global struct Anonymous *b, global AlignedName *c,
                    constant struct Capped *d, enum Tiny e, global Lanes *f) {}
