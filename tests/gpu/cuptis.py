"""Other versions of CUPTI than the toolkit's, each given by `--cupti`. pytest collects this only by name."""

from gpu_profiler import last_json, notices


def pytest_generate_tests(metafunc):
    libraries = metafunc.config.getoption("cupti")
    assert libraries, "give --cupti=/path/to/libcupti.so.12, once for each version"
    metafunc.parametrize("cupti", libraries, ids=str)


def test_it_traces_a_program_of_cuda_13_or_a_notice_says_what_is_missing(xpuprof, scenes, cupti):
    profile = xpuprof.run(scenes, "transfers", 20, env={"XPUPROF_CUPTI": str(cupti)})

    assert last_json(profile.stdout) == {"count": 20 * 10_049}
    advice = [notice for notice in notices(profile) if "pip install" in notice]
    major = int(cupti.name.split(".")[2])
    if major < 12:
        assert (profile.launches, profile.report["lost"]["processes"], len(advice)) == ({}, 1, 1)
        return
    profile.assert_complete({"before": 800, "spin": 180, "after": 20})
    profile.trace.assert_sound()
    has_all_calls = any("CtxSynchronize" in call.name for call in profile.trace.calls)
    assert has_all_calls == (not advice) == (major >= 13)
