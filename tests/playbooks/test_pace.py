"""The callback's interval is the one that Ansible's strategy sleeps for."""

import sys

from tests.support.pace import assert_polling_slows_down_and_picks_up


def test_polling_slows_down_in_a_long_task_and_picks_up_after_it(tmp_path):
    assert_polling_slows_down_and_picks_up(sys.executable, tmp_path)
