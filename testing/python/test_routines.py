import doctest
import re
import runpy
import subprocess
import sys
from pathlib import Path

import felsic
import felsic.scipy
import numpy as np
import pytest
import scipy.io
import scipy.stats
from problems import poisson, uniform

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("source, target", ["df", "fd", "DF", "FD", "dF", "dd", "ld"])
@pytest.mark.parametrize(
    "shape, order",
    [((7,), "C"), ((5, 3), "C"), ((5, 3), "F"), ((2, 3, 4), "F"), ((0,), "C")],
)
def test_convert_rounds_as_numpy_does(place, source, target, shape, order):
    values = np.array(
        100 * uniform(shape, complex if source in "FD" else float), source, order=order
    )
    converted = place.get(felsic.convert(place.put(values), np.dtype(target).name))
    assert converted.dtype == target
    assert np.array_equal(converted, values.astype(target))


def test_convert_refuses_to_lose_much(place):
    with pytest.raises(OverflowError, match="1 of 2"):
        felsic.convert(place.put(np.array([1, 1e39])), "float32")
    with pytest.raises(TypeError, match="complex128"):
        felsic.convert(place.put(np.array([1j])), "float32")


@pytest.mark.parametrize("form", ["csc", "coo", "lil", "dia"])
def test_convert_of_a_sparse_matrix(form):
    a = (poisson(3) / 3).asformat(form)
    single = felsic.convert(a, np.float32)
    assert (single.format, a.dtype) == (form, float)
    assert np.array_equal(single.toarray(), a.toarray().astype(np.float32))


@pytest.mark.parametrize("dtype", [float, complex, np.float32])
def test_files_agree_with_scipys(place, tmp_path, dtype):
    a = uniform((5, 3), dtype)
    felsic.write(tmp_path / "a.mtx", place.put(a))
    assert np.array_equal(felsic.read(tmp_path / "a.mtx"), a)
    assert np.array_equal(scipy.io.mmread(tmp_path / "a.mtx"), a)


def test_sparse_files(tmp_path):
    a, path = poisson(4, 0.1) * (1 + 1j), str(tmp_path / "a.mtx.gz")
    felsic.write(path, a)
    read = felsic.read(path)
    assert isinstance(read, scipy.sparse.csr_array)
    assert (read != a).nnz == 0
    assert np.array_equal(felsic.read(path, "dense"), a.toarray())


def test_a_bad_file_is_named_with_its_line(tmp_path):
    path = tmp_path / "bad\udcff.mtx"
    with pytest.raises(FileNotFoundError):
        felsic.read(path)
    path.write_text("%%MatrixMarket matrix array real general\n1 1\nx\n")
    with pytest.raises(felsic.FileError, match=r"\.mtx:3:"):
        felsic.read(path)


def test_gpu_work_waits_for_the_arrays_own_stream(gpu_place):
    xp, n = gpu_place.module, 300
    a, b = gpu_place.put(np.zeros((n, n))), gpu_place.put(np.ones(n))
    wanted, slow = gpu_place.put(2 * np.eye(n)), gpu_place.put(np.ones((6000, 6000)))
    felsic.solve(wanted, b)
    is_cupy = gpu_place.library == "cupy"
    with (
        xp.cuda.Stream(non_blocking=True)
        if is_cupy
        else xp.cuda.stream(xp.cuda.Stream())
    ):
        for _ in range(3):
            a[...] = 0
            for _ in range(10):
                slow @ slow
            a[...] = wanted
            np.testing.assert_allclose(
                gpu_place.get(felsic.solve(a, b).x), 0.5, rtol=1e-15
            )


def test_a_gpu_matrix_is_read_where_it_lies(gpu_place):
    a, b = gpu_place.put(np.eye(3)), gpu_place.put(np.ones(3))
    solver = felsic.Solver(a, borrow=True)
    # Against the rules, but refinement then shows which memory it reads.
    a[0, 0] = 1.0625
    assert gpu_place.get(solver.solve(b).x)[0] == pytest.approx(16 / 17, rel=1e-14)


def test_the_docstrings_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    modules = [
        module for name, module in sys.modules.items() if name.startswith("felsic")
    ]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 15


@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/finite-elements.md", "docs/integrations.md", "docs/python.md"],
)
def test_the_manuals_snippets(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    felsic.write("A.mtx", poisson(9))
    (tmp_path / "matrices").symlink_to(ROOT / "matrices")
    snippets = re.findall(
        r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE
    )
    assert snippets
    subprocess.run([sys.executable, "-W", "error", "-c", "".join(snippets)], check=True)


def test_time_stepping_follows_the_decay_of_a_mode():
    found = runpy.run_path(str(ROOT / "examples/time_stepping.py"))
    np.testing.assert_allclose(found["u"], found["exact"], rtol=2e-3)


def test_shift_invert_finds_the_nearest_eigenvalues():
    found = runpy.run_path(str(ROOT / "examples/shift_invert.py"))
    exact = np.linalg.eigvalsh(found["a"].toarray())
    nearest = exact[np.argsort(abs(exact - found["shift"]))[:4]]
    np.testing.assert_allclose(found["values"], np.sort(nearest), rtol=1e-12)


def test_the_gaussian_process_agrees_with_scipy():
    found = runpy.run_path(str(ROOT / "examples/gaussian_process.py"))
    k, cross, y = found["k"], found["cross"], found["y"]
    density = scipy.stats.multivariate_normal(cov=k)
    assert found["likelihood"] == pytest.approx(density.logpdf(y), rel=1e-9)
    variances = 1 - (cross * np.linalg.solve(k, cross)).sum(0)
    np.testing.assert_allclose(found["variances"], variances, rtol=1e-7)
    samples, deviations = found["samples"], np.sqrt(variances)
    assert (abs(found["mean"] - np.sin(found["new"])) < 4 * deviations).all()
    assert (abs(samples.mean(1) - found["mean"]) < 0.2 * deviations).all()
    np.testing.assert_allclose(samples.std(1), deviations, rtol=0.15)


def test_the_example_and_the_command():
    def output(*arguments):
        return subprocess.check_output([sys.executable, *arguments], text=True)

    assert output(ROOT / "examples/solve.py").startswith("x = 1 1 1,")
    command = "import _felsic_command; _felsic_command.main()"
    assert felsic.__version__ in output("-c", command, "--version")
