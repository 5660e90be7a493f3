"""LAPACK's routines, judged by the identities that their results must satisfy."""

import numpy as np
import pytest
import scipy.linalg
from felsic import lapack
from problems import uniform

TYPES = pytest.mark.parametrize("dtype", "fdFD")
OPS = {"none": lambda a: a, "transpose": lambda a: a.T, "adjoint": lambda a: a.conj().T}


def assert_near(found, wanted, dtype):
    assert found.dtype == dtype
    np.testing.assert_allclose(found, wanted, rtol=0, atol=2000 * np.finfo(dtype).eps)


@TYPES
@pytest.mark.parametrize("shape", [(70, 70), (9, 4), (4, 9)])
def test_getrf_gives_lapacks_factors(place, dtype, shape):
    a = uniform(shape, dtype)
    given = place.put(a)
    lu, pivots, info = lapack.getrf(given)
    wanted, swaps = scipy.linalg.lu_factor(a)
    assert info == 0
    assert_near(place.get(lu), wanted, dtype)
    assert np.array_equal(place.get(pivots), swaps)
    assert np.array_equal(place.get(given), a)


@TYPES
@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("shape", [(20,), (20, 3)])
def test_getrs_solves(place, dtype, op, shape):
    a, b = uniform((20, 20), dtype), uniform(shape, dtype, seed=2)
    lu, pivots, _ = lapack.getrf(place.put(a))
    x = place.get(lapack.getrs(lu, pivots, place.put(b), op=op))
    assert_near(OPS[op](a) @ x, b, dtype)


@TYPES
@pytest.mark.parametrize("lower", [False, True])
def test_potrf_reads_and_writes_one_triangle(place, dtype, lower):
    root, b = uniform((20, 20), dtype), uniform(20, dtype, seed=2)
    a = root @ root.conj().T + np.eye(20, dtype=dtype)
    other = np.tri(20, k=-1, dtype=bool)
    other = other.T if lower else other
    factor, info = lapack.potrf(place.put(np.where(other, 7, a)), lower=lower)
    assert info == 0
    assert_near(
        place.get(factor), np.where(other, 7, scipy.linalg.cholesky(a, lower)), dtype
    )
    assert_near(
        a @ place.get(lapack.potrs(factor, place.put(b), lower=lower)), b, dtype
    )


@TYPES
@pytest.mark.parametrize("lower", [False, True])
def test_getri_and_potri_invert(place, dtype, lower):
    root = uniform((20, 20), dtype)
    a = root @ root.conj().T + np.eye(20, dtype=dtype)
    inverse, info = lapack.getri(*lapack.getrf(place.put(a))[:2])
    assert info == 0
    assert_near(place.get(inverse), np.linalg.inv(a), dtype)
    factor, _ = lapack.potrf(place.put(a), lower=lower)
    half, info = lapack.potri(factor, lower=lower)
    cut = np.tril if lower else np.triu
    assert info == 0
    assert_near(cut(place.get(half)), cut(np.linalg.inv(a)), dtype)
    assert lapack.getri(*lapack.getrf(place.put(0 * a))[:2])[1] == 1


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("lower", [False, True])
def test_trsm_solves_in_either_order(place, op, order, lower):
    a, b = np.array(uniform((9, 9), "D") + 3 * np.eye(9), order=order), uniform((9, 2))
    x = place.get(lapack.trsm(place.put(a), place.put(b), lower=lower, op=op))
    assert_near(OPS[op](np.tril(a) if lower else np.triu(a)) @ x, b, "D")


@TYPES
def test_the_block_reflector_of_geqrf_is_q(place, dtype):
    a = uniform((30, 12), dtype)
    qr, tau = lapack.geqrf(place.put(a))
    t, r = lapack.larft(qr, tau), np.triu(place.get(qr))
    assert not np.tril(place.get(t), -1).any()
    assert_near(place.get(lapack.larfb(qr, t, place.put(r))), a, dtype)
    assert_near(place.get(lapack.larfb(qr, t, place.put(a), op="adjoint")), r, dtype)
    turned = lapack.larfb(qr, t, place.put(a.conj().T), side="right")
    assert_near(place.get(turned), r.conj().T, dtype)


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("rowwise", [False, True])
def test_a_block_reflector_is_the_product_of_its_reflectors(backward, rowwise):
    v, tau = np.tril(uniform((6, 3)), -1) + np.eye(6, 3), uniform(3, seed=2)
    v = v[::-1, ::-1] if backward else v
    reflectors = [np.eye(6) - tau[k] * np.outer(v[:, k], v[:, k]) for k in range(3)]
    stored, layout = v.T if rowwise else v, {"backward": backward, "rowwise": rowwise}
    h = lapack.larfb(stored, lapack.larft(stored, tau, **layout), np.eye(6), **layout)
    assert_near(h, np.linalg.multi_dot(reflectors[:: -1 if backward else 1]), "d")


def test_overwrite_uses_the_arguments_memory_if_it_can(place):
    a = uniform((5, 5))
    for order in "FC":
        given = place.put(np.array(a, order=order))
        lu = place.get(lapack.getrf(given, overwrite=True)[0])
        assert np.array_equal(place.get(given), lu if order == "F" else a)


def test_overwrite_spares_what_is_read_or_protected():
    a = np.asfortranarray(np.triu(uniform((5, 5))) + 2 * np.eye(5))
    assert_near(lapack.trsm(a, a, overwrite=True), np.eye(5), "d")
    a.flags.writeable = False
    assert not np.shares_memory(lapack.getrf(a, overwrite=True)[0], a)


def test_info_names_the_pivot_that_failed(place):
    assert lapack.getrf(place.put(np.array([[1.0, 2.0], [2.0, 4.0]])))[2] == 2
    assert lapack.potrf(place.put(np.diag([1.0, 1.0, -1.0])))[1] == 3


def test_wrong_arguments_are_refused():
    a, b = np.eye(2), np.ones(2)
    for call, message in (
        (lambda: lapack.getrf(b), "must be a matrix"),
        (lambda: lapack.getrs(a, [0, 2], b), "from 0 to 1"),
        (lambda: lapack.getrs(a, [0], b), "pivots"),
        (lambda: lapack.getrs(a, [0, 1], np.ones(3)), "b is 3 x 1"),
        (lambda: lapack.getrs(a, [0, 1], b, op="T"), "must be one of"),
        (lambda: lapack.potrf(np.ones((2, 3))), "2 x 3"),
        (lambda: lapack.larfb(a, a, a, side="top"), "left or right"),
    ):
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(TypeError, match="integers"):
        lapack.getrs(a, [0.0, 1.0], b)


def test_a_gradient_is_refused_and_not_lost(torch_place):
    with pytest.raises(NotImplementedError, match="detach"):
        lapack.getrf(torch_place.put(np.eye(2)).requires_grad_())


def test_arrays_on_two_devices_are_refused(gpu_place):
    with pytest.raises(ValueError, match="different devices"):
        lapack.trsm(gpu_place.put(np.eye(2)), np.ones(2))
