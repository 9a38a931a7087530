"""with_pti.py LIBPTI_VIEW: does as torch.profiler does on XPU. It launches one dpnp kernel in each of five
phases, has Intel's PTI collect kernels in the second and fourth, and prints how many PTI has after each.
"""

import ctypes
import sys

import dpnp

GPU_KERNEL, SIZE = 1, 1 << 20
pti = ctypes.CDLL(sys.argv[1])
buffers, kinds = [], []


@ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_void_p), ctypes.POINTER(ctypes.c_size_t))
def give_buffer(address, size):
    buffers.append(ctypes.create_string_buffer(SIZE))
    address[0], size[0] = ctypes.addressof(buffers[-1]), SIZE


@ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t)
def take_buffer(address, _size, used):
    record = ctypes.POINTER(ctypes.c_uint32)()
    while not pti.ptiViewGetNextRecord(ctypes.c_void_p(address), ctypes.c_size_t(used), ctypes.byref(record)):
        kinds.append(record[0])


values = dpnp.asarray([1] * 64, dtype="int32", device="level_zero:gpu")
assert pti.ptiViewSetCallbacks(give_buffer, take_buffer) == 0
for phase in range(5):
    if phase % 2:
        assert pti.ptiViewEnable(GPU_KERNEL) == 0
    values = values + values
    values.sycl_queue.wait()
    if phase % 2:
        assert pti.ptiViewDisable(GPU_KERNEL) == 0
        assert pti.ptiFlushAllViews() == 0
    print(kinds.count(GPU_KERNEL))
assert dpnp.asnumpy(values).tolist() == [32] * 64
