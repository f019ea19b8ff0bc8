// What the macros of an expression call.

#define LOAD_ALIGNED(packet, T, address) \
    typedef struct __attribute__((aligned(WIDTH * sizeof(T)))) { T items[WIDTH]; } Packet; \
    const Packet packet = *(global const Packet *)(address);

// Here `T` is `float2` or `double2`, and `L` is the type of its parts.

#define complex_product(T, a, b) (T)((a).x * (b).x - (a).y * (b).y, (a).x * (b).y + (a).y * (b).x)

// The divisor is scaled first, since its squared norm can overflow or vanish.
#define complex_quotient(T, L, a, b) ({ \
    const L size = fmax(fabs((b).x), fabs((b).y)); \
    const T scaled = (b) / size; \
    complex_product(T, a, (T)(scaled.x, -scaled.y)) / (scaled.x * (b).x + scaled.y * (b).y); \
})

// The larger part comes from a sum, so nothing cancels.
#define complex_root(T, L, z) ({ \
    const L large = sqrt(hypot(z.x, z.y) / 2 + fabs(z.x) / 2), small = large == 0 ? 0 : fabs(z.y) / (2 * large); \
    z.x >= 0 ? (T)(large, copysign(small, z.y)) : (T)(small, copysign(large, z.y)); \
})
