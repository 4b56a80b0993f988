"""The package's build back end (PEP 517).

It needs nothing from the network, which a cluster often lacks, and writes nothing in the source folder.
"""

import base64
import email
import hashlib
import tarfile
import zipfile
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
METADATA = PACKAGE / "_wheel/METADATA"
RELEASE = "{Name}-{Version}".format_map(email.message_from_bytes(METADATA.read_bytes()))
WHEEL = b"Wheel-Version: 1.0\nGenerator: signalbox\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def _contents() -> list[Path]:
    return [*sorted(PACKAGE.glob("*.py")), PACKAGE / "py.typed"]


def _record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    info = f"{RELEASE}.dist-info"
    files = {f"signalbox/{path.name}": path.read_bytes() for path in _contents()}
    files |= {f"{info}/METADATA": METADATA.read_bytes(), f"{info}/WHEEL": WHEEL}
    record = "".join(_record_line(name, data) for name, data in files.items()) + f"{info}/RECORD,,\n"
    path = Path(wheel_directory, f"{RELEASE}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in {**files, f"{info}/RECORD": record.encode()}.items():
            wheel.writestr(name, data)
    return path.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    path = Path(sdist_directory, f"{RELEASE}.tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for file in [*_contents(), PACKAGE / "pyproject.toml", METADATA, Path(__file__).resolve()]:
            archive.add(file, f"{RELEASE}/{file.relative_to(PACKAGE)}")
        archive.add(METADATA, f"{RELEASE}/PKG-INFO")
    return path.name
