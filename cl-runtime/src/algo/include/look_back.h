// The board on which work-groups post results for each other while a kernel runs.
//
// A note is one 64-bit word, so it is read whole and needs no fence. From the top, it holds the
// epoch of the launch that wrote it, whether it is a prefix, and a payload. Each launch has a new
// epoch, so nothing is cleared between them.
//
// A work-group waits only for those with lower ids. NVIDIA's GPUs start those first.
#pragma once

#define PAYLOAD_BITS 40

// A prefix covers all work-groups up to its writer. Any other note covers its writer alone.
ulong note(uint epoch, bool is_prefix, ulong payload) {
    return (ulong)(2 * epoch + is_prefix) << PAYLOAD_BITS | payload;
}

bool is_posted(ulong note, uint epoch) { return (uint)(note >> (PAYLOAD_BITS + 1)) == epoch; }
bool is_prefix(ulong note) { return note >> PAYLOAD_BITS & 1; }
ulong payload(ulong note) { return note & (((ulong)1 << PAYLOAD_BITS) - 1); }
