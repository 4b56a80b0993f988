"""The module installs with pip, offline, and its types reach a user's checker."""

import os
import shutil
import subprocess
import sys
import tarfile
import unittest
from pathlib import Path

import signalbox
from support import Case, command

PACKAGE = Path(signalbox.__file__).parent


def python(*arguments, path=""):
    return subprocess.run([sys.executable, *map(str, arguments)], env=os.environ | {"PYTHONPATH": str(path)},
                          capture_output=True, text=True, check=False)


class Package(Case):
    def install(self, source, target):
        done = python("-m", "pip", "install", "--no-index", "--no-deps", "--target", target, source)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_pip_installs_from_either_folder_and_leaves_it_clean(self):
        shutil.copytree(PACKAGE.parent, "source", ignore=shutil.ignore_patterns("__pycache__"))
        before = sorted(Path("source").rglob("*"))
        version = command("--version").stdout.split()[-1]
        for source, target in [("./source", "outer"), ("./source/signalbox", "inner")]:
            self.install(source, target)
            done = python("-c", "import importlib.metadata, signalbox\n"
                          "with signalbox.Executor(1) as pool:\n"
                          "    print(pool.submit(lambda: 7).result(), importlib.metadata.version('signalbox'))\n"
                          "print(signalbox.__file__)", path=target)
            self.assertEqual(done.stdout, f"7 {version}\n{self.folder}/{target}/signalbox/__init__.py\n", done.stderr)
            self.assertTrue(Path(target, "signalbox/py.typed").exists())
        self.assertEqual(sorted(Path("source").rglob("*")), before)

    def test_a_source_archive_installs_too(self):
        name = python("-c", "import signalbox_wheel; print(signalbox_wheel.build_sdist('.'))", path=PACKAGE / "_wheel")
        archive = self.folder / name.stdout.strip()
        self.assertTrue(tarfile.is_tarfile(archive))
        self.install(archive, "target")
        self.assertEqual({path.name for path in Path("target/signalbox").glob("*.py")},
                         {path.name for path in PACKAGE.glob("*.py")})

    @unittest.skipUnless(shutil.which("mypy"), "needs mypy")
    def test_a_checker_knows_the_type_of_a_value(self):
        self.install(PACKAGE, "target")
        Path("user.py").write_text("import signalbox\n"
                                   "with signalbox.Executor(2) as pool:\n"
                                   "    reveal_type(pool.options(cpus=2).submit(lambda: 'text').result())\n")
        done = subprocess.run(["mypy", "--strict", "user.py"], env=os.environ | {"PYTHONPATH": "target"},
                              capture_output=True, text=True, check=False)
        self.assertRegex(done.stdout, r'Revealed type is "(builtins\.)?str"\nSuccess')


if __name__ == "__main__":
    unittest.main()
