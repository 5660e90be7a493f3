"""Usage: includes.py SOURCE...

Fails unless the sources' includes run one way, as docs/architecture.md draws them.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# A folder may include these, and whatever they may.
BELOW = {
    "include": [],
    "core": ["include"],
    "dense": ["core"],
    "sparse": ["dense"],
    "mixed": ["sparse"],
    "matrices": ["core"],
    "distributed": ["mixed", "matrices"],
    "validation": ["mixed", "matrices"],
    "interfaces": ["distributed", "validation"],
    "testing": ["interfaces"],
    "examples": ["include"],
}
# Within mixed/, a folder may include these.
MIXED_BELOW = {
    "factorization": [],
    "null_space": [],
    "refinement": ["factorization", "null_space"],
    "krylov": ["factorization", "null_space"],
    "solver": ["factorization", "null_space", "refinement", "krylov"],
    "batched": ["refinement", "solver"],
}
# The interfaces only translate, so they reach the solvers through the public headers alone.
SOLVER_FOLDERS = ("dense", "sparse", "mixed")
# The sparse formats that only MAGMA has are built from the library's kernels.
OWN_FORMATS = (Path("interfaces/magma/sparse"), Path("interfaces/magma/cuda"))
CUDA_HEADER = re.compile(
    r"(^|/)cuda/|^(cuda|cublas|cusolver|cusparse|cub/|cooperative)"
)
MPI_HEADER = re.compile(r"^distributed/|(^|[/_])mpi(\.h|/)")
MPI_USER = re.compile(r"(^|/)distributed/|[/_]mpi(\.h|/)")


def within_reach(folder: str) -> set[str]:
    return {folder}.union(*map(within_reach, BELOW[folder]))


def may_include(source: Path, header: Path) -> bool:
    folder, other = source.parts[0], header.parts[0]
    if folder == other == "mixed":
        return header.parts[1] in (source.parts[1], *MIXED_BELOW[source.parts[1]])
    if folder == "interfaces" and other in SOLVER_FOLDERS:
        return other != "mixed" and source.parent in OWN_FORMATS
    return other in within_reach(folder)


def includes(source: Path) -> list[str]:
    return re.findall(
        r'^\s*#\s*include\s*["<](.+?)[">]', source.read_text(), re.MULTILINE
    )


def locate(name: str, source: Path) -> Path | None:
    """None for another project's header."""
    for folder in (source.parent, Path(), Path("include")):
        if (folder / name).is_file():
            return (folder / name).resolve().relative_to(Path.cwd())
    return None


def faults(sources: list[Path]) -> Iterator[str]:
    graph: TopologicalSorter[Path] = TopologicalSorter()
    for source in sources:
        folder = source.parts[0]
        for name in includes(source):
            if header := locate(name, source):
                graph.add(source, header)
                if not may_include(source, header):
                    yield f"{source} includes {name}, which is out of its reach"
            # The benchmark's peers are chosen by the preprocessor.
            may_use_cuda = "cuda" in source.parts or folder == "testing"
            # So are the headers that MAGMA's programs count on.
            may_use_cuda |= source.match("felsic_magma/toolkit.h")
            if CUDA_HEADER.search(name) and not may_use_cuda:
                yield f"{source} includes {name}, but is not in a cuda/ folder"
            if MPI_HEADER.search(name) and not MPI_USER.search(str(source)):
                yield f"{source} includes {name}, but must build without MPI"
    try:
        graph.prepare()
    except CycleError as cycle:
        yield "these include each other: " + ", ".join(map(str, cycle.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join(faults([Path(name) for name in sys.argv[1:]])) or None)
