"""PyTorch: the same results, torch.profiler's counts and times, and the user's own lines."""

import socket
import sys

import pytest
from gpu_profiler import assert_nothing_lost, last_json, line_row, python

from harness.shell import finish

pytestmark = pytest.mark.slow
MARK = "spin_kernel"
LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}


def windows(trace):
    """The kernels between each pair of train.py's marks."""
    marks = [at for at, kernel in enumerate(trace.kernels) if kernel.name == MARK]
    return [trace.kernels[first + 1 : last] for first, last in zip(marks[::2], marks[1::2], strict=True)]


def assert_agrees_with_its_guest(profile, result):
    for ours, theirs in zip(windows(profile.trace), result["windows"], strict=True):
        total_ns = sum(kernel.duration for kernel in ours)
        print(f"xpuprof saw {len(ours)} kernels of {total_ns} ns, and torch.profiler {theirs}")
        assert len(ours) == theirs["kernels"] > 0
        assert total_ns == pytest.approx(theirs["kernel_ns"], rel=0.02)


def test_a_compiled_model_has_each_kernel_of_its_graphs_timed(xpuprof):
    program = python("train.py", "--compile", "--layers=1", "--windows=1", "--profiler")
    profile, result, alone = xpuprof.run_twice(*program, env={"TORCHINDUCTOR_COMPILE_THREADS": "4"})

    # Each run tunes its own reductions, which changes how they round.
    assert result["losses"] == pytest.approx(alone["losses"], rel=1e-4)
    assert_nothing_lost(profile)
    assert_agrees_with_its_guest(profile, result)
    [kernels] = windows(profile.trace)
    in_graphs = [kernel for kernel in kernels if "GraphLaunch" in profile.trace.call_of(kernel).name]
    assert len(in_graphs) > 5 * len({kernel.args["correlation"] for kernel in in_graphs}) > 0
    assert any(kernel.name.startswith("triton_") for kernel in in_graphs)
    assert line_row(profile, "train.py", "loss.backward()")["launches"] > 0


def test_sample_counts_every_kernel_of_graphs_that_are_captured_in_mid_run(xpuprof):
    program = python("train.py", "--compile", "--layers=1", "--windows=1", "--window-steps=600")
    how = {"options": ["--sample"], "env": {"TORCHINDUCTOR_COMPILE_THREADS": "4"}}
    profile, result, alone = xpuprof.run_twice(*program, **how)

    assert result["losses"][:10] == pytest.approx(alone["losses"][:10], rel=1e-4)
    assert profile.report["lost"]["untimed"] == 0
    compiled = [name for name in profile.launches if name.startswith("triton_")]
    assert any(profile.timed[name] < profile.launches[name] for name in compiled)
    assert all(profile.timed[name] for name in compiled)
    # Nothing but the model's graphs runs attention.
    in_graphs = [count for name, count in profile.launches.items() if "fmha" in name]
    assert in_graphs
    assert all(count == len(result["losses"]) for count in in_graphs)


def test_an_eager_model_has_as_many_kernels_as_torch_profiler_sees_alone(xpuprof):
    program = python("train.py", "--windows=1")
    profile, result, alone = xpuprof.run_beside([*program, "--profiler"], *program)

    assert result["losses"] == alone["losses"]
    assert_nothing_lost(profile)
    assert [len(kernels) for kernels in windows(profile.trace)] == [alone["windows"][0]["kernels"]]
    profile.trace.assert_sound()


def test_torch_profiler_and_xpuprof_both_see_every_kernel(xpuprof):
    profile, result, alone = xpuprof.run_twice(*python("train.py", "--windows=2", "--profiler"))

    assert result["losses"] == alone["losses"]
    assert [window["kernels"] for window in result["windows"]] == [w["kernels"] for w in alone["windows"]]
    assert_nothing_lost(profile)
    assert_agrees_with_its_guest(profile, result)


def test_torch_profiler_gets_all_of_a_window_that_takes_several_of_its_buffers(xpuprof):
    profile = xpuprof.run(*python("train.py", "--windows=1", "--window-steps=120", "--profiler"))

    assert_nothing_lost(profile)
    assert_agrees_with_its_guest(profile, last_json(profile.stdout))
    # A kernel's record has over 200 bytes.
    assert len(profile.trace.kernels) > (3 << 20) / 200


