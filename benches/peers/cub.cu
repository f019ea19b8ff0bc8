// CUB, with its scratch allocated beforehand. Its sorts use one more copy of the data, as ours do.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cub/cub.cuh>
#include <vector>

#include "peer.h"

namespace {
int n;
uint32_t *input[4], *number;
uint64_t *input_longs;
cub::DoubleBuffer<uint64_t> longs;
cub::DoubleBuffer<uint32_t> work[2];
void *scratch;
size_t scratch_bytes;
std::vector<void *> allocations;

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "CUB: %s\n", cudaGetErrorString(status));
    exit(1);
}

template <typename T> T *allocate(size_t count, const T *host = nullptr) {
    check(cudaMalloc(&allocations.emplace_back(), count * sizeof(T)));
    if (host) check(cudaMemcpy(allocations.back(), host, count * sizeof(T), cudaMemcpyHostToDevice));
    return static_cast<T *>(allocations.back());
}

// Without `room`, it only says how many bytes it needs.
cudaError_t enqueue(Task task, void *room, size_t &bytes) {
    uint32_t *keys = work[KEYS].Current(), *values = work[VALUES].Current();
    switch (task) {
    case SUM: return cub::DeviceReduce::Sum(room, bytes, input[KEYS], number, n);
    case SCAN: return cub::DeviceScan::ExclusiveSum(room, bytes, input[KEYS], keys, n);
    case SORT: return cub::DeviceRadixSort::SortKeys(room, bytes, work[KEYS], n);
    case SORT_PAIRS: return cub::DeviceRadixSort::SortPairs(room, bytes, work[KEYS], work[VALUES], n);
    case SORT_LONG: return cub::DeviceRadixSort::SortKeys(room, bytes, longs, n);
    case COMPACT: return cub::DeviceSelect::Flagged(room, bytes, input[KEYS], input[FLAGS], keys, number, n);
    case REDUCE_BY_KEY:
        return cub::DeviceReduce::ReduceByKey(room, bytes, input[RUNS], keys, input[KEYS], values, number, cuda::std::plus<>{}, n);
    case UNIQUE: return cub::DeviceSelect::Unique(room, bytes, input[RUNS], keys, number, n);
    default: return cub::DeviceHistogram::HistogramEven(room, bytes, input[KEYS], keys, 257, uint64_t(0), uint64_t(1) << 32, n);
    }
}
}

bool peer_open(const char *device) {
    cudaDeviceProp properties;
    return cudaGetDeviceProperties(&properties, 0) == cudaSuccess && !strcmp(properties.name, device);
}

bool peer_takes(Task) { return true; }

void peer_load(const uint32_t *const words[4], const uint64_t *host_longs, size_t count) {
    for (void *allocation : allocations) check(cudaFree(allocation));
    allocations.clear();
    n = count;
    for (int i : {KEYS, VALUES, FLAGS, RUNS}) input[i] = allocate(count, words[i]);
    for (auto &pair : work) pair = {allocate<uint32_t>(count), allocate<uint32_t>(count)};
    input_longs = allocate(count, host_longs);
    longs = {allocate<uint64_t>(count), allocate<uint64_t>(count)};
    number = allocate<uint32_t>(1);
    scratch_bytes = 0;
    for (uint32_t task = SUM; task <= HISTOGRAM; task++) {
        size_t bytes = 0;
        check(enqueue(Task(task), nullptr, bytes));
        scratch_bytes = std::max(scratch_bytes, bytes);
    }
    scratch = allocate<char>(scratch_bytes);
}

void peer_reset(Task task) {
    for (int i = 0; i < (task == SORT ? 1 : task == SORT_PAIRS ? 2 : 0); i++) {
        check(cudaMemcpy(work[i].Current(), input[i], 4 * size_t(n), cudaMemcpyDeviceToDevice));
    }
    if (task == SORT_LONG) check(cudaMemcpy(longs.Current(), input_longs, 8 * size_t(n), cudaMemcpyDeviceToDevice));
    check(cudaDeviceSynchronize());
}

uint32_t peer_run(Task task) {
    uint32_t result = 0;
    check(enqueue(task, scratch, scratch_bytes));
    bool has_number = task == SUM || (task >= COMPACT && task <= UNIQUE);
    check(has_number ? cudaMemcpy(&result, number, 4, cudaMemcpyDeviceToHost) : cudaDeviceSynchronize());
    return result;
}

void peer_read(Task task, uint32_t *const to[2], const size_t lens[2]) {
    const void *from[2] = {task == SORT_LONG ? (void *)longs.Current() : work[KEYS].Current(), work[VALUES].Current()};
    for (int i : {KEYS, VALUES}) check(cudaMemcpy(to[i], from[i], 4 * lens[i], cudaMemcpyDeviceToHost));
}
