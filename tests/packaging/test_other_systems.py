"""xpuprof on the oldest glibc that its packages allow, and on AArch64."""

import json
import re
from pathlib import Path

import pytest

from harness import runtimes
from harness.compiler import FLAGS, SHARED
from harness.places import CACHE, PROGRAMS, ROOT, require
from harness.shell import run_build

pytestmark = pytest.mark.large

LISTS = "".join(
    f"{name} 1 2 3 4 5 6 7 8 9 {mark}\n"
    for name, mark in [("execl", "inherited"), ("execlp", "inherited"), ("execle", "given")]
)


def toolchain(architecture):
    """Its compiler, and its glibc 2.28."""
    folder, triple = require(CACHE / f"glibc-2.28-{architecture}"), f"{architecture}-conda-linux-gnu"
    return folder / f"bin/{triple}-gcc", folder / f"{triple}/sysroot"


def assert_traces(xpuprof, shell, gcc, run):
    """`run` takes a program that `gcc` has built, and profiles it."""

    def compile_to(name, *sources, flags=()):
        # Of the system's headers, only OpenCL's may be seen.
        includes = [f"-I{PROGRAMS}", "-I.", "-DOPEN_FLAGS=RTLD_LOCAL"]
        paths = [PROGRAMS / source for source in sources]
        shell.run(gcc, *FLAGS, "-O0", *includes, *paths, *flags, "-ldl", "-o", name)

    (shell.folder / "CL").symlink_to("/usr/include/CL")
    compile_to("stubs", "hazards/stubs.c")
    compile_to("launches", "launches.c", "opencl/queue.c", "opencl/own_loader.c")
    compile_to("driver.so", "null_driver/objects.c", "null_driver/commands.c", flags=SHARED)
    shell.env["VENDOR_LIBRARY"] = "./driver.so"

    assert run("./stubs").stdout == LISTS
    assert run("./launches", 25).stdout == "result 25\n"
    [kernel] = xpuprof.report("out.json")["kernels"]
    assert (kernel["name"], kernel["count"], kernel["timed"]) == ("increment", 25, 25)


@pytest.mark.parametrize("file", ["bin/xpuprof", "lib/xpuprof/libxpuprof.so"])
def test_the_packaged_files_need_nothing_newer_than_glibc_2_28(shell, unpacked, file):
    dynamic = shell.run("readelf", "--dynamic", unpacked / file).stdout
    allowed = {"libc", "libdl", "libm", "libpthread", "librt", "libutil", "libgcc_s", "ld-linux-x86-64"}
    assert (
        {"libc", "libdl", "libpthread"} <= set(re.findall(r"Shared library: \[(.*)\.so", dynamic)) <= allowed
    )
    assert not re.search("RPATH|RUNPATH", dynamic)

    table = shell.run("readelf", "--dyn-syms", "--wide", unpacked / file).stdout
    symbols = re.findall(r" (GLOBAL|WEAK) +\w+ +(\w+) ([^@\s]+)@*(\S*)", table)
    # A library links even if glibc lacks a function that it calls, which then has no version.
    needed = {
        name: version
        for binding, section, name, version in symbols
        if (binding, section) == ("GLOBAL", "UND")
    }
    assert "malloc" in needed
    newest = {"GLIBC": (2, 28), "GCC": (7, 0, 0)}
    for name, version in needed.items():
        assert version, f"glibc 2.28 has no {name}"
        owner, number = version.split("_")
        assert tuple(map(int, number.split("."))) <= newest[owner], f"{name}@{version}"
    if file.endswith(".so"):
        # With no version of its own, a hook takes the calls of programs built for any glibc.
        exported = {name: version for _, section, name, version in symbols if section != "UND"}
        assert {"dlsym", "posix_spawn", "execl"} <= exported.keys()
        assert not any(exported.values())


def test_the_packaged_build_traces_on_a_real_glibc_2_28(xpuprof, shell, unpacked):
    gcc, sysroot = toolchain("x86_64")
    # Only programs that name this copy as their dynamic linker get the old glibc.
    linker = sysroot / "lib64/ld-linux-x86-64.so.2"
    libraries = f"{sysroot}/lib64:{gcc.parents[1]}/lib"
    binary = unpacked / "bin/xpuprof"

    def run(*program):
        old = [linker, "--library-path", libraries]
        return shell.run(*old, binary, "run", "--", *old, *program)

    assert_traces(xpuprof, shell, gcc, run)

    # With the old linker in the system's place, the doctor's children get it too.
    swap = 'mount --bind "$0" /lib64/ld-linux-x86-64.so.2 && LD_LIBRARY_PATH=$OLD exec "$@"'
    env = runtimes.opencl("intel", icd2_loader=True)
    env["OLD"] = f"{env['LD_LIBRARY_PATH']}:{libraries}"
    doctor = [binary, "doctor", "--api=opencl", "--format=json"]
    result = json.loads(shell.run("unshare", "-rm", "sh", "-c", swap, linker, *doctor, env=env).stdout)
    assert (result["machine"]["glibc"], result["passed"]) == ("2.28", True)


def test_the_aarch64_build_traces_under_qemu(xpuprof, shell):
    gcc, sysroot = toolchain("aarch64")
    binary = Path(run_build(shell, ROOT / "tests/packaging/aarch64.sh").stdout.strip())
    libgcc = Path(shell.run(gcc, "-print-file-name=libgcc_s.so.1").stdout.strip())
    qemu = ["qemu-aarch64", "-L", sysroot, "-E", f"LD_LIBRARY_PATH={sysroot}/lib64:{libgcc.parent}"]

    def run(*program):
        return shell.run(*qemu, binary, "run", "--", *qemu, *program)

    assert_traces(xpuprof, shell, gcc, run)
