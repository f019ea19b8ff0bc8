"""The other side of the benchmark `expressions`: CuPy and PyTorch on a GPU, or PyOpenCL on a named device.

It prints what it can do, and then answers each line `LIBRARY WORK PASSES` with the median milliseconds and a checksum.
"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

# For each work, a function that does it and one that makes a checksum of its result.
Works = dict[str, tuple[Callable[[], Any], Callable[[Any], float]]]
# With the function that waits for the device.
Library = tuple[Works, Callable[[], Any]]


def numbers(count: int, factor: int) -> np.ndarray:
    """The same as the function of that name in Rust."""
    bits = (np.arange(1, count + 1, dtype=np.uint32) * np.uint32(factor)) >> 8
    return bits.astype(np.float32) / np.float32(1 << 24)


def total(host: np.ndarray) -> float:
    return float(host.sum(dtype=np.float64))


def weighted(host: np.ndarray) -> float:
    return float((host.astype(np.float64) * np.arange(1, len(host) + 1)).sum())


def cupy(host_x: np.ndarray, host_y: np.ndarray, side: int) -> Library:
    import cupy as cp

    x, y, generator = cp.asarray(host_x), cp.asarray(host_y), cp.random.default_rng(1)
    fused = cp.fuse(kernel_name="fused")(lambda x, y: 2 * x + cp.sin(y))
    square = x.reshape(side, side)
    return {
        "fused": (lambda: fused(x, y), lambda z: total(z.get())),
        "dot": (lambda: float(x.dot(y)), float),
        "argmin": (lambda: int(x.argmin()), float),
        "axis_0": (lambda: square.sum(axis=0), lambda z: weighted(z.get())),
        "axis_1": (lambda: square.sum(axis=1), lambda z: weighted(z.get())),
        "uniform": (lambda: generator.random(dtype=cp.float32, size=len(x)), lambda z: total(z.get())),
        "bins": (lambda: cp.histogram(x, 256, (0, 1))[0], lambda z: weighted(z.get())),
    }, cp.cuda.runtime.deviceSynchronize


def pytorch(host_x: np.ndarray, host_y: np.ndarray, side: int) -> Library:
    import torch

    x, y = torch.from_numpy(host_x).cuda(), torch.from_numpy(host_y).cuda()
    square, out = x.reshape(side, side), torch.empty_like(x)
    return {
        "fused": (lambda: 2 * x + y.sin(), lambda z: total(z.cpu().numpy())),
        "dot": (lambda: x.dot(y).item(), float),
        "argmin": (lambda: x.argmin().item(), float),
        "axis_0": (lambda: square.sum(0), lambda z: weighted(z.cpu().numpy())),
        "axis_1": (lambda: square.sum(1), lambda z: weighted(z.cpu().numpy())),
        "uniform": (out.uniform_, lambda z: total(z.cpu().numpy())),
        "bins": (lambda: torch.histc(x, 256, 0, 1), lambda z: weighted(z.cpu().numpy())),
    }, torch.cuda.synchronize


def pyopencl(host_x: np.ndarray, host_y: np.ndarray, device_name: str) -> Library:
    import pyopencl as cl
    from pyopencl import array, clmath, clrandom, tools

    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    context = cl.Context([next(device for device in devices if device.name.strip() == device_name)])
    queue = cl.CommandQueue(context)
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    x, y = (array.to_device(queue, host, allocator=pool) for host in (host_x, host_y))
    out, generator = array.empty_like(x), clrandom.PhiloxGenerator(context, seed=1)
    return {
        "fused": (lambda: 2 * x + clmath.sin(y), lambda z: total(z.get())),
        "dot": (lambda: array.dot(x, y).get(), float),
        "sum": (lambda: array.sum(x).get(), float),
        "uniform": (lambda: generator.fill_uniform(out), lambda _: total(out.get())),
        "normal": (lambda: generator.fill_normal(out, mu=0.5), lambda _: total(out.get())),
    }, queue.finish


def main() -> None:
    side, device_name = int(sys.argv[1]), sys.argv[2]
    x, y = numbers(side * side, 2654435761), numbers(side * side, 2246822519)
    if device_name.startswith("NVIDIA"):
        libraries = {"CuPy": cupy(x, y, side), "PyTorch": pytorch(x, y, side)}
    else:
        libraries = {"PyOpenCL": pyopencl(x, y, device_name)}
    print(*(f"{name}:{work}" for name, (works, _) in libraries.items() for work in works), flush=True)
    for line in sys.stdin:
        name, work, passes = line.split()
        works, wait = libraries[name]
        run, checksum = works[work]
        times = []
        for _ in range(int(passes) + 1):
            start = time.perf_counter()
            result = run()
            wait()
            times.append(time.perf_counter() - start)
        print(statistics.median(times[1:]) * 1e3, checksum(result), flush=True)


if __name__ == "__main__":
    main()
