import felsic
import numpy as np
from problems import uniform


def test_memory_that_a_pool_keeps_free_is_used(gpu_place):
    library, n = gpu_place.module, 4096
    a, b = uniform((n, n)), np.ones(n)
    on_gpu = gpu_place.put(a), gpu_place.put(b)
    felsic.solve(*on_gpu)

    def fill_the_pool():
        # This leaves less than the factors need.
        spare = 40 << 20
        if gpu_place.library == "cupy":
            library.empty(library.cuda.Device().mem_info[0] - spare, "B")
        else:
            size = library.cuda.mem_get_info()[0] - spare
            library.empty(size, dtype=library.uint8, device="cuda")

    for matrix, sides in (on_gpu, (a, b)):
        # The count of free memory makes Felsic give up its own cache, which would hide the pool.
        felsic._native.require_room(0, "nothing", 0)
        fill_the_pool()
        report = felsic.solve(matrix, sides).report
        assert (report.status, report.device) == ("solved", "gpu")
