// Structs that need each of the means by which Rust can match a C layout.

typedef struct { char c; float3 v; short tail; } Plain;
typedef struct __attribute__((packed)) { char c; float4 v; long d; } Packed;
typedef struct __attribute__((aligned(32))) { int a; } Wide;
typedef struct __attribute__((packed)) { char c; Wide wide; } HoldsWide;
typedef struct __attribute__((packed, aligned(4))) { char c; int i; } Both;
typedef struct { char c; float x __attribute__((aligned(16))); float y; } FieldAligned;
typedef struct { char c; int i __attribute__((packed)); } FieldPacked;
typedef short loose __attribute__((aligned(8)));
typedef struct { char c; loose s; } ByTypedef;
#pragma pack(push, 2)
typedef struct { char c; long l; } Pack2;
typedef struct { char c; union { int i; float f; }; } Pack2Union;
#pragma pack(pop)

struct all {
    Plain plain;
    Packed packed;
    HoldsWide holds_wide;
    Both both;
    FieldAligned field_aligned;
    FieldPacked field_packed;
    ByTypedef by_typedef;
    Pack2 pack2;
    Pack2Union pack2_union;
    struct { uchar r, g; } unnamed[2];
    int type, self, float4, __pad;
};
typedef struct all Everything;

kernel void number(global Everything *e) {
    e->plain.tail = 1;
    e->packed.d = 2;
    e->holds_wide.wide.a = 3;
    e->both.i = 4;
    e->field_aligned.y = 5;
    e->field_packed.i = 6;
    e->by_typedef.s = 7;
    e->pack2.l = 8;
    e->pack2_union.i = 9;
    e->unnamed[1].g = 10;
    e->type = 11;
    e->self = 12;
    e->__pad = 13;
}
