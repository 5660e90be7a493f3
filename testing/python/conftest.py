"""The `place` fixture puts arrays in each library and on each device that is present."""

import importlib
import os

import felsic
import numpy as np
import pytest


def require_gpu():
    if not felsic.gpus():
        if os.environ.get("FELSIC_TEST_GPU") == "1":
            pytest.fail("FELSIC_TEST_GPU is 1, and there is no GPU")
        pytest.skip("no GPU")


class Place:
    def __init__(self, name):
        self.library, _, self.device = name.partition("-")
        if self.device == "gpu":
            require_gpu()
        pytest.importorskip(self.library)
        self.module = importlib.import_module(self.library)

    def put(self, array):
        """Keeps the order."""
        if self.library != "torch":
            return self.module.array(array, order="K")
        tensor = self.module.from_numpy(np.array(array, order="K"))
        return tensor.cuda() if self.device == "gpu" else tensor

    def get(self, array):
        """Also checks that the array is of this place."""
        if self.library == "torch":
            assert array.is_cuda == (self.device == "gpu")
            return array.cpu().numpy()
        assert isinstance(array, self.module.ndarray)
        return array.get() if self.library == "cupy" else array


@pytest.fixture(params=["numpy-cpu", "torch-cpu", "cupy-gpu", "torch-gpu"])
def place(request):
    return Place(request.param)


@pytest.fixture(params=["cupy-gpu", "torch-gpu"])
def gpu_place(request):
    return Place(request.param)


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    if request.param == "gpu":
        require_gpu()
    return request.param
