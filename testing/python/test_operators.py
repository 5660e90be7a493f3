"""A caller's operators and preconditioners on arrays of each library, and arrays on a GPU that is not current."""

import felsic
import numpy as np
import pytest
from felsic import _products
from problems import poisson, relative_residual, uniform

A = poisson(6, convection=0.3).toarray()
B = uniform(36)


@pytest.mark.parametrize("dtype", "dD")
def test_an_operator_gets_vectors_of_its_own_place(place, dtype):
    matrix = A + 1j * np.eye(36) if dtype == "D" else A
    a, b, seen = place.put(matrix), place.put(B.astype(dtype)), []

    def multiply(vector):
        seen.append(vector)
        return a @ vector

    operator = felsic.Operator(multiply, like=b, rmatvec=lambda v: a.conj().T @ v)
    solver = felsic.Solver(operator)
    for op, applied in (("none", matrix), ("transpose", matrix.T)):
        x, report = solver.solve(b, op=op)
        assert report.device == place.device
        assert relative_residual(applied, place.get(x), B) < 1e-10
    # The operator may keep its vectors, so no later call reuses their memory.
    kept = {place.get(vector).tobytes() for vector in seen}
    assert len(kept) > 10
    assert place.get(seen[0]).dtype == dtype


def test_a_preconditioner_draws_the_solver_to_its_device(place):
    inverse = place.put(np.linalg.inv(A))
    operator = felsic.Operator(lambda v: inverse @ v, like=place.put(B))
    for own in (operator, inverse, place.put_sparse(np.linalg.inv(A))):
        x, report = felsic.solve(A, B, preconditioner=own)
        assert (report.device, report.iterations) == (place.device, 1)
        assert relative_residual(A, x, B) < 1e-10


def test_a_gpu_matrix_preconditions_a_solver_on_the_cpu(gpu_place):
    inverse = gpu_place.put(np.linalg.inv(A))
    report = felsic.solve(A, B, preconditioner=inverse, device="cpu").report
    assert (report.device, report.iterations) == ("cpu", 1)


@pytest.mark.parametrize("form", ["dense", "csr", "csc", "coo"])
@pytest.mark.parametrize("dtype", "fD")
def test_the_products_of_a_tensor(torch_place, form, dtype):
    m, vector = uniform((5, 5), dtype), uniform(5, "D")
    given = torch_place.put(m) if form == "dense" else torch_place.put_sparse(m, form)
    products = _products.tensor_products(given, borrow=False, name="M")
    for product, applied in zip(products, (m, m.conj().T), strict=True):
        image = torch_place.get(product.function(torch_place.put(vector)))
        np.testing.assert_allclose(image.ravel(), applied @ vector, rtol=1e-13)


def test_cupys_linear_operators_work_on_the_gpu(cupy_place):
    linalg = pytest.importorskip("cupyx.scipy.sparse.linalg")
    a = linalg.aslinearoperator(cupy_place.put_sparse(A))
    inverse = linalg.aslinearoperator(cupy_place.put(np.linalg.inv(A)))
    x, report = felsic.solve(a, cupy_place.put(B), preconditioner=inverse)
    assert (report.device, report.iterations) == ("gpu", 1)
    assert relative_residual(A, cupy_place.get(x), B) < 1e-10


def test_an_operators_mistakes_are_named(place):
    b = place.put(B)
    with pytest.raises(ValueError, match="A gave 35 elements for 36"):
        felsic.solve(felsic.Operator(lambda v: v[1:], like=b), b)
    with pytest.raises(TypeError, match="A gave complex numbers"):
        felsic.solve(felsic.Operator(lambda v: 1j * v, like=b), b)
    with pytest.raises(ValueError, match="needs the adjoint of A"):
        felsic.Solver(felsic.Operator(lambda v: v, like=b)).solve(b, op="adjoint")
    with pytest.raises(ValueError, match="must be a vector"):
        felsic.Operator(lambda v: v, like=place.put(A))


def test_arrays_on_a_gpu_that_is_not_current(gpu_place):
    if len(felsic.gpus()) < 2:
        pytest.skip("one GPU")
    cuda = gpu_place.module.cuda
    with cuda.Device(1) if gpu_place.library == "cupy" else cuda.device(1):
        a, sparse = gpu_place.put(A.astype("f")), gpu_place.put_sparse(A, "coo")
        b, real = gpu_place.put((1j * B).astype("F")), gpu_place.put(B)
    for matrix in (a, sparse):
        x = felsic.solve(matrix, b).x
        assert x.device == b.device
        assert relative_residual(A, gpu_place.get(x), 1j * B) < 1e-5
    lu, pivots, _ = felsic.lapack.getrf(a)
    for x in (felsic.solve_batched(a, real), felsic.lapack.getrs(lu, pivots, real)):
        assert relative_residual(A, gpu_place.get(x), B) < 1e-5
