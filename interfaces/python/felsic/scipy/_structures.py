"""What `assume_a` says of a matrix, and the matrix that it then stands for."""

from typing import Any

from .. import _arrays as arrays
from .._options import Options
from ._arguments import sparse_module

SHORT_NAMES = {
    None: "general",
    "gen": "general",
    "sym": "symmetric",
    "her": "hermitian",
    "pos": "positive definite",
}
#: Those of which one triangle is read, and mirrored.
MIRRORED = ("symmetric", "hermitian", "positive definite")
TRIANGLES = ("lower triangular", "upper triangular")
#: Those that are solved as sparse matrices, with the offsets of the diagonals that are read.
BANDS = {"diagonal": (0,), "tridiagonal": (-1, 0, 1), "banded": None}


def structure_named(assume_a: str | None) -> str:
    structure = SHORT_NAMES.get(assume_a, assume_a)
    if structure is None or structure not in ("general", *MIRRORED, *TRIANGLES, *BANDS):
        raise ValueError(
            f"assume_a is {assume_a!r}, which is not a recognized matrix structure"
        )
    return structure


def completed(a: Any, structure: str, lower: bool) -> Any:
    """The whole matrices that a structure makes of the elements which it reads."""
    xp = arrays.library(a)
    if structure in MIRRORED:
        n, turned = a.shape[-1], a.swapaxes(-1, -2)
        is_hermitian = structure != "symmetric" and a.dtype.kind == "c"
        is_read = xp.tri(n, dtype=bool) if lower else xp.tri(n, dtype=bool).T
        whole = xp.where(is_read, a, turned.conj() if is_hermitian else turned)
        if is_hermitian:
            whole[..., xp.arange(n), xp.arange(n)] = a.diagonal(0, -2, -1).real
        return whole
    if structure in TRIANGLES:
        return xp.tril(a) if structure == "lower triangular" else xp.triu(a)
    if offsets := BANDS.get(structure):
        return xp.tril(xp.triu(a, offsets[0]), offsets[-1])
    return a


def may_be_definite(a: Any) -> bool:
    """Whether a matrix is Hermitian with a positive diagonal. Its first row rules out most others."""
    return bool(
        (a.diagonal().real > 0).all()
        and (a[0] == a[:, 0].conj()).all()
        and (a == a.T.conj()).all()
    )


def posed(a: Any, structure: str, lower: bool) -> tuple[Any, Options]:
    """One matrix in the form that Felsic solves it in, and the options that go with that."""
    options: Options = {}
    if structure == "positive definite":
        options["method"] = "cholesky"
    if structure in BANDS:
        sparse, offsets = sparse_module(a), BANDS[structure]
        if offsets is None:
            return sparse.csr_matrix(a), options
        bands = [a.diagonal(offset) for offset in offsets]
        return sparse.diags(bands, offsets, a.shape, "csr", a.dtype), options
    if structure not in MIRRORED:
        return a, options
    # The library's `triangle` means Hermitian, and refuses a diagonal that is not real.
    if a.dtype.kind == "c" and (structure == "symmetric" or a.diagonal().imag.any()):
        return completed(a, structure, lower), options
    options["triangle"] = "lower" if lower else "upper"
    return a, options
