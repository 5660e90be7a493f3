#!/usr/bin/env python3
"""Download matrices of the SuiteSparse Matrix Collection, and unpack each into FOLDER/NAME/."""

import argparse
import gzip
import http.client
import re
import shutil
import sys
import tarfile
import tempfile
import urllib.request
import zlib
from pathlib import Path, PurePosixPath

COLLECTION = "https://sparse.tamu.edu/MM"
RECOMMENDED = Path(__file__).resolve().with_name("recommended.txt")
STALL_SECONDS = 60
FAILURES = (OSError, EOFError, ValueError, http.client.HTTPException)


def recommended() -> list[str]:
    lines = (line.split("#")[0].strip() for line in RECOMMENDED.read_text().split("\n"))
    return [line for line in lines if line]


def full_name(name: str) -> str:
    if re.fullmatch(r"\w[\w.+-]*/\w[\w.+-]*", name, re.ASCII):
        return name
    for known in recommended():
        if known.split("/")[1] == name:
            return known
    raise argparse.ArgumentTypeError(
        f"{name!r} is not in the list; give it as GROUP/NAME, such as HB/bcsstk14"
    )


def unpack(packed: gzip.GzipFile, name: str, folder: Path) -> None:
    """Copy out the plain files NAME/FILE alone, so that nothing lands elsewhere."""
    with tarfile.open(fileobj=packed, mode="r|") as archive:
        for member in archive:
            path = PurePosixPath(member.name)
            if not member.isfile() or path.parent != PurePosixPath(name):
                continue
            content = archive.extractfile(member)
            assert content is not None
            with (folder / path.name).open("wb") as file:
                shutil.copyfileobj(content, file)
    while packed.read(1 << 20):  # gzip's checksum comes last
        pass
    if not (folder / f"{name}.mtx").is_file():
        raise ValueError(f"the archive holds no {name}/{name}.mtx")


def fetch(url: str, target: Path) -> None:
    """The folder appears whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix=".felsic-", dir=target.parent) as scratch,
        urllib.request.urlopen(url, timeout=STALL_SECONDS) as response,
    ):
        unfinished = Path(scratch, target.name)
        unfinished.mkdir()
        try:
            unpack(gzip.GzipFile(fileobj=response), target.name, unfinished)
        except (gzip.BadGzipFile, tarfile.TarError, zlib.error, EOFError) as error:
            raise ValueError(f"the archive is damaged or cut short: {error}") from error
        unfinished.rename(target)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        type=full_name,
        metavar="NAME",
        help="GROUP/NAME, or a NAME from the list; by default the whole list",
    )
    parser.add_argument("--list", action="store_true", help="print the list")
    parser.add_argument(
        "--to",
        type=Path,
        default=Path("collection"),
        metavar="FOLDER",
        help="where to unpack (default: %(default)s)",
    )
    parser.add_argument(
        "--source",
        default=COLLECTION,
        help="a URL or folder that holds GROUP/NAME.tar.gz (default: %(default)s)",
    )
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        print(RECOMMENDED.read_text(), end="")
        return 0
    source = arguments.source
    if "://" not in source:
        source = Path(source).resolve().as_uri()
    exit_code = 0
    for name in arguments.names or recommended():
        target = arguments.to / name.split("/")[1]
        if (target / f"{target.name}.mtx").is_file():
            print(f"{name}: already in {target}", flush=True)
            continue
        url = f"{source.rstrip('/')}/{name}.tar.gz"
        try:
            fetch(url, target)
        except FAILURES as error:
            print(f"{url}: {error}", file=sys.stderr)
            exit_code = 1
        else:
            print(f"{name}: unpacked in {target}", flush=True)
    return exit_code


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
