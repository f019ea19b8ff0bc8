// Boost.Compute, called as its manual shows.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/core.hpp>

#include "peer.h"

namespace compute = boost::compute;

namespace {
using Vector = compute::vector<uint32_t>;
// It is never freed, since the driver may be gone by the time that static objects are.
struct State {
    compute::command_queue queue;
    std::vector<Vector> input, work;
} &state = *new State;
}

bool peer_open(const char *name) {
    for (const compute::device &device : compute::system::devices()) {
        if (device.name() != name) continue;
        state.queue = compute::command_queue(compute::context(device), device);
        return true;
    }
    return false;
}

bool peer_takes(Task task) { return task <= SORT_PAIRS; }

void peer_load(const uint32_t *const words[4], const uint64_t *, size_t n) {
    for (auto *vectors : {&state.input, &state.work}) {
        vectors->clear();
        vectors->reserve(2);
        for (const uint32_t *host : {words[KEYS], words[VALUES]}) vectors->emplace_back(host, host + n, state.queue);
    }
}

void peer_reset(Task task) {
    for (int i = 0; i < (task >= SORT) + (task == SORT_PAIRS); i++) {
        compute::copy(state.input[i].begin(), state.input[i].end(), state.work[i].begin(), state.queue);
    }
    state.queue.finish();
}

uint32_t peer_run(Task task) {
    auto &[queue, input, work] = state;
    uint32_t sum = 0;
    switch (task) {
    case SUM: compute::reduce(input[0].begin(), input[0].end(), &sum, queue); return sum;
    case SCAN: compute::exclusive_scan(input[0].begin(), input[0].end(), work[0].begin(), queue); break;
    case SORT: compute::sort(work[0].begin(), work[0].end(), queue); break;
    default: compute::sort_by_key(work[0].begin(), work[0].end(), work[1].begin(), queue);
    }
    queue.finish();
    return sum;
}

void peer_read(Task, uint32_t *const to[2], const size_t lens[2]) {
    for (int i : {KEYS, VALUES}) compute::copy_n(state.work[i].begin(), lens[i], to[i], state.queue);
}
