"""matrices/download.py, against a folder and a server of the test's own."""

import functools
import http.server
import io
import os
import subprocess
import sys
import tarfile
import tempfile
import threading
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "matrices" / "download.py"


class Download(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name)
        self.mirror = self.root / "a mirror"

    def publish(self, name: str, *members: str) -> Path:
        path = self.mirror / f"{name}.tar.gz"
        path.parent.mkdir(parents=True, exist_ok=True)
        with tarfile.open(path, "w:gz") as archive:
            for member in members:
                header = tarfile.TarInfo(member)
                header.size = len(member)
                archive.addfile(header, io.BytesIO(member.encode()))
        return path

    def download(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable, str(SCRIPT), "--source", str(self.mirror), *words],
            cwd=self.root,
            env={**os.environ, "no_proxy": "*"},
            capture_output=True,
            text=True,
            check=False,
        )

    def unpacked(self) -> set[str]:
        folder = self.root / "collection"
        return {str(path.relative_to(folder)) for path in folder.rglob("*")}

    def test_unpacks_from_a_server_and_goes_on_after_a_missing_name(self) -> None:
        self.publish("G/m", "m/m.mtx", "m/m_b.mtx")
        files = functools.partial(
            http.server.SimpleHTTPRequestHandler, directory=str(self.mirror)
        )
        with http.server.HTTPServer(("127.0.0.1", 0), files) as server:
            threading.Thread(target=server.serve_forever).start()
            url = f"http://127.0.0.1:{server.server_port}/"
            result = self.download("--source", url, "G/absent", "G/m")
            server.shutdown()
        self.assertEqual(result.returncode, 1)
        self.assertIn("G/absent.tar.gz: HTTP Error 404", result.stderr)
        self.assertEqual(self.unpacked(), {"m", "m/m.mtx", "m/m_b.mtx"})
        self.assertEqual((self.root / "collection/m/m_b.mtx").read_text(), "m/m_b.mtx")

    def test_takes_the_whole_list_once(self) -> None:
        lines = self.download("--list").stdout.splitlines()
        names = [line.split()[0] for line in lines if line and line[0] != "#"]
        for name in names:
            self.publish(name, "{0}/{0}.mtx".format(name.split("/")[1]))
        self.assertEqual(self.download().returncode, 0)
        self.assertEqual(len(self.unpacked()), 2 * len(names))
        self.assertIn("already in", self.download(names[0].split("/")[1]).stdout)

    def test_a_bad_archive_leaves_nothing(self) -> None:
        cut = self.publish("G/cut", "cut/cut.mtx")
        cut.write_bytes(cut.read_bytes()[:-4])
        self.publish("G/other", "other/readme.txt")
        result = self.download("G/cut", "G/other")
        self.assertEqual(result.returncode, 1)
        self.assertIn("damaged or cut short", result.stderr)
        self.assertIn("holds no other/other.mtx", result.stderr)
        self.assertEqual(self.unpacked(), set())

    def test_writes_only_in_the_folder_of_the_matrix(self) -> None:
        self.publish("G/m", "m/m.mtx", "m/../../stray", str(self.root / "stray"))
        self.assertEqual(self.download("G/m").returncode, 0)
        self.assertEqual(self.unpacked(), {"m", "m/m.mtx"})
        self.assertFalse((self.root / "stray").exists())

    def test_refuses_a_name_without_its_group(self) -> None:
        for name in ("unheard_of", "G/..", "a/b/c"):
            result = self.download(name)
            self.assertEqual(result.returncode, 2)
            self.assertIn("GROUP/NAME", result.stderr)


if __name__ == "__main__":
    unittest.main()
