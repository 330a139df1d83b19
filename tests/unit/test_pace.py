"""The callback's interval is the one that Ansible's strategy sleeps for."""

import json

from tests.support.playbook import run_playbook

SPY = """
import os, time
from ansible.plugins.callback import CallbackBase
from ansible.plugins.strategy import free

class Clock:
    def sleep(self, seconds):
        with open(os.environ["SLEEPS"], "a") as file:
            print(seconds, file=file)
        time.sleep(seconds)

class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "aggregate", "spy"

    def v2_playbook_on_start(self, playbook):
        free.time = Clock()
"""


def test_polling_slows_down_in_a_long_task_and_picks_up_after_it(tmp_path):
    (tmp_path / "callback_plugins").mkdir()
    (tmp_path / "callback_plugins/spy.py").write_text(SPY)
    tasks = [{"ansible.builtin.command": "sleep 7"}, {"ansible.builtin.ping": {}}]
    play = {"hosts": "localhost", "strategy": "free", "gather_facts": False, "tasks": tasks}
    (tmp_path / "play.yml").write_text(json.dumps([play]))
    done = run_playbook(tmp_path / "play.yml", env={"SLEEPS": str(tmp_path / "sleeps")})
    assert done.returncode == 0, done.stdout
    sleeps = (tmp_path / "sleeps").read_text().split()
    assert "0.005" in sleeps[sleeps.index("0.25") :]
