"""A virtual machine under QEMU's software emulation, reached over SSH on loopback."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

from benchlab.core.paths import cache_folder
from tests.support.lab import wait_until

VENDOR, MODEL = "Dell Inc.", "PowerEdge R750"
_RECIPE = Path(__file__).with_name("build-image")
_NODE_MIB = 1024
# Work that is slow to emulate, and that no test is about.
_SHORT_CUTS = (
    "mitigations=off norandmaps init_on_alloc=0 cryptomgr.notests audit=0 "
    "module_blacklist=cfg80211,floppy,ata_piix,ata_generic,libata,pcspkr,psmouse systemd.mask=getty.target"
)


def image():
    """The folder that build-image filled. It is built again when that script changes."""
    folder = cache_folder() / "test-vm" / hashlib.sha256(_RECIPE.read_bytes()).hexdigest()[:16]
    if not folder.exists():
        if folder.parent.exists():
            shutil.rmtree(folder.parent)
        partial = folder.with_suffix(".partial")
        partial.mkdir(parents=True)
        subprocess.run([*(["sudo"] if os.geteuid() else []), _RECIPE, partial], check=True)
        partial.rename(folder)
    return folder


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Machine:
    """Two sockets, each a NUMA node with one core of two threads, and two spare disks: vdb and vdc."""

    def __init__(self, folder):
        self.folder, self.image, self.port = folder, image(), _free_port()
        self.ssh_options = [
            *("-F", "/dev/null", "-i", str(self.image / "key"), "-oIdentitiesOnly=yes", "-oBatchMode=yes"),
            *("-oStrictHostKeyChecking=no", "-oUserKnownHostsFile=/dev/null", "-oLogLevel=ERROR"),
        ]
        self._qemu = None

    def __enter__(self):
        # The host's cache outlives a reset of the guest, whose own is lost as in a power cut.
        disks = [f"file={self.image}/disk,snapshot=on"]
        for name in ("vdb", "vdc"):
            with (self.folder / name).open("wb") as file:
                file.truncate(8 * 2**30)
            disks.append(f"file={self.folder / name},cache=unsafe")
        options = [
            # With a thread for each CPU, they spin on each other's locks whenever the host is short of cores.
            ("-accel", "tcg,thread=single"),
            ("-cpu", "Nehalem,-sse4.2"),
            ("-smp", "4,sockets=2,cores=1,threads=2"),
            ("-m", f"{2 * _NODE_MIB}M"),
            *(("-object", f"memory-backend-ram,id=ram{node},size={_NODE_MIB}M") for node in (0, 1)),
            ("-numa", "node,nodeid=0,cpus=0-1,memdev=ram0"),
            ("-numa", "node,nodeid=1,cpus=2-3,memdev=ram1"),
            ("-smbios", f"type=1,manufacturer={VENDOR},product={MODEL}"),
            ("-kernel", self.image / "vmlinuz"),
            ("-initrd", self.image / "initrd.img"),
            ("-append", f"root=/dev/vda rw console=ttyS0 quiet systemd.show_status=1 {_SHORT_CUTS}"),
            *(("-drive", f"{disk},format=raw,if=virtio") for disk in disks),
            ("-nic", f"user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:{self.port}-:22"),
            ("-serial", f"file:{self.folder}/console.log"),
            ("-qmp", f"unix:{self.folder}/qmp,server=on,wait=off"),
            ("-display", "none"),
        ]
        words = [word for option in options for word in option]
        # setpriv ends the machine even if the tests are killed.
        command = ["setpriv", "--pdeathsig=KILL", "qemu-system-x86_64", "-nodefaults", *words]
        self._qemu = subprocess.Popen(command, stdin=subprocess.DEVNULL)
        return self

    def __exit__(self, *_):
        self._qemu.kill()
        self._qemu.wait()
        for name in ("vdb", "vdc"):
            (self.folder / name).unlink()

    def _ssh(self, script, user, log_out):
        # A login costs seconds, so calls share one unless they are about its end.
        sharing = ["-oControlMaster=auto", "-oControlPersist=600", f"-S{self.folder}/ssh-tests-{user}"]
        options = [*self.ssh_options, *([] if log_out else sharing), "-oConnectTimeout=60", f"-p{self.port}"]
        command = ["ssh", *options, f"{user}@127.0.0.1", f"set -e\n{script}"]
        return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)

    def run(self, script, user="tester", log_out=False):
        done = self._ssh(script, user, log_out)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def disconnect(self):
        """Ends every SSH connection that is kept open, Ansible's too."""
        for path in self.folder.glob("ssh-*"):
            # It fails if the connection has just ended by itself.
            subprocess.run(["ssh", "-F/dev/null", "-S", path, "-Oexit", "127.0.0.1"], capture_output=True)

    def boot_id(self):
        """Empty while the machine is down."""
        return self._ssh("cat /proc/sys/kernel/random/boot_id", "tester", log_out=True).stdout.strip()

    def await_boot(self):
        def is_up():
            assert self._qemu.poll() is None, "QEMU has ended"
            done = self._ssh("systemctl is-system-running --wait", "tester", log_out=True)
            return done.stdout.strip() in ("running", "degraded")

        self.disconnect()
        wait_until(is_up, 600)

    def qmp(self, command):
        with socket.socket(socket.AF_UNIX) as monitor:
            monitor.connect(str(self.folder / "qmp"))
            answers = map(json.loads, monitor.makefile())
            for name in ("qmp_capabilities", command):
                monitor.sendall(json.dumps({"execute": name}).encode())
                answer = next(each for each in answers if "return" in each or "error" in each)
                assert "return" in answer, answer
