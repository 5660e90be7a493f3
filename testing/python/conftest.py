"""The `place` fixture puts arrays in each library and on each device that is present."""

import importlib
import os

import felsic
import numpy as np
import pytest
import scipy.sparse


def pytest_configure(config):
    config.addinivalue_line(
        "filterwarnings", "ignore:Sparse .* tensor support is in beta"
    )
    config.addinivalue_line("filterwarnings", "ignore:Sparse invariant checks")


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

    def put_sparse(self, array, form="csr"):
        """A dense array as a sparse one in the format csr, csc or coo."""
        if self.library == "torch":
            return self.put(array).to_sparse(
                layout=getattr(self.module, f"sparse_{form}")
            )
        matrix = scipy.sparse.coo_array(array).asformat(form)
        if self.library == "numpy":
            return matrix
        return getattr(importlib.import_module("cupyx.scipy.sparse"), f"{form}_matrix")(
            matrix
        )

    def get(self, array):
        """Also checks that the array is of this place."""
        if self.library == "torch":
            assert array.is_cuda == (self.device == "gpu")
            return array.detach().cpu().resolve_conj().numpy()
        assert isinstance(array, self.module.ndarray)
        return array.get() if self.library == "cupy" else array


@pytest.fixture(params=["numpy-cpu", "torch-cpu", "cupy-gpu", "torch-gpu"])
def place(request):
    return Place(request.param)


@pytest.fixture(params=["cupy-gpu", "torch-gpu"])
def gpu_place(request):
    return Place(request.param)


@pytest.fixture(params=["numpy-cpu", "cupy-gpu"])
def scipy_place(request):
    return Place(request.param)


@pytest.fixture(params=["cupy-gpu"])
def cupy_place(request):
    return Place(request.param)


@pytest.fixture(params=["torch-cpu", "torch-gpu"])
def torch_place(request):
    return Place(request.param)


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    if request.param == "gpu":
        require_gpu()
    return request.param
