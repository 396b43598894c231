"""Builds this machine's part of a release in target/dist: a wheel, an archive, and their checksums.

Run it with the Python that has .ci/requirements-package.txt installed.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
DIST = PROJECT / "target" / "dist"
SIZE_LIMIT = 60_000_000
COMPLETIONS = {
    "bash": "hermes-upkeep.bash",
    "fish": "hermes-upkeep.fish",
    "powershell": "hermes-upkeep.ps1",
    "zsh": "hermes-upkeep.zsh",
}


def build_wheel() -> Path:
    command = ["maturin", "build", "--release", "--out", str(DIST)]
    if sys.platform == "linux":
        # Zig links against glibc 2.17, whatever this machine has. maturin refuses a program that needs a later one.
        command += ["--zig", "--compatibility", "manylinux2014"]
    # maturin finds Zig through the first Python on PATH.
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    subprocess.run(
        [sys.executable, "-m", *command],
        cwd=PROJECT,
        env=os.environ | {"PATH": path},
        check=True,
    )
    [wheel] = DIST.glob("*.whl")
    return wheel


def unpack_programs(wheel: Path, folder: Path) -> None:
    folder.mkdir(parents=True)
    with zipfile.ZipFile(wheel) as packed:
        for name in packed.namelist():
            if ".data/scripts/" in name:
                program = folder / Path(name).name
                program.write_bytes(packed.read(name))
                program.chmod(0o755)
    size = sum(program.stat().st_size for program in folder.iterdir())
    print(f"The programs take {size / 1e6:.1f} MB.")
    if size > SIZE_LIMIT:
        sys.exit(f"That is over the limit of {SIZE_LIMIT / 1e6:.0f} MB.")


def build_archive(wheel: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        # With no version in its name, a new release unpacks over the old, and a schedule keeps its path.
        root = Path(scratch, "hermes-upkeep")
        unpack_programs(wheel, root / "bin")
        program = root / "bin" / "hermes-upkeep"
        subprocess.run([program, "man", root / "man" / "man1"], check=True)
        (root / "completions").mkdir()
        for shell, name in COMPLETIONS.items():
            script = subprocess.check_output([program, "completions", shell])
            (root / "completions" / name).write_bytes(script)
        for name in ["CHANGELOG.md", "LICENSE", "README.md", "README.zh.md"]:
            shutil.copy(PROJECT / name, root)
        for name in ["config", "contrib", "docs"]:
            shutil.copytree(PROJECT / name, root / name)

        version = wheel.name.split("-")[1]
        host = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True)
        base = DIST / f"hermes-upkeep-{version}-{host.strip()}"
        kind = "zip" if sys.platform == "win32" else "gztar"
        return Path(shutil.make_archive(str(base), kind, scratch, root.name))


def write_checksum(file: Path) -> None:
    line = f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
    file.with_name(f"{file.name}.sha256").write_bytes(line.encode())


def main() -> None:
    shutil.rmtree(DIST, ignore_errors=True)
    wheel = build_wheel()
    for file in [wheel, build_archive(wheel)]:
        write_checksum(file)


if __name__ == "__main__":
    main()
