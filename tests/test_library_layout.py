"""A program pays in memory only for the parts of the preloaded library that it uses."""

import subprocess

# The kernel maps this much of a file around a page that is touched.
WINDOW = 64 << 10


def test_code_that_an_opencl_program_never_runs_lies_apart_from_its_wrappers(xpuprof, shell):
    library = shell.folder / "library.so"
    library.write_bytes(subprocess.check_output([xpuprof.binary, "internal", "library"]))
    symbols = [
        line.split(maxsplit=2)
        for line in shell.run("nm", "-C", "--defined-only", library).stdout.splitlines()
    ]

    def windows(part):
        return {
            int(address, 16) // WINDOW for address, kind, name in symbols if kind in "tT" and part in name
        }

    used = windows("opencl::entry_points::clEnqueueNDRangeKernel") | windows("opencl::entry_points::clFinish")
    assert used
    for part in ("level_zero::", "backends::cuda::", "features::replay::"):
        unused = windows(part)
        assert unused
        assert max(unused) <= min(used), part
