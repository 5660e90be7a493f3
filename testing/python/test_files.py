"""Files that NumPy and SciPy write, and that they read back."""

import gzip
import io
import os
import struct
import subprocess
import zipfile
import zlib
from pathlib import Path

import felsic
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

A = np.array([[4.0, 1, 0, 0], [2, 5, 0, 3], [0, 0, 6, 0], [0, 7, 0, 8]])
WIDE = np.hstack([A, A[:, :2]])

# The build names the formats whose libraries it lacks.
LEFT_OUT = os.environ.get("FELSIC_TEST_WITHOUT", "").split()
needs_npz = pytest.mark.skipif(".npz" in LEFT_OUT, reason="built without libarchive")
needs_mat = pytest.mark.skipif(".mat" in LEFT_OUT, reason="built without matio")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def dense(a):
    return a.toarray() if sp.issparse(a) else a


def assert_reads(path, expected, **options):
    found = felsic.read(path, **options)
    assert sp.issparse(found) == sp.issparse(expected)
    np.testing.assert_array_equal(dense(found), dense(expected))


def assert_refused(path, cause, error=felsic.FileError):
    with pytest.raises(error, match=cause):
        felsic.read(path)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("endian", "<>")
@pytest.mark.parametrize(
    "kind", ["b1", "i1", "u2", "i4", "u8", "f2", "f4", "f8", "g", "c8", "c16"]
)
def test_npy_of_every_type_and_layout(kind, endian, order):
    dtype = np.dtype(endian + kind)
    values = {"c": WIDE - 2j * WIDE[::-1], "f": WIDE / -4, "i": -WIDE}
    a = values.get(dtype.kind, WIDE).astype(dtype, order=order)
    np.save("a.npy", a)
    assert_reads("a.npy", a)


def test_npy_of_several_bands_and_of_one_axis():
    a = np.random.default_rng(1).random((700, 900))
    np.save("a.npy", a)
    assert_reads("a.npy", a)
    np.save("b.npy", a[0])
    assert felsic.read("b.npy").shape == (900,)


@pytest.mark.parametrize("a", [WIDE, WIDE[0]])
def test_an_array_is_written_from_any_place_with_its_axes(a, place):
    felsic.write("x.npy", place.put(a))
    np.testing.assert_array_equal(np.load("x.npy"), a, strict=True)


@needs_npz
def test_nothing_is_unpickled():
    class Trap:
        def __reduce__(self):
            return os.mkdir, ("unpickled",)

    np.save("a.npy", np.array([Trap()]))
    np.savez("a.npz", A=sp.csr_array(A), b=A[0])
    assert_refused("a.npy", "pickled Python objects", ValueError)
    assert_refused("a.npz", r'"A" \(not a matrix\), "b" \(4 x 1\)', ValueError)
    assert not os.path.exists("unpickled")


def test_bad_npy_is_refused(scratch):
    np.save("a.npy", A)
    sound = (scratch / "a.npy").read_bytes()
    for data, cause in [
        (sound[:-1], "data ends before"),
        (sound + sound, "several arrays"),
        (sound[:40], "header is damaged"),
        (sound.replace(b"(4, 4), }" + 9 * b" ", b"(4, 3000000000), }"), "limit"),
        (sound[:-8] + np.float64("nan").tobytes(), r"entry \(4, 4\) is not finite"),
    ]:
        (scratch / "a.npy").write_bytes(data)
        assert_refused("a.npy", cause)
    np.save("a.npy", np.zeros((2, 2, 2)))
    assert_refused("a.npy", "3 axes", ValueError)


@pytest.mark.parametrize("factor", [1, 1 - 2j])
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia"])
@needs_npz
def test_scipy_npz_of_every_format(form, factor):
    a = sp.csr_array(factor * WIDE)
    sp.save_npz("a.npz", a.tobsr((2, 3)) if form == "bsr" else a.asformat(form))
    assert_reads("a.npz", a)


