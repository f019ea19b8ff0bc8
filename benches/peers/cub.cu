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
uint32_t *input[2], *sum;
cub::DoubleBuffer<uint32_t> work[2];
void *scratch;
size_t scratch_bytes;
std::vector<void *> allocations;

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "CUB: %s\n", cudaGetErrorString(status));
    exit(1);
}

uint32_t *allocate(size_t bytes) {
    check(cudaMalloc(&allocations.emplace_back(), bytes));
    return static_cast<uint32_t *>(allocations.back());
}

// Without `room`, it only says how many bytes it needs.
cudaError_t enqueue(Task task, void *room, size_t &bytes) {
    switch (task) {
    case SUM: return cub::DeviceReduce::Sum(room, bytes, input[0], sum, n);
    case SCAN: return cub::DeviceScan::ExclusiveSum(room, bytes, input[0], work[0].Current(), n);
    case SORT: return cub::DeviceRadixSort::SortKeys(room, bytes, work[0], n);
    default: return cub::DeviceRadixSort::SortPairs(room, bytes, work[0], work[1], n);
    }
}
}

bool peer_open(const char *device) {
    cudaDeviceProp properties;
    return cudaGetDeviceProperties(&properties, 0) == cudaSuccess && !strcmp(properties.name, device);
}

void peer_load(const uint32_t *keys, const uint32_t *values, size_t count) {
    for (void *allocation : allocations) check(cudaFree(allocation));
    allocations.clear();
    n = count;
    for (int i : {0, 1}) {
        input[i] = allocate(4 * count);
        work[i] = {allocate(4 * count), allocate(4 * count)};
        check(cudaMemcpy(input[i], i ? values : keys, 4 * count, cudaMemcpyHostToDevice));
    }
    sum = allocate(4);
    scratch_bytes = 0;
    for (Task task : {SUM, SCAN, SORT, SORT_PAIRS}) {
        size_t bytes = 0;
        check(enqueue(task, nullptr, bytes));
        scratch_bytes = std::max(scratch_bytes, bytes);
    }
    scratch = allocate(scratch_bytes);
}

void peer_reset(Task task) {
    for (int i = 0; i < (task >= SORT) + (task == SORT_PAIRS); i++) {
        check(cudaMemcpy(work[i].Current(), input[i], 4 * size_t(n), cudaMemcpyDeviceToDevice));
    }
    check(cudaDeviceSynchronize());
}

uint32_t peer_run(Task task) {
    uint32_t result = 0;
    check(enqueue(task, scratch, scratch_bytes));
    check(task == SUM ? cudaMemcpy(&result, sum, 4, cudaMemcpyDeviceToHost) : cudaDeviceSynchronize());
    return result;
}

void peer_read(uint32_t *keys, uint32_t *values) {
    check(cudaMemcpy(keys, work[0].Current(), 4 * size_t(n), cudaMemcpyDeviceToHost));
    if (values) check(cudaMemcpy(values, work[1].Current(), 4 * size_t(n), cudaMemcpyDeviceToHost));
}
