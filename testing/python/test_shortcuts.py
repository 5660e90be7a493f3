"""A NumPy array that needs no converting takes a shorter way, which must not show."""

import copy
import dataclasses
import pickle
import subprocess
import sys

import felsic
import numpy as np
import pytest
from problems import poisson, uniform

A, B = uniform((5, 5)), uniform(5, seed=2)


def without_times(report):
    return dataclasses.replace(report, seconds=None)


def unaligned(array):
    moved = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype)
    moved[:] = array.ravel()
    return moved.reshape(array.shape)


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"precision": "mixed"},
        {"accuracy": "forward", "device": "cpu"},
        {"triangle": "upper"},
        {"method": "qr", "expected_rhs": None},
        {"method": "gmres"},
    ],
)
def test_a_vector_is_solved_as_a_column_is(dtype, order, options):
    a = np.array(uniform((5, 5), dtype) * (1 - np.eye(5)) + 3 * np.eye(5), order=order)
    b = uniform(5, dtype, seed=2)
    for solve in (
        lambda b: felsic.solve(a, b, **options),
        lambda b: felsic.Solver(a, **options).solve(b, op="adjoint"),
    ):
        (x, report), (column, expected) = solve(b), solve(b[:, None])
        assert np.array_equal(x, column[:, 0])
        assert without_times(report) == without_times(expected)


@pytest.mark.parametrize(
    "changed",
    [
        unaligned,
        lambda array: array.astype(">f8"),
        lambda array: np.repeat(array, 2, 0)[::2],
        lambda array: array[::-1].copy()[::-1],
        lambda array: np.broadcast_to(array, array.shape),
        np.ma.array,
    ],
)
def test_an_array_that_only_looks_ready_is_converted(changed):
    expected = np.linalg.solve(A, B)
    for a, b in [(changed(A), B), (A, changed(B))]:
        for x in (felsic.solve(a, b).x, felsic.Solver(a).solve(b).x):
            assert type(x) is np.ndarray
            np.testing.assert_allclose(x, expected, rtol=1e-13)


def test_a_report_is_an_ordinary_frozen_dataclass():
    report = felsic.solve(A, B).report
    names = {field.name for field in dataclasses.fields(report)}
    assert set(vars(report)) == set(dataclasses.asdict(report)) == names
    built = felsic.Report(**vars(report))
    assert repr(report) == repr(built)
    assert report == built == copy.copy(report) == pickle.loads(pickle.dumps(report))
    assert dataclasses.replace(report, rank=3).rank == 3
    assert type(report.seconds) is felsic.Seconds
    assert report.seconds == felsic.Seconds(*report.seconds)
    with pytest.raises(dataclasses.FrozenInstanceError):
        report.rank = 3


def test_a_report_does_not_change_with_later_ones():
    report = felsic.solve(A, B).report
    before = copy.deepcopy(report)
    later = felsic.solve(poisson(3), np.ones(9), method="cg").report
    later.history.clear()
    assert (later.method, later.ending) == ("cg", "converged")
    assert report == before
    assert without_times(felsic.solve(A, B).report) == without_times(before)


def test_neither_way_starts_cuda_for_a_solve_that_is_over_sooner():
    program = """
import felsic, numpy as np
for b in (np.ones(2000), np.ones((2000, 1))):
    reason = felsic.solve(np.eye(2000), b).report.device_reason
    assert "starting CUDA" in reason, reason
"""
    subprocess.run([sys.executable, "-c", program], check=True)
