"""Watches what Ansible's strategy sleeps for. The pace callback sets that through a private constant."""

import json
import os
import subprocess

from tests.support.playbook import CHECKOUT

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


def assert_polling_slows_down_and_picks_up(python, tmp_path):
    (tmp_path / "callback_plugins").mkdir()
    (tmp_path / "callback_plugins/spy.py").write_text(SPY)
    tasks = [{"ansible.builtin.command": "sleep 7"}, {"ansible.builtin.ping": {}}]
    play = {"hosts": "localhost", "strategy": "free", "gather_facts": False, "tasks": tasks}
    (tmp_path / "play.yml").write_text(json.dumps([play]))
    env = {
        "ANSIBLE_CONFIG": str(CHECKOUT / "ansible.cfg"),
        "SLEEPS": str(tmp_path / "sleeps"),
        "PYTHONPATH": str(CHECKOUT / "src"),
    }
    command = [python, "-P", "-m", "ansible", "playbook", tmp_path / "play.yml"]
    done = subprocess.run(
        command, env=os.environ | env, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    sleeps = (tmp_path / "sleeps").read_text().split()
    assert "0.005" in sleeps[sleeps.index("0.25") :]
