"""torch_steps.py: writes torch.json of three steps. Each launches an OpenCL kernel."""

import ctypes
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p

import torch
from torch.profiler import ProfilerActivity, profile, record_function

ALL_DEVICES = c_uint64(0xFFFFFFFF)
opencl = ctypes.CDLL("libOpenCL.so.1")


def call(name, *arguments):
    assert getattr(opencl, name)(*arguments) == 0, name


def create(name, *arguments):
    function = getattr(opencl, name)
    function.restype = c_void_p
    handle = function(*arguments, None)
    assert handle, name
    return c_void_p(handle)


platform, device = c_void_p(), c_void_p()
call("clGetPlatformIDs", 1, byref(platform), None)
call("clGetDeviceIDs", platform, ALL_DEVICES, 1, byref(device), None)
context = create("clCreateContext", None, 1, byref(device), None, None)
queue = create("clCreateCommandQueue", context, device, c_uint64(0))
program = create("clCreateProgramWithSource", context, 1, byref(c_char_p(b"kernel void idle() {}")), None)
call("clBuildProgram", program, 0, None, None, None, None)
kernel = create("clCreateKernel", program, b"idle")

with profile(activities=[ProfilerActivity.CPU]) as profiler:
    for _ in range(3):
        with record_function("step"):
            torch.ones(8, 8) @ torch.ones(8, 8)
            with record_function("offload"):
                call(
                    "clEnqueueNDRangeKernel", queue, kernel, 1, None, byref(c_size_t(1)), None, 0, None, None
                )
                call("clFinish", queue)
profiler.export_chrome_trace("torch.json")
