"""The programs to compare, and the products on which each can run with no profiler."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from intel import builds
from level_zero.cases import CASES

PRODUCTS = ["pvc", "bmg", "lnl", "dg2"]


@dataclass(frozen=True)
class Program:
    build: Callable[[str], Path]
    line: str
    # None where the product, or what xpuprof shows as one batch, decides the number.
    launches: int | None

    @property
    def name(self) -> str:
        api = "ze" if self.build is builds.level_zero_program else "cl"
        return "-".join([api, *self.line.removeprefix(f"{api}_").split()])

    def command(self) -> list[str | Path]:
        source, *arguments = self.line.split()
        return [self.build(source), *arguments]

    @property
    def products(self) -> list[str]:
        return [product for product in PRODUCTS if product not in CANNOT_RUN.get(self.name, [])]


def level_zero(line: str, launches: int | None) -> Program:
    return Program(builds.level_zero_program, line, launches)


def opencl(line: str, launches: int | None) -> Program:
    return Program(builds.opencl_program, line, launches)


# Left out altogether: crossing_lists and OpenCL's launch_forms, of which the driver refuses a call;
# `ordering overtaken`, which hangs; and `ordering callbacks`, whose callbacks change threads by chance.
CANNOT_RUN = {
    # It needs two lists of one engine to run out of order, which the driver arranges only on hardware.
    "ze-dependencies": PRODUCTS,
    # To submit a list again the driver rewrites its end, so one that has yet to start skips its second run.
    "ze-scenes-in_order_list_again": ["pvc"],
    # Data Center Max has no images, and as Arc A-series the driver aborts.
    "ze-image_copies": ["pvc", "dg2"],
    "cl-memory": ["pvc"],
    "cl-transfers-images": ["pvc"],
}
LEAVE_WORK_UNFINISHED = ["ze-abrupt_exit", "ze-scenes-leave_busy"]
# The kernels of its two in-order lists can overlap only when bare. docs/internals/level-zero.md says why.
SHARE_AN_ENGINE = ["ze-scenes-profiling_queue"]
# They leave more commands unwaited for than xpuprof keeps, or release a queue that a user event has held up.
NEED_A_CALLBACK = [
    "cl-intel_habits-short_backlog_finished",
    "cl-no_sync-context",
    "cl-scenes-release_opened_queue",
]
UNCOUNTED = ("every_engine", "launch_forms")

SHORT = [
    *(
        level_zero(case.line, None if case.line.startswith(UNCOUNTED) else len(case.kernels))
        for case in CASES
    ),
    level_zero("event_rules", 1),
    level_zero("abrupt_exit", 2),
    level_zero("other_tracer", 10),
    # Its other scenes wait for one list while another of the same engine is held up, as `dependencies` does.
    level_zero("in_flight destroyed_list", None),
    *(level_zero(f"overlapping {scene}", 6) for scene in ("immediate", "recycled", "regular")),
    level_zero("overlapping shared_with_another_list", 6),
    level_zero("overlapping signalled_first", 6),
    # Its events can have no proxies, so its launches are untimed.
    level_zero("overlapping addressed", None),
    level_zero("proxied late_address", 2),
    level_zero("two_instances owned_event", 0),
    *(level_zero(f"graph_instances {scene}", 12) for scene in ("together", "branched")),
    level_zero("ze_scenes poll_pool_event", 1),
    level_zero("ze_scenes event_address", 1),
    level_zero("ze_scenes destroy_busy_list", 3),
    level_zero("ze_scenes profiling_queue", 302),
    level_zero("ze_scenes leave_busy", 3),
    level_zero("ze_scenes host_scope", 3),
    level_zero("ze_scenes in_order_list_again", 8),
    level_zero("ze_scenes cpu_copies", 0),
    level_zero("ze_scenes intel_extensions", 0),
    level_zero("ze_scenes paused_capture", 5),
    opencl("cl_scenes release_busy_buffer", 1),
    opencl("cl_scenes release_busy_queue", 11),
    opencl("cl_scenes release_opened_queue", 10),
    opencl("cl_scenes poll_and_launch", 601),
    opencl("cl_scenes host_stamped", 0),
    opencl("cl_scenes intel_extensions", 3),
    opencl("cl_scenes opencl_3_1", 0),
    opencl("introspection", 8),
    opencl("failures", None),
    opencl("memory", 0),
    *(opencl(f"transfers {kind}", None) for kind in ("buffers", "images", "svm", "usm")),
    *(opencl(f"no_sync {scene}", 10) for scene in ("callback", "barrier", "context")),
    opencl("ordering independent", 8),
    opencl("ordering failed", None),
    opencl("ordering released", 10),
    opencl("intel_habits short_backlog_finished", 2100),
]

LAUNCHES = 58_000
LEVEL_ZERO_WAYS = [
    "no_event",
    "pool_events",
    "counter_events",
    "counter_timestamps",
    "regular_list",
    "appended_list",
]
LONG = [
    *(level_zero(f"ze_launches {way}", LAUNCHES) for way in LEVEL_ZERO_WAYS),
    *(opencl(f"cl_launches {way}", LAUNCHES) for way in ("no_event", "events")),
]
# Launches that a program never waits for. The GPU keeps up with them.
UNWAITED = [level_zero("ze_launches counter_timestamps", LAUNCHES), opencl("cl_launches no_event", LAUNCHES)]
