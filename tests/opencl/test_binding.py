"""However a program reaches its driver, every entry point is seen, once."""

import re
from pathlib import Path

import pytest

from harness.compiler import SHARED, build
from harness.places import PROGRAMS
from harness.runtimes import drivers, library_of, on_real_drivers, opencl


def assert_saw_ten_launches(profile):
    assert profile.stdout == "result 10\n"
    profile.assert_complete({"increment": 10})
    once = ["clCreateContext", "clBuildProgram", "clFinish", "clEnqueueReadBuffer", "clReleaseCommandQueue"]
    expected = dict.fromkeys(once, 1) | {"clEnqueueNDRangeKernel": 10, "clSetKernelArg": 2}
    assert {name: profile.calls.get(name) for name in expected} == expected
    # The program makes none of the calls that timing takes.
    assert not {"clGetEventProfilingInfo", "clReleaseEvent", "clGetKernelInfo"} & set(profile.calls)


@on_real_drivers
def test_a_linked_loader(xpuprof, launches, driver):
    assert_saw_ten_launches(xpuprof.run(launches, env=opencl(driver)))


@pytest.mark.large
@on_real_drivers
def test_a_loader_that_speaks_icd_2(xpuprof, shell, launches, driver):
    env = opencl(driver, icd2_loader=True)
    assert "icd2-loader/libOpenCL" in shell.run("ldd", launches, env=env).stdout
    assert_saw_ten_launches(xpuprof.run(launches, env=env))


@on_real_drivers
@pytest.mark.parametrize("flags", ["RTLD_LOCAL", "RTLD_GLOBAL", "RTLD_DEEPBIND"])
def test_a_loader_opened_at_run_time(xpuprof, driver, flags):
    program = build("launches.c", "opencl/queue.c", "opencl/own_loader.c", flags=[f"-DOPEN_FLAGS={flags}"])
    assert_saw_ten_launches(xpuprof.run(program, env=opencl(driver)))


@on_real_drivers
def test_a_loader_linked_statically(xpuprof, driver):
    program = build("launches.c", "opencl/queue.c", "opencl/own_loader.c", flags=["-DOPEN_FLAGS=RTLD_LOCAL"])
    assert_saw_ten_launches(xpuprof.run(program, env=opencl() | {"VENDOR_LIBRARY": library_of(driver)}))


def test_a_layer_in_the_loader_sees_the_same_launches(xpuprof, launches, tmp_path):
    layer = build("opencl/launch_log.c", flags=SHARED)
    profile = xpuprof.run(launches, env={"OPENCL_LAYERS": str(layer), "LAUNCH_LOG": "log"})
    profile.assert_complete({"increment": 10})
    assert (tmp_path / "log").read_text() == "increment\n" * 10


def prototypes(*headers):
    """The result type and parameters of each function that the headers declare."""
    text = "".join(Path("/usr/include/CL", header).read_text() for header in headers)
    text = re.sub(r"/\*.*?\*/|//[^\n]*|CL_(API|EXT)_(PREFIX|SUFFIX)_\w+", "", text, flags=re.DOTALL)
    found = re.findall(r"extern\s+CL_API_ENTRY\s+([^;(]*?)\s*CL_API_CALL\s+(\w+)\s*\(([^;]*)\)\s*;", text)
    return {name: (result, re.split(r",(?![^(]*\))", parameters)) for result, name, parameters in found}


def refusal_and_call(name, result, parameters):
    """C for a driver's function that refuses, and for a call to it that passes one handle as every kind."""
    failure = "CL_INVALID_OPERATION"
    body = f"if (errcode_ret) *errcode_ret = {failure};" if "errcode_ret" in parameters[-1] else ""
    body += {"void": "", "cl_int": f"return {failure};"}.get(result, "return NULL;")
    handle = r"cl_(platform_id|device_id|context|command_queue|mem|program|kernel|event|sampler)"
    arguments = []
    for parameter in parameters:
        if re.fullmatch(rf"\s*{handle}\s+\w+\s*", parameter):
            arguments.append("handle")
        elif name in ("clWaitForEvents", "clCreateContext") and re.search(
            r"num_|event_list|devices", parameter
        ):
            arguments.append("(void *)&handle" if "*" in parameter else "1")
        else:
            arguments.append("0")
    return (
        f'{result} refuse_{name}({",".join(parameters)}) {{ puts("{name}"); {body} }}\n'
        f"void try_{name}(void *handle) {{\n"
        f"    cl_icd_dispatch *table = *(cl_icd_dispatch **)handle;\n"
        f"    if (table->{name}) table->{name}({', '.join(arguments)});\n"
        f"}}\n"
    )


def test_every_function_that_the_loader_exports_is_counted(xpuprof, shell, launches, tmp_path):
    """The driver and its caller are both written from the upstream headers."""
    loader = re.search(r"libOpenCL\S* => (\S+)", shell.run("ldd", launches).stdout)[1]
    exported = set(re.findall(r" T (cl\w+)", shell.run("nm", "--dynamic", loader).stdout))
    # A loader answers these itself, or needs true answers to them.
    exported -= {"clGetPlatformIDs", "clGetPlatformInfo", "clGetDeviceIDs", "clGetDeviceInfo"}
    exported -= {
        "clGetExtensionFunctionAddress",
        "clGetExtensionFunctionAddressForPlatform",
        "clUnloadCompiler",
    }
    declared = prototypes("cl.h", "cl_gl.h", "cl_egl.h", "cl_ext.h")
    names = sorted(exported)
    assert len(names) > 120
    (tmp_path / "entry_points.inc").write_text(
        "".join(refusal_and_call(name, *declared[name]) for name in names)
        + f"#define EACH(F) {' '.join(f'F({name})' for name in names)}\n"
    )
    flags = [f"-I{tmp_path}", f"-I{PROGRAMS}", "-D_GNU_SOURCE"]
    shell.run("cc", *flags, *SHARED, PROGRAMS / "opencl/refusing_driver.c", "-o", "driver.so")
    shell.run("cc", *flags, PROGRAMS / "opencl/refusing_driver.c", "-lOpenCL", "-o", "caller")

    profile = xpuprof.run("./caller", env={"OCL_ICD_VENDORS": str(tmp_path / "driver.so")})

    assert set(profile.stdout.split()) == exported
    assert {name: profile.calls.get(name) for name in names} == dict.fromkeys(names, 1)
    errors = profile.sums("calls", "name", "errors")
    assert [name for name in names if errors[name] != 1] == ["clSVMFree"]
    assert profile.launches == {}


@drivers("pocl7", "intel")
def test_every_usm_and_command_buffer_function_is_wrapped(xpuprof, shell, driver):
    wanted = r"cl\w*(Command(Buffer|Copy|Fill|NDRange|Barrier)\w*KHR|Mem\w*INTEL)"
    names = [name for name in prototypes("cl_ext.h") if re.fullmatch(wanted, name)]
    program = [build("opencl/whose_function.c"), *names]
    offered = [line.split()[0] for line in shell.run(*program, env=opencl(driver)).stdout.splitlines()]
    assert len(offered) > 20

    owners = dict(
        line.split(" ", 1) for line in xpuprof.run(*program, env=opencl(driver)).stdout.splitlines()
    )

    assert list(owners) == offered
    assert [name for name, owner in owners.items() if "xpuprof" not in Path(owner).name] == []
