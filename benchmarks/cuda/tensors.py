#!/usr/bin/env python3
"""The baseline of Tensors.java, and the peer of examples/Attention.java: PyTorch, timed as timing.cuh does it."""
import os
import re
import statistics
import sys
import time

import torch


def measure(name, log2n, call):
    if not re.search(os.environ.get("MERAPI_BENCHMARK_ONLY", ""), name):
        return

    def once():
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) * 1e6

    once()
    loaded = time.perf_counter()
    while time.perf_counter() - loaded < 0.25:
        once()
    print(f"{name},{log2n},{statistics.median(once() for _ in range(101 if once() < 1000 else 21)):.1f}")


def measure_all(log2n):
    size, side = 1 << log2n, 1 << log2n // 2
    data = torch.rand(size, device="cuda") * 2 - 1
    shapes = {"square": (size // side, side)}
    if side >= 4:
        shapes.update(odd=(size // side - 1, side - 1), narrow=(size // 16, 16))
    for name, (rows, columns) in shapes.items():
        x = data[: rows * columns].view(rows, columns)
        for axis in (0, 1):
            sums = x.sum(axis)
            measure(f"sum_{name}/axis{axis}", log2n, lambda: torch.sum(x, axis, out=sums))
    x = data.view(-1, side)
    for name, source in (("f32", x), ("f16", x.half())):
        target = source.T.contiguous()
        measure(f"transpose_{name}", log2n, lambda: target.copy_(source.T))
    row, y = data[:side], torch.empty_like(x)
    measure("add_row", log2n, lambda: torch.add(x, row, out=y))
    q, k, v = (torch.rand(4, 32, 4096, 128, device="cuda", dtype=torch.half) * 2 - 1 for _ in range(3))
    measure("attention", log2n, lambda: torch.nn.functional.scaled_dot_product_attention(q, k, v))


print("case,log2n,wall_us")
for argument in sys.argv[1:]:
    measure_all(int(argument))
