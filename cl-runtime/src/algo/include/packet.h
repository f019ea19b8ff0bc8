// The widest load that a GPU has, for a type `T` whose size divides it.
#pragma once

#define PER_PACKET (16 / sizeof(T))
#define PACKET union { uint4 wide; T items[PER_PACKET]; }

// How many elements lie between `p` and the next packet.
uint to_packet(global const T *p) { return -(ulong)p % 16 / sizeof(T); }
