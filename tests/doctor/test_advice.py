"""The doctor's advice on made-up machines, whose /sys and /dev are mounted over the real ones."""

import json
import shutil
from pathlib import Path

import pytest

from harness import runtimes

LIBRARIES = "/usr/lib/x86_64-linux-gnu"
INTEL = "0x8086"
# The second namespace gives up root's right to open any file.
MOUNT = """
mount --bind pci /sys/bus/pci/devices && mount --bind /dev/null dev/null && mount --rbind dev /dev &&
mount --bind os-release /etc/os-release && mount --bind group /etc/group &&
for loader in $HIDDEN; do mount --bind /dev/null "$loader"; done &&
exec unshare --map-user=1000 --map-group=993 "$@"
"""


@pytest.fixture
def advice(xpuprof, shell):
    """The advice for a machine with one GPU, a render node of this mode if any, and these OpenCL drivers."""

    def on(vendor, kernel_driver, mode, system="ID=debian", drivers=(), hidden=""):
        gpu, dev = shell.folder / "pci/0000:03:00.0", shell.folder / "dev"
        for folder in [gpu, dev / "dri", shell.folder / "vendors"]:
            folder.mkdir(parents=True)
        for name, value in {"class": "0x038000", "vendor": vendor, "device": "0xe20b"}.items():
            (gpu / name).write_text(f"{value}\n")
        if kernel_driver:
            (gpu / "driver").symlink_to(f"../../drivers/{kernel_driver}")
        (dev / "null").touch()
        if mode is not None:
            (dev / "dri/renderD128").touch()
            (dev / "dri/renderD128").chmod(mode)
        (shell.folder / "os-release").write_text(f"{system}\n")
        (shell.folder / "group").write_text("render:x:993:\n")
        for name in drivers:
            # Mesa's driver, which has no device here, stands in for it.
            shutil.copy(Path(LIBRARIES, runtimes.library_of("rusticl")), shell.folder / name)
            (shell.folder / "vendors/gpu.icd").write_text(f"{shell.folder / name}\n")
        env = {"OCL_ICD_VENDORS": f"{shell.folder}/vendors/", "HIDDEN": hidden, "TMPDIR": str(shell.folder)}
        doctor = [xpuprof.binary, "doctor", "--format", "json"]
        result = shell.run("unshare", "-rm", "sh", "-c", MOUNT, "sh", *doctor, env=env, status=1)
        return json.loads(result.stdout)["advice"]

    return on


def test_an_intel_gpu_with_no_drivers_gets_their_packages(advice):
    level_zero, opencl = advice(INTEL, "xe", 0o660)
    assert level_zero.endswith("`sudo apt install libze-intel-gpu1`.")
    assert opencl.endswith("`sudo apt install intel-opencl-icd`.")


def test_loaders_that_do_not_load_get_the_packages_of_the_distribution(advice):
    loaders = f"{LIBRARIES}/libOpenCL.so.1 {LIBRARIES}/libze_loader.so.1"
    sentences = advice(INTEL, "xe", 0o660, system='ID=rocky\nID_LIKE="rhel fedora"', hidden=loaders)
    packages = [sentence.split("sudo dnf install ")[1].rstrip("`.") for sentence in sentences]
    assert packages == ["oneapi-level-zero", "intel-level-zero", "ocl-icd", "intel-opencl"]


def test_a_closed_render_node_names_its_group_and_clears_the_driver(advice):
    group, level_zero = advice(INTEL, "i915", 0o060, drivers=["libigdrcl.so"])
    assert "`sudo usermod -aG render $USER`" in group
    assert "Level Zero" in level_zero


def test_an_installed_driver_that_could_open_the_gpu_is_too_old(advice):
    assert "may be older than the GPU" in advice(INTEL, "xe", 0o660, drivers=["libigdrcl.so"])[-1]


@pytest.mark.parametrize(
    ("vendor", "kernel_driver", "mode", "remedy"),
    [
        (INTEL, None, None, "newer kernel or firmware"),
        (INTEL, "xe", None, "--device /dev/dri"),
        (INTEL, "xe", 0o000, "Only root may open /dev/dri/renderD128"),
        ("0x10de", "nvidia", None, "libnvidia-opencl.so.1"),
        ("0x1002", "amdgpu", 0o660, "mesa-opencl-icd"),
        ("0x1a03", "ast", None, "pocl-opencl-icd"),
    ],
)
def test_the_first_advice_is_for_the_first_obstacle(advice, vendor, kernel_driver, mode, remedy):
    assert remedy in advice(vendor, kernel_driver, mode)[0]
