"""Under a launcher, each rank writes a trace of its own."""

import socket

import pytest

from harness.shell import finish

OPEN_MPI = {"OMPI_COMM_WORLD_RANK": "2", "OMPI_COMM_WORLD_SIZE": "4"}
ALONE_IN_OPEN_MPI = {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "1", "PMIX_RANK": "0"}
SLURM_JOB = {"SLURM_JOB_ID": "77", "SLURM_PROCID": "0", "SLURM_NTASKS": "8"}
SLURM_STEP = SLURM_JOB | {"SLURM_STEP_ID": "0", "SLURM_PROCID": "5", "SLURM_STEP_NUM_TASKS": "6"}
TORCHRUN = {"RANK": "3", "WORLD_SIZE": "16", "TORCHELASTIC_RUN_ID": "none"}


def test_real_open_mpi_gives_one_trace_for_each_rank_and_one_report(xpuprof, shell, launches):
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", 4]
    program = ["sh", "-c", 'exec "$0" $((10 + OMPI_COMM_WORLD_RANK))', launches]
    result = shell.run(*mpirun, xpuprof.binary, "run", "--", *program)
    assert sorted(result.stdout.splitlines()) == [f"result {count}" for count in range(10, 14)]
    assert shell.files() == [f"out.rank{rank}.json" for rank in range(4)]
    for rank, name in enumerate(shell.files()):
        report = xpuprof.report(name)
        assert [process["rank"] for process in report["processes"]] == [rank]
        assert [kernel["timed"] for kernel in report["kernels"]] == [10 + rank]
    job = xpuprof.report(*shell.files())
    assert sorted(process["rank"] for process in job["processes"]) == [0, 1, 2, 3]
    assert sum(kernel["count"] for kernel in job["kernels"]) == 46


@pytest.mark.parametrize(
    ("env", "name"),
    [
        pytest.param(OPEN_MPI, "out.rank2.json", id="open_mpi"),
        pytest.param({"PMI_RANK": "0", "PMI_SIZE": "2"}, "out.rank0.json", id="mpich"),
        pytest.param({"PALS_RANKID": "11"}, "out.rank11.json", id="pals"),
        pytest.param({"PMIX_RANK": "6"}, "out.rank6.json", id="pmix"),
        pytest.param(SLURM_JOB | {"PMIX_RANK": "0"}, "out.rank0.json", id="pmix_in_a_batch_script"),
        pytest.param(SLURM_STEP | {"PMIX_RANK": "9"}, "out.rank9.json", id="pmix_under_srun"),
        pytest.param(ALONE_IN_OPEN_MPI, "out.json", id="one_rank_that_pmix_knows_too"),
        pytest.param(SLURM_STEP, "out.rank5.json", id="srun"),
        pytest.param(TORCHRUN, "out.rank3.json", id="torchrun"),
        pytest.param(SLURM_STEP | TORCHRUN, "out.rank3.json", id="torchrun_under_srun"),
        pytest.param(SLURM_JOB | OPEN_MPI, "out.rank2.json", id="mpirun_in_a_batch_script"),
        pytest.param(SLURM_JOB, "out.json", id="the_batch_script_itself"),
        pytest.param({"PMI_RANK": "0", "PMI_SIZE": "1"}, "out.json", id="one_rank"),
        pytest.param({"RANK": "3"}, "out.json", id="some_other_rank"),
        pytest.param({"PMI_RANK": "../x", "PMI_SIZE": "2"}, "out.json", id="no_number"),
    ],
)
def test_the_rank_comes_from_the_innermost_launcher(xpuprof, shell, env, name):
    xpuprof("run", "--", "true", env=env)
    assert shell.files() == [name]


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("job.v2.json", "job.v2.rank2.json"),
        ("job-%r.json", "job-2.json"),
        ("%p.json", "{pid}.json"),
        ("%h.json", "{host}.rank2.json"),
        ("%q{OMPI_COMM_WORLD_RANK}.json", "2.json"),
        ("of-%q{OMPI_COMM_WORLD_SIZE}.json", "of-4.rank2.json"),
    ],
)
def test_a_chosen_name_gets_the_rank_unless_it_differs_by_rank(xpuprof, shell, pattern, name):
    run = xpuprof.start("true", options=["-o", pattern], env=OPEN_MPI)
    finish(run)
    assert shell.files() == [name.format(pid=run.pid, host=socket.gethostname())]


def test_a_second_job_moves_each_ranks_trace_aside(xpuprof, shell, launches):
    for count in (1, 2):
        xpuprof("run", "--", launches, count, env=OPEN_MPI)
    assert shell.files() == ["out.rank2.json", "out.rank2.json.old"]
    assert [xpuprof.report(name)["kernels"][0]["count"] for name in shell.files()] == [2, 1]
