"""A real sshd on loopback, whose hosts have a driver, and neither the user's files nor their tools."""

import contextlib
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from conftest import BUILD, CLRUN, eventually


def sshd_program():
    """To install the package would start a server that listens to the world, so it is only unpacked."""
    unpacked = BUILD / "sshd/usr/sbin/sshd"
    if not unpacked.exists():
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            subprocess.run(["apt-get", "download", "openssh-server"], cwd=folder, check=True, capture_output=True)
            subprocess.run(["dpkg-deb", "-x", *Path(folder).glob("*.deb"), f"{folder}/all"], check=True)
            # Another process of the tests may have been quicker.
            with contextlib.suppress(OSError):
                os.rename(f"{folder}/all", BUILD / "sshd")
    return unpacked


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("#!/bin/sh\n" + text + "\n")
    path.chmod(0o755)


class Hosts:
    """Any name is a host, with a home folder of its own. `hidden` is a folder that none of them sees."""

    def __init__(self, folder, hidden):
        self.folder, self.hidden = folder, hidden
        for key in "host_key", "user_key":
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "passwd").write_text(f"tester:x:{os.getuid()}:{os.getgid()}::{folder}:/bin/sh\n"
                                       "sshd:x:65534:65534::/:/bin/false\n")
        (folder / "sshd_config").write_text(f"""
            ListenAddress 127.0.0.1:{self.port}
            HostKey {folder}/host_key
            AuthorizedKeysFile {folder}/user_key.pub
            PidFile none
            StrictModes no
            AcceptEnv OWN_HOME
            ForceCommand HOME=$OWN_HOME exec sh -c "$SSH_ORIGINAL_COMMAND"
            """)
        (folder / "known_hosts").write_text("test " + (folder / "host_key.pub").read_text())
        (folder / "config").write_text("")
        self.add_to_config("*", User="tester", IdentityFile=folder / "user_key", HostKeyAlias="test",
                           UserKnownHostsFile=folder / "known_hosts", KexAlgorithms="curve25519-sha256")
        script(folder / "bin/ssh", f'exec {shutil.which("ssh")} -F {folder}/config "$@"')
        self.path = f"{folder}/bin:{os.environ['PATH']}"
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        self.server = subprocess.Popen([sshd_program(), "-D", "-f", folder / "sshd_config"], env={
            "LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_PASSWD": folder / "passwd",
            "NSS_WRAPPER_GROUP": "/etc/group"})
        eventually(self.listens)

    def listens(self):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def add_to_config(self, host, **keys):
        with open(self.folder / "config", "a") as config:
            config.write(f"Host {host}\n" + "".join(f"  {key} {value}\n" for key, value in keys.items()))

    def add(self, name, program=CLRUN, before="", **variables):
        """Returns its home folder. In that, `heard` gets all that the host is sent."""
        home = self.folder / name
        (home / "tmp").mkdir(parents=True)
        self.add_to_config(name, HostName="127.0.0.1", Port=self.port, SetEnv=f"OWN_HOME={home}")
        kept = ("POCL_WORK_GROUP_SPECIALIZATION", "ASAN_OPTIONS", "UBSAN_OPTIONS")
        variables = {key: os.environ[key] for key in kept} | {
            "POCL_CACHE_DIR": BUILD / "test-cache/pocl/kcache", "TMPDIR": home / "tmp", "CLRUN_CLANG": "false",
            "CLRUN_PYTHON": "false", "CC": "false", "CXX": "false", "GIT_EXEC_PATH": "/none"} | variables
        start = shlex.join(["env", *(f"{key}={value}" for key, value in variables.items()), str(program)])
        # Not every container allows this.
        if subprocess.run(["unshare", "-Urm", "true"], capture_output=True).returncode == 0:
            start = f"""unshare -Urm sh -c 'mount -t tmpfs none "$0" && exec "$@"' {self.hidden} {start}"""
        if program:
            script(home / ".local/bin/clrun", f"""{before}
                mkfifo ~/in.$$; exec 3<&0; tee -a ~/heard <&3 >~/in.$$ 2>&- &
                exec {start} "$@" <~/in.$$ 3<&-""")
        return home

    def processes(self, name, word=""):
        """Those that run on a host."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (f"\0HOME={self.folder / name}\0".encode() in b"\0" + (process / "environ").read_bytes()
                        and word in (process / "cmdline").read_text()):
                    found.append(int(process.name))
        return found

    def clients(self, name):
        """The ssh processes that are connected to a host."""
        found = subprocess.run(["pgrep", "-f", f"ssh -F {self.folder}/config .* -- {name} sh"], capture_output=True)
        return list(map(int, found.stdout.split()))

    def close(self):
        self.server.terminate()
        self.server.wait()
