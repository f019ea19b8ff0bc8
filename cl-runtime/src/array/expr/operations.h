// What the macros of an expression call.

#define LOAD_ALIGNED(packet, T, address) \
    typedef struct __attribute__((aligned(WIDTH * sizeof(T)))) { T items[WIDTH]; } Packet; \
    const Packet packet = *(global const Packet *)(address);

// Here `T` is `float2` or `double2`, and `L` is the type of its parts.

#define complex_product(T, a, b) (T)((a).x * (b).x - (a).y * (b).y, (a).x * (b).y + (a).y * (b).x)

#define largest_part(z) fmax(fabs((z).x), fabs((z).y))

// The divisor is scaled first, since its squared norm can overflow or vanish. Large operands are halved, so that their sums fit.
#define complex_quotient(T, L, a, b) ({ \
    const L size = largest_part(b), factor = fmax(size, largest_part(a)) > 1 ? 0.5f : 1; \
    const T scaled = (b) / size, above = (a) * factor, below = (b) * factor; \
    complex_product(T, above, (T)(scaled.x, -scaled.y)) / (scaled.x * below.x + scaled.y * below.y); \
})

// The larger part comes from a sum, so nothing cancels. That sum is scaled towards 1, so that it neither overflows nor vanishes.
#define complex_root(T, L, z) ({ \
    const L factor = largest_part(z) > 1 ? 0.5f : 2; \
    const T scaled = z * (factor * factor); \
    const L large = sqrt((hypot(scaled.x, scaled.y) + fabs(scaled.x)) / 2) / factor; \
    const L small = large == 0 || isinf(z.y) ? fabs(z.y) : fabs(z.y) / (2 * large); \
    z.x >= 0 ? (T)(large, copysign(small, z.y)) : (T)(small, copysign(large, z.y)); \
})
