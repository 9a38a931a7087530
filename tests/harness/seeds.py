"""Seeds for the tests of random programs. XPUPROF_TEST_SEEDS asks for more of them."""

import os


def seeds(usual_count: int) -> range:
    return range(int(os.environ.get("XPUPROF_TEST_SEEDS", usual_count)))