def test_backward_kernels_belong_to_the_line_that_calls_backward(xpuprof):
    profile = xpuprof.run(*python("train.py", "--steps=20"), options=["-o", "out.json", "-o", "out.folded"])

    calls = map(profile.trace.call_of, profile.trace.kernels)
    from_autograd = sum(call.tid != call.pid for call in calls)
    assert from_autograd > 20 * 20
    # The main thread adds a fill or two in each step, for the gradient of the loss itself.
    assert from_autograd <= line_row(profile, "train.py", "loss.backward()")["launches"] <= from_autograd + 60
    assert line_row(profile, "train.py", "model(batch)")["launches"] > 20 * 10
    assert line_row(profile, "train.py", "loss.item()")["copies"] == 20
    assert sum(row["launches"] for row in profile.report["lines"]) == len(profile.trace.kernels)
    assert "train.py" in profile.stderr.partition("Your code")[2]
    assert "train.py" in (profile.path.parent / "out.folded").read_text()


def test_the_pool_of_device_memory_has_owners_and_is_no_leak(xpuprof):
    profile = xpuprof.run_compact(*python("train.py", "--steps=100"))

    [device], [memory] = profile.report["devices"], profile.report["memory"]
    assert 0 < last_json(profile.stdout)["reserved"] <= device["peak_memory_bytes"] < 2**30
    assert sum(owner["bytes"] for owner in memory["at_peak"]) == device["peak_memory_bytes"]
    assert any((owner["file"] or "").endswith("train.py") for owner in memory["at_peak"])
    assert "leak" not in [finding["rule"] for finding in profile.report["findings"]]


def test_a_data_loader_forks_workers_and_pins_its_batches(xpuprof):
    profile, result, alone = xpuprof.run_twice(*python("train.py", "--loader", "--steps=12"))

    assert result["losses"] == alone["losses"]
    assert_nothing_lost(profile)
    uploads = [work for work in profile.trace.work if work.args.get("direction") == "host_to_device"]
    assert [work.args["bytes"] for work in uploads if work.args["host memory"] == "pinned"] == [2**19] * 12


def test_pytorchs_nvtx_ranges_choose_what_is_captured(xpuprof):
    program = python("train.py", "--nvtx", "--steps=8", "--windows=1")
    profile = xpuprof.run(*program, options=["--capture-range", "train step"])

    [row] = [row for row in profile.report["ranges"] if row["name"] == "train step"]
    assert (row["count"], row["unfinished"]) == (8, 0)
    assert row["commands"] > 8 * 20
    assert MARK not in profile.launches
    assert_nothing_lost(profile)


def torchrun(ranks):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    address = ["--master-addr=127.0.0.1", f"--master-port={port}"]
    return [
        sys.executable,
        "-m",
        "torch.distributed.run",
        *address,
        f"--nproc-per-node={ranks}",
        "--no-python",
    ]


def test_each_rank_under_torchrun_writes_its_own_trace(xpuprof, shell):
    bare = shell.start(*torchrun(2), *python("ranks.py"), env=LOOPBACK)
    job = xpuprof.finish(
        shell.start(*torchrun(2), xpuprof.binary, "run", "--", *python("ranks.py"), env=LOOPBACK)
    )

    assert last_json(job.stdout) == last_json(finish(bare).stdout)
    for rank in range(2):
        report = xpuprof.report(f"out.rank{rank}.json")
        assert [row["timed"] for row in report["kernels"] if row["name"] == MARK] == [rank + 3]
        assert (report["lost"]["records"], report["lost"]["untimed"]) == (0, 0)
    both = xpuprof.report("out.rank0.json", "out.rank1.json")
    assert [(run["rank"], run["world_size"]) for run in both["runs"]] == [(0, 2), (1, 2)]


def test_torchrun_and_nccl_run_inside_one_profile(xpuprof):
    profile = xpuprof.run(*torchrun(1), *python("ranks.py"), env=LOOPBACK)

    assert len(last_json(profile.stdout)["losses"]) == 10
    assert profile.launches[MARK] == 3
    assert_nothing_lost(profile)
