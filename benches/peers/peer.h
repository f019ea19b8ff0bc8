// What the `primitives` benchmark asks of a peer. It times these calls itself.
//
// A failure ends the process with a message.
#pragma once
#include <cstddef>
#include <cstdint>

enum Task : uint32_t { SUM, SCAN, SORT, SORT_PAIRS };

extern "C" {
// Whether it can use the device that has this name.
bool peer_open(const char *device);
// Allocates, and uploads the input.
void peer_load(const uint32_t *keys, const uint32_t *values, size_t n);
// Restores what a sort changes, and waits for that.
void peer_reset(Task task);
// Returns when the task has ended. It gives the sum, if that is the task.
uint32_t peer_run(Task task);
// Downloads the result. `values` may be null.
void peer_read(uint32_t *keys, uint32_t *values);
}
