"""Adds the licences of the libraries that auditwheel has bundled to an unpacked wheel."""

import argparse
import re
import shutil
import subprocess
from pathlib import Path

COMMON_LICENCES = Path("/usr/share/common-licenses")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def stem_of(library: Path) -> str:
    """Such as libamd, without the version, and without the hashes that auditwheel appends."""
    return re.sub(r"(-[0-9a-f]{8})+$", "", library.name.split(".")[0])


def package_of(library: Path) -> str:
    """With its version. dpkg may know a file of /usr/lib by its place in /lib."""
    pattern = "*" + str(library).removeprefix("/usr")
    name = output_of("dpkg-query", "--search", pattern).split(":")[0]
    return output_of("dpkg-query", "--show", "--showformat=${Package} ${Version}", name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, help="the folder that it is unpacked in")
    parser.add_argument(
        "libraries", type=Path, nargs="+", help="Felsic's own, as built"
    )
    given = parser.parse_args()
    linked = re.findall(r"=> (/\S+)", output_of("ldd", *given.libraries))
    originals = {stem_of(path): path for path in (Path(p).resolve() for p in linked)}
    folder = next(given.wheel.glob("*.dist-info")) / "licenses/bundled"
    folder.mkdir()
    rows = []
    for bundled in sorted((given.wheel / "felsic.libs").iterdir()):
        package = package_of(originals[stem_of(bundled)])
        rows.append(f"{bundled.name}: {package}\n")
        name = package.split()[0]
        text = Path("/usr/share/doc", name, "copyright").read_text()
        (folder / name).write_text(text)
        # Debian's files only point to the texts of the commonest licences.
        for common in COMMON_LICENCES.iterdir():
            if str(common) in text:
                shutil.copy(common, folder)
    (folder / "PACKAGES").write_text("".join(rows))


if __name__ == "__main__":
    main()
