// The kernels of `kernels/guards.cl` in CUDA, at the sizes for a GPU, for compute-sanitizer to run.
// For each it prints the name, the median milliseconds, and the sum of what it has written.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <vector>

struct Pair {
    float x, y;
    __device__ Pair(float x, float y) : x(x), y(y) {}
    __device__ Pair(float both) : x(both), y(both) {}
    __device__ Pair operator-(Pair other) const { return {x - other.x, y - other.y}; }
    __device__ Pair operator*(float by) const { return {x * by, y * by}; }
    __device__ void operator+=(Pair other) { x += other.x, y += other.y; }
};
__device__ float dot(Pair a, Pair b) { return a.x * b.x + a.y * b.y; }
__device__ int clamp(int value, int low, int high) { return min(max(value, low), high); }

#define ALONG(sizes, axis) ((size_t)((axis) == 0 ? sizes.x : sizes.y))
#define get_local_id(axis) ALONG(threadIdx, axis)
#define get_local_size(axis) ALONG(blockDim, axis)
#define get_group_id(axis) ALONG(blockIdx, axis)
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
#define get_global_size(axis) (ALONG(gridDim, axis) * get_local_size(axis))
#define barrier(fences) __syncthreads()
#define atomic_inc(counter) atomicAdd(counter, 1u)
#define native_rsqrt rsqrtf

// The script `build` makes this from the OpenCL C.
#include "everyday.inc"

const unsigned SIDE = 8192, LEN = SIDE * SIDE, MATRIX = 2048, BODIES = 1 << 16;

// A buffer on the device, with the numbers that `Everyday::new` makes.
template <typename T> T *input(unsigned salt, unsigned below) {
    std::vector<T> values(LEN);
    for (unsigned i = 0; i < LEN; i++) {
        unsigned bits = (i ^ salt) * 0x9e3779b1u;
        values[i] = (bits << 13 | bits >> 19) % below;
    }
    T *buffer;
    cudaMalloc(&buffer, LEN * sizeof(T));
    cudaMemcpy(buffer, values.data(), LEN * sizeof(T), cudaMemcpyHostToDevice);
    return buffer;
}

int main() {
    float *out = input<float>(0, 1), *a = input<float>(1, 16), *b = input<float>(2, 16);
    unsigned *index = input<unsigned>(3, LEN);
    std::vector<float> written(LEN);
    auto time = [&](const char *name, decltype(saxpy) *kernel, dim3 items, dim3 group, int n) {
        std::vector<double> samples;
        for (int round = 0; round < 4; round++) {
            cudaMemset(out, 0, LEN * sizeof(float));
            cudaDeviceSynchronize();
            auto start = std::chrono::steady_clock::now();
            kernel<<<dim3(items.x / group.x, items.y / group.y), group>>>(out, a, b, index, n);
            cudaDeviceSynchronize();
            std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
            if (round > 0) samples.push_back(taken.count());
        }
        std::sort(samples.begin(), samples.end());
        cudaMemcpy(written.data(), out, LEN * sizeof(float), cudaMemcpyDeviceToHost);
        printf("%s %f %e\n", name, samples[1], std::accumulate(written.begin(), written.end(), 0.0));
    };
    dim3 tile(16, 16);
    time("saxpy", saxpy, LEN, 256, 0);
    time("stencil", stencil, {SIDE, SIDE}, {64, 4}, SIDE);
    time("blur", blur, {SIDE / 4, SIDE / 4}, tile, SIDE / 4);
    time("plain_product", plain_product, {MATRIX, MATRIX}, tile, MATRIX);
    time("tiled_product", tiled_product, {MATRIX, MATRIX}, tile, MATRIX);
    time("transpose", transpose, {SIDE, SIDE}, tile, SIDE);
    time("n_body", n_body, BODIES, 256, BODIES);
    time("gather", gather, LEN, 256, 0);
    time("sparse_product", sparse_product, LEN / 16, 256, 16);
    time("histogram", histogram, LEN / 4, 256, 256);
    return cudaGetLastError() != cudaSuccess;
}
