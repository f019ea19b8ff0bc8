// What the `primitives` benchmark asks of a peer. It times these calls itself.
//
// A failure ends the process with a message.
#pragma once
#include <cstddef>
#include <cstdint>

// `work.rs` describes the tasks and the input.
enum Task : uint32_t { SUM, SCAN, SORT, SORT_PAIRS, SORT_LONG, COMPACT, REDUCE_BY_KEY, UNIQUE, HISTOGRAM };
enum Words { KEYS, VALUES, FLAGS, RUNS };

extern "C" {
// Whether it can use the device that has this name.
bool peer_open(const char *device);
bool peer_takes(Task task);
// Allocates, and uploads the input.
void peer_load(const uint32_t *const words[4], const uint64_t *longs, size_t n);
// Restores what a sort changes, and waits for that.
void peer_reset(Task task);
// Returns when the task has ended. It gives the sum or the count, if the task has one.
uint32_t peer_run(Task task);
// Downloads so many words of the result's keys and values.
void peer_read(Task task, uint32_t *const to[2], const size_t lens[2]);
}
