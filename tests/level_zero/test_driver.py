import pytest

from level_zero.builds import program

pytestmark = pytest.mark.large


def test_launches_with_no_event_run(shell, driver_log):
    shell.run(program("no_signal_event"), 3)
    assert driver_log.kernel_names() == ["increment"] * 3
