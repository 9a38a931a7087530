"""Several contexts, on as many devices as the machine has."""

from collections import Counter

import toolkit
from gpu_profiler import assert_nothing_lost


def test_work_goes_to_the_device_and_the_stream_that_ran_it(xpuprof):
    profile, result, alone = xpuprof.run_twice(toolkit.build("contexts.cu", "-lcuda"))

    assert result == alone
    devices = range(result["devices"])
    profile.assert_complete({"before": result["count"]})
    assert_nothing_lost(profile)
    profile.trace.assert_sound()
    assert len(profile.report["devices"]) == len(devices)
    by_stream = Counter((kernel.pid, kernel.tid) for kernel in profile.trace.kernels)
    assert sorted(by_stream.values()) == sorted([device + 3 for device in devices] * 3)
    assert len({device for device, _ in by_stream}) == len(devices)
    fills = [(work.pid, work.tid) for work in profile.trace.work if work.category == "gpu_memset"]
    assert sorted(fills) == sorted(by_stream)
    assert profile.sums("copies", "direction", "count") == {
        "device_to_device": 3 * len(devices),
        "device_to_host": 3 * len(devices),
    }
