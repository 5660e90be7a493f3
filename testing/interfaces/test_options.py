"""Runs each row of options.txt through C++, C, Python and the command.

All four must give the row's outcome, and the same bits of X.
"""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

import felsic
import numpy as np
import pytest
import scipy.sparse

PROGRAMS = Path(os.environ["FELSIC_PROGRAM_FOLDER"])
NUMBERS = {
    "restart": int,
    "shadow_dimension": int,
    "block_size": int,
    "tolerance": float,
    "rcond": float,
}
FLAGS = {"preconditioner": "--precond", "tolerance": "--tol"}


class Row(NamedTuple):
    form: str
    kind: str
    field: str
    options: dict[str, str]
    outcome: list[str]


class System(NamedTuple):
    a: Any
    #: op(A), as a dense array.
    applied: Any
    b: Any
    guess: Any
    null_space: Any


class Result(NamedTuple):
    #: The method, storage, preconditioner and precision; or the error's kind and message.
    text: str
    x: Any = None


def read_table() -> list[Any]:
    rows = []
    for line in Path(__file__).with_name("options.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            given, outcome = line.split("=>")
            form, kind, field, *pairs = given.split()
            options = dict(pair.split("=") for pair in pairs)
            row = Row(form, kind, field, options, outcome.split())
            rows.append(pytest.param(row, id=" ".join(given.split())))
    return rows


def make_system(row: Row) -> System:
    """A well-conditioned system, whose complex A differs from its transpose and its conjugate."""
    random = np.random.default_rng(1)

    def uniform(*shape: int) -> Any:
        real, imaginary = random.uniform(-1, 1, (2, *shape))
        return real + 1j * imaginary if row.field == "complex" else real

    shape = {"tall": (60, 40), "wide": (40, 60)}.get(row.kind, (60, 60))
    a = uniform(*shape) * (random.random(shape) < 0.06)
    if row.kind in ("symmetric", "singular"):
        a = (a + a.conj().T) / 2
    if row.kind == "singular":
        links = abs(a) + np.eye(*shape, 1) + np.eye(*shape, -1)
        a = (np.diag(links.sum(1)) - links).astype(a.dtype)
    else:
        a = a + np.eye(*shape) * random.uniform(4, 9, shape[1])
    op = row.options.get("op", "none")
    applied = {"none": a, "transpose": a.T, "adjoint": a.conj().T}[op]
    if "triangle" in row.options:
        a = np.tril(a) if row.options["triangle"] == "lower" else np.triu(a)
    stored = scipy.sparse.csr_array(a) if row.form == "sparse" else np.asfortranarray(a)
    b, guess = uniform(applied.shape[0]), uniform(applied.shape[1])
    if row.kind == "singular":
        b -= b.mean()
    return System(stored, applied, b, guess, np.ones(shape[1]))


def run(program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [str(PROGRAMS / program), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def run_driver(program: str, row: Row, system: System) -> str:
    rows, columns = system.a.shape
    given = {"form": row.form, "field": row.field, "rows": rows, "columns": columns}
    done = run(program, *(f"{k}={v}" for k, v in (given | row.options).items()))
    assert done.returncode == 0, done.stderr
    return done.stdout


def read_x() -> Any:
    """Also removes the file, so that no interface is credited with another's answer."""
    path = Path("x.mtx")
    if not path.exists():
        return None
    x = felsic.read(path)[:, 0]
    path.unlink()
    return x


def summary(report: dict[str, Any]) -> str:
    keys = ("method", "storage", "preconditioner", "factor_precision")
    return " ".join(report[key] or "none" for key in keys)


def through_cpp(row: Row, system: System) -> Result:
    return Result(run_driver("felsic_test_through_cpp", row, system), read_x())


def through_c(row: Row, system: System) -> Result:
    a = system.a
    arrays = {"b": system.b, "guess": system.guess, "null_space": system.null_space}
    if row.form == "sparse":
        arrays["values"] = a.data
        arrays |= {"offsets": np.int32(a.indptr), "indices": np.int32(a.indices)}
    else:
        arrays["values"] = a.ravel(order="F")
    for name, array in arrays.items():
        array.tofile(f"{name}.bin")
    text = run_driver("felsic_test_through_c", row, system)
    return Result(
        text, np.fromfile("x.bin", a.dtype) if Path("x.bin").exists() else None
    )


def through_python(row: Row, system: System) -> Result:
    options: Any = {k: NUMBERS.get(k, str)(v) for k, v in row.options.items()}
    op = options.pop("op", "none")
    guess = system.guess if options.pop("guess", None) else None
    for key in {"null_space", "near_null_space"} & options.keys():
        options[key] = system.null_space
    try:
        if op == "none" and row.kind not in ("tall", "wide"):
            x, report = felsic.solve(
                system.a, system.b, guess=guess, device="cpu", **options
            )
        else:
            solver = felsic.Solver(system.a, device="cpu", **options)
            x, report = solver.solve(system.b, op=op, guess=guess)
    except ValueError as error:
        return Result(f"error: {error}")
    return Result(summary(vars(report)), x)


def flag_of(option: str) -> str:
    return FLAGS.get(option, "--" + option.replace("_", "-"))


def through_command(row: Row, _system: System) -> Result:
    flags = [
        f"{flag_of(k)}={k + '.mtx' if v == 'yes' else v}"
        for k, v in row.options.items()
    ]
    # An array file is dense unless the method needs otherwise, but the command may make a coordinate file dense.
    if row.form == "sparse":
        flags.append("--storage=sparse")
    done = run(
        "felsic",
        "solve",
        "A.mtx",
        "b.mtx",
        "-o",
        "x.mtx",
        "--json",
        "--device=cpu",
        *flags,
    )
    if done.returncode == 2:
        return Result(f"error: {done.stderr}", read_x())
    assert done.returncode == 0, done.stdout + done.stderr
    return Result(summary(json.loads(done.stdout)), read_x())


def check_error(row: Row, results: dict[str, Result]) -> None:
    kind, first, second = row.outcome
    for interface, (text, x) in results.items():
        label, _, message = text.partition(": ")
        # Python and the command have one kind of error for both outcomes.
        assert label == (kind if interface in ("C++", "C") else "error"), (
            interface,
            text,
        )
        assert x is None, interface
        words = re.findall(r"[\w-]+", message)
        assert second in words, (interface, text)
        if kind == "invalid":
            names = {first, flag_of(first)} if interface == "command" else {first}
            assert names & set(words), (interface, text)
        elif interface == "command":
            assert words[0] == flag_of(first), text
        elif interface == "Python":
            assert words[0] == first, text
        else:
            assert words[0] == first.replace("guess", "use_guess"), (interface, text)


def check_answer(row: Row, system: System, results: dict[str, Result]) -> None:
    method, _storage, preconditioner, precision = row.outcome
    for interface, (text, x) in results.items():
        # C's report does not name the storage.
        expected = (
            [method, preconditioner, precision] if interface == "C" else row.outcome
        )
        assert text.split() == expected, interface
        assert x.tobytes() == results["C++"].x.tobytes(), interface
    exact = np.linalg.lstsq(system.applied, system.b, rcond=None)[0]
    error = np.linalg.norm(results["C++"].x - exact) / np.linalg.norm(exact)
    assert error < 10 * float(row.options.get("tolerance", 1e-10))


@pytest.mark.parametrize("row", read_table())
def test_every_interface_agrees(
    row: Row, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    if (
        row.outcome[:2] == ["qr", "sparse"]
        and os.environ["FELSIC_HAS_SPARSE_QR"] != "1"
    ):
        pytest.skip("this build has no SuiteSparseQR")
    monkeypatch.chdir(tmp_path)
    system = make_system(row)
    files = {
        "A": system.a,
        "b": system.b,
        "guess": system.guess,
        "null_space": system.null_space,
        "near_null_space": system.null_space,
    }
    for name, matrix in files.items():
        felsic.write(f"{name}.mtx", matrix)
    results = {
        "C++": through_cpp(row, system),
        "C": through_c(row, system),
        "Python": through_python(row, system),
        "command": through_command(row, system),
    }
    if row.outcome[0] in ("refused", "invalid"):
        check_error(row, results)
    else:
        check_answer(row, system, results)
