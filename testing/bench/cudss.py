#!/usr/bin/env python3
"""Times cuDSS 0.7 in FP64 on the matrices of `felsic-bench direct`, with CuPy."""

import argparse
import ctypes
import importlib
import statistics
import time
from typing import Any

import numpy as np
import scipy.sparse

# Values of the enumerations in cudss.h and library_types.h.
ANALYSIS, FACTORIZATION, SOLVE = 0b11, 0b100, 0b1111110000
GENERAL, POSITIVE_DEFINITE = 0, 3
FULL, LOWER = 0, 1
ZERO_BASED, COLUMN_MAJOR = 0, 0
FLOAT64, INT32 = 1, 10

WINDS = {"poisson": 0.0, "steady-convection": 0.3}


def stencil(side: int, wind: float) -> Any:
    line = scipy.sparse.diags([-1 - wind, 2.0, -1 + wind], [-1, 0, 1], (side, side))
    plane = scipy.sparse.kronsum(line, line, "csr")
    return scipy.sparse.kronsum(plane, line, "csr").sorted_indices()


class Cudss:
    def __init__(self, path: str, threading_layer: str | None) -> None:
        self.cupy = importlib.import_module("cupy")
        self.library = ctypes.CDLL(path)
        self.handle = self.create("cudssCreate")
        self.config = self.create("cudssConfigCreate")
        if threading_layer:
            self.call("cudssSetThreadingLayer", self.handle, threading_layer.encode())

    def call(self, name: str, *arguments: object) -> None:
        if status := self.library[name](*arguments):
            raise RuntimeError(f"{name} returned status {status}")

    def create(self, name: str, *arguments: object) -> ctypes.c_void_p:
        created = ctypes.c_void_p()
        self.call(name, ctypes.byref(created), *arguments)
        return created

    def measure(self, side: int, wind: float, runs: int) -> str:
        a = stencil(side, wind)
        b = np.random.default_rng(1).uniform(-1, 1, a.shape[0])
        stored = a if wind else scipy.sparse.tril(a, format="csr")
        hosted = (
            stored.indptr.astype(np.int32),
            stored.indices.astype(np.int32),
            stored.data,
            b,
            np.zeros_like(b),
        )
        arrays = [self.cupy.asarray(array) for array in hosted]
        offsets, indices, values, right, answer = (
            ctypes.c_void_p(array.data.ptr) for array in arrays
        )
        n, one, entries = map(ctypes.c_int64, (b.size, 1, stored.nnz))
        form = (GENERAL, FULL) if wind else (POSITIVE_DEFINITE, LOWER)
        csr = (offsets, None, indices, values, INT32, FLOAT64, *form, ZERO_BASED)
        operands = [self.create("cudssMatrixCreateCsr", n, n, entries, *csr)] + [
            self.create("cudssMatrixCreateDn", n, one, n, vector, FLOAT64, COLUMN_MAJOR)
            for vector in (answer, right)
        ]
        data = ctypes.c_void_p()
        self.call("cudssDataCreate", self.handle, ctypes.byref(data))

        def milliseconds(*phases: int) -> float:
            self.cupy.cuda.Device().synchronize()
            start = time.perf_counter()
            for phase in phases:
                self.call(
                    "cudssExecute", self.handle, phase, self.config, data, *operands
                )
            self.cupy.cuda.Device().synchronize()
            return 1e3 * (time.perf_counter() - start)

        first = milliseconds(ANALYSIS, FACTORIZATION, SOLVE)
        later = statistics.median(
            milliseconds(FACTORIZATION, SOLVE) for _ in range(runs)
        )
        self.call("cudssDataDestroy", self.handle, data)
        for operand in operands:
            self.call("cudssMatrixDestroy", operand)
        x = arrays[-1].get()
        error = np.max(abs(b - a @ x) / (abs(a) @ abs(x) + abs(b)))
        return f"{later:.1f} ms, first {first:.0f} ms; backward error {error:.1e}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libcudss.so")
    parser.add_argument("sides", type=int, nargs="+")
    parser.add_argument("--threading-layer", help="the path of libcudss_mtlayer_gomp")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    cudss = Cudss(arguments.library, arguments.threading_layer)
    for name, wind in WINDS.items():
        # Keeps the loading of kernels out of the first solve's time.
        cudss.measure(16, wind, 1)
        for side in arguments.sides:
            result = cudss.measure(side, wind, arguments.runs)
            print(f"{name} {side}: {result}", flush=True)


if __name__ == "__main__":
    main()
