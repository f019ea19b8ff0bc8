// What the conversions of `cast.rs` call.

// A `half` travels as its bits, which needs no extension.
float from_half(ushort bits) { return vload_half(0, (const half *)&bits); }

ushort to_half(float x) {
    ushort bits;
    vstore_half_rte(x, 0, (half *)&bits);
    return bits;
}

// A float that rounds to the same `half` as the double does: its last bit is set if any of the 29
// bits that it lacks were. This works on the bits, since Rusticl takes `(double)(float)x` for `x`.
// Rusticl also makes a NaN `half` of a double past the greatest float, so large values are cut down.
#define round_to_odd(x) (fabs(x) > 65536 ? (x < 0 ? -65536.0f : 65536.0f) : \
    (float)as_double((as_ulong(x) | ((as_ulong(x) & 0x1FFFFFFF) + 0x1FFFFFFF)) & ~0x1FFFFFFFul))

// The same for a 64-bit integer and a float. Oclgrind goes by way of a double, and so rounds twice.
#define within_53_bits(x) (abs(x) >> 53 ? (x | ((x & 0x7FF) + 0x7FF)) & ~0x7FFl : x)