@needs_npz
@pytest.mark.parametrize("form", ["csr", "coo"])
def test_scipy_npz_of_one_axis_is_a_column(form):
    vector = sp.coo_array(A[1])
    if vector.ndim != 1:
        pytest.skip("this SciPy has no sparse vectors")
    sp.save_npz("b.npz", vector.asformat(form))
    assert_reads("b.npz", sp.csr_array(A[1:2].T))


@needs_npz
def test_bad_npz_is_refused(scratch):
    parts = {"format": b"csr", "shape": [2, 2], "data": [1.0, 2]}
    for more, cause in [
        ({"indptr": [0, 1, 2], "indices": [0, 2]}, "outside the 2 x 2 matrix"),
        ({"indptr": [0, 3, 2], "indices": [0, 1]}, "pointer 2"),
        ({"indptr": [0, 1, 2], "indices": [0]}, "too short"),
        ({"indptr": [0, 1, 2]}, 'lacks the array "indices"'),
    ]:
        np.savez("a.npz", **parts, **more)
        assert_refused("a.npz", cause)
    np.savez("a.npz", A)
    sound = (scratch / "a.npz").read_bytes()
    for data in (sound[:-30], sound.replace(A[3].tobytes(), A[2].tobytes())):
        (scratch / "a.npz").write_bytes(data)
        assert_refused("a.npz", "damaged")
    with zipfile.ZipFile("a.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    assert_refused("a.xlsx", "save the sheet as CSV")


@pytest.mark.parametrize(
    "path",
    [pytest.param("a.npz", marks=needs_npz), pytest.param("a.mat", marks=needs_mat)],
)
def test_several_matrices_are_named_and_chosen(path):
    def save(**arrays):
        if path == "a.npz":
            np.savez_compressed(path, **arrays)
        else:
            scipy.io.savemat(path, arrays)

    save(K=A, n=4, title="springs")
    assert_reads(path, A)
    save(K=A, M=WIDE)
    assert_refused(path, r'"K" \(4 x 4\), "M" \(4 x 6\); choose', ValueError)
    assert_reads(path, WIDE, name="M")
    assert_reads(path + ":K", A)
    assert_refused(path + ":C", 'no matrix is named "C"', ValueError)


@pytest.mark.parametrize("options", [{}, {"do_compression": True}, {"format": "4"}])
@pytest.mark.parametrize(
    "a",
    [
        WIDE,
        (1 + 2j) * WIDE,
        WIDE.astype(np.float32),
        WIDE.astype(np.int16),
        sp.csc_array(WIDE),
        sp.csc_array(2j * WIDE),
    ],
)
@needs_mat
def test_mat_of_every_class(a, options):
    scipy.io.savemat("a.mat", {"a": a}, **options)
    assert_reads("a.mat", a)


@pytest.mark.parametrize("compress", [False, True])
@needs_mat
def test_the_collections_problem_structure(compress, scratch):
    problem = {
        "name": "own/springs",
        "A": sp.csc_array(A),
        "b": A[:, :1],
        "id": 7,
        "notes": np.array(["first ", "second"]),
        "aux": {"coord": WIDE, "steps": np.array([A[:2], WIDE], dtype=object)},
    }
    scipy.io.savemat("a.mat", {"Problem": problem}, do_compression=compress)
    assert_reads("a.mat", sp.csr_array(A))
    assert_reads("a.mat", A[:, :1], name="b")
    assert_reads("a.mat:coord", WIDE)
    assert_reads("a.mat:Problem.aux.steps{1}", A[:2])
    (scratch / "a.gz").write_bytes(gzip.compress((scratch / "a.mat").read_bytes()))
    assert_reads("a.gz", sp.csr_array(A))


@pytest.mark.parametrize("options", [{}, {"do_compression": True}, {"format": "4"}])
@needs_mat
def test_a_mat_file_that_is_cut_short_is_never_read(options, scratch):
    for a in (A, sp.csc_array(A)):
        stream = io.BytesIO()
        scipy.io.savemat(stream, {"a": a}, **options)
        for length in range(129, stream.tell()):
            (scratch / "a.mat").write_bytes(stream.getvalue()[:length])
            assert_refused("a.mat", "damaged or cut short")


@needs_mat
def test_a_mat_file_with_a_wrong_size_or_checksum_is_refused(scratch):
    scipy.io.savemat("a.mat", {"a": A, "b": A})
    sound = (scratch / "a.mat").read_bytes()
    (scratch / "a.mat").write_bytes(
        sound.replace(struct.pack("=2i", 4, 4), struct.pack("=2i", 4, 5), 1)
    )
    assert_refused("a.mat:a", "damaged")
    packed = zlib.compress(sound[128 : 128 + (len(sound) - 128) // 2], 0)
    packed = packed.replace(A[:, 3].tobytes(), A[:, 2].tobytes())
    (scratch / "a.mat").write_bytes(
        sound[:128] + struct.pack("=2i", 15, len(packed)) + packed
    )
    assert_refused("a.mat", "damaged")


@needs_mat
def test_version_4_by_rows_is_not_misread():
    scipy.io.savemat("a.mat", {"a": sp.csr_array(A)}, format="4")
    assert_refused("a.mat", "not in the order of its columns")


@needs_mat
def test_version_7_3():
    path = Path(scipy.io.__file__).parent / "matlab/tests/data/testhdf5_7.4_GLNX86.mat"
    if not path.exists():
        pytest.skip("this SciPy has no test data")
    np.testing.assert_allclose(felsic.read(path), [np.arange(9) * np.pi / 4])


def test_scipys_harwell_boeing():
    a = sp.random(30, 30, 0.3, "csc", random_state=1)
    a.data = (a.data - 0.5) * 1e-110
    scipy.io.hb_write("a.hb", a)
    assert_reads("a.hb", a)


@pytest.mark.parametrize("a", [WIDE / 3, WIDE / (3 - 1j), np.zeros((2, 3))])
def test_numpy_and_scipy_read_what_is_written(a):
    readers = {
        "a.npy": np.load,
        "a.mat": lambda path: scipy.io.loadmat(path)["A"],
        "a.csv": lambda path: np.loadtxt(path, a.dtype, delimiter=","),
        "a.tsv.gz": lambda path: np.loadtxt(path, a.dtype),
    }
    for given, read_npz in [
        (a, lambda path: np.load(path)["A"]),
        (sp.csr_array(a), sp.load_npz),
    ]:
        for path, read in {**readers, "a.npz": read_npz}.items():
            if Path(path).suffix in LEFT_OUT:
                continue
            felsic.write(path, given)
            np.testing.assert_array_equal(dense(read(path)), a)
            np.testing.assert_array_equal(dense(felsic.read(path)), a)


@pytest.mark.parametrize(
    "path",
    [pytest.param("a.npz", marks=needs_npz), pytest.param("a.mat", marks=needs_mat)],
)
def test_convert_keeps_a_matrixs_name(path):
    if path == "a.npz":
        np.savez(path, K=A)
    else:
        scipy.io.savemat(path, {"K": A})
    subprocess.run(
        [Path(felsic.__file__).parent / "bin/felsic", "convert", path, path], check=True
    )
    assert_reads(path, A, name="K")


def test_a_frame_of_nullable_columns_is_an_array():
    frame = pytest.importorskip("pandas").DataFrame(WIDE / 2).convert_dtypes()
    felsic.write("a.npy", frame)
    assert_reads("a.npy", WIDE / 2)
    frame.iloc[1, 2] = None
    with pytest.raises(ValueError, match=r"\(2, 3\), which is not finite"):
        felsic.write("a.npy", frame)


def test_swapped_arguments_of_write_are_named():
    with pytest.raises(TypeError, match="PathLike"):
        felsic.write(A, "a.mtx")
