// A key is its bits, the unsigned integer `K`. ORDER says what they mean.
#pragma once

enum { UNSIGNED, SIGNED, FLOATING };

#define BINS 256
#define KEY_BITS (8 * sizeof(K))
#define SIGN ((K)1 << (KEY_BITS - 1))

// An unsigned integer that sorts as the key does. For a float that is the order of `total_cmp`.
K ordered(K key) {
    if (ORDER == FLOATING) return key ^ (-(key >> (KEY_BITS - 1)) | SIGN);
    return ORDER == SIGNED ? key ^ SIGN : key;
}

// The inverse of `ordered`.
K original(K bits) {
    if (ORDER == FLOATING) return bits ^ (((bits >> (KEY_BITS - 1)) - 1) | SIGN);
    return ORDER == SIGNED ? bits ^ SIGN : bits;
}

uint digit_at(K bits, uint shift) { return (uint)(bits >> shift) % BINS; }
