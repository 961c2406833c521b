"""A real one-node SLURM on loopback, unpacked from Debian's packages into a folder.

Nothing is installed system-wide: with SLURM's clients on the usual PATH and no controller,
every start of Snakemake would stall.
"""

import os
import re
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

PACKAGES = ["slurmctld", "slurmd", "slurm-client", "slurm-wlm-basic-plugins", "munge"]
CLIENTS = ["sbatch", "srun", "squeue", "scancel", "sinfo", "scontrol", "sacct", "sacctmgr"]

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
AuthInfo=socket={home}/munge.sock
PluginDir={plugins}
PlugStackConfig={home}/plugstack.conf
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
AccountingStorageType=accounting_storage/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
ReturnToService=2
MinJobAge=600
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=debug Nodes={host} Default=YES MaxTime=INFINITE State=UP
PartitionName=brief Nodes={host} MaxTime=1 State=UP
PartitionName=urgent Nodes={host} PriorityTier=9 MaxTime=INFINITE State=UP
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
"""


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class Cluster:
    def __init__(self, home):
        self.env = {"PATH": f"{home}/bin:{os.environ['PATH']}"}
        self.config = home / "slurm.conf"

    def forget_jobs_after(self, seconds):
        self.config.write_text(
            re.sub(r"MinJobAge=\d+", f"MinJobAge={seconds}", self.config.read_text())
        )
        self.call("scontrol", "reconfigure")
        wait_until(
            lambda: re.search(rf"MinJobAge *= {seconds} ", self.call("scontrol", "show", "config"))
        )

    def call(self, *command):
        done = subprocess.run(command, env=os.environ | self.env, capture_output=True, text=True)
        return done.stdout

    def jobs(self, field="%i", states="all"):
        listed = self.call("squeue", "--noheader", f"--states={states}", "--sort=i", "-o", field)
        return listed.splitlines()


def _unpack(home):
    (home / "debs/partial").mkdir(parents=True)
    download = ["--download-only", "--reinstall", "--no-install-recommends", "--yes", "-qq"]
    options = ["-o", f"Dir::Cache::archives={home}/debs", "-o", "APT::Sandbox::User=root"]
    subprocess.run(["apt-get", "update", "-qq"], check=True)
    subprocess.run(["apt-get", "install", *download, *options, *PACKAGES], check=True)
    for package in home.glob("debs/*.deb"):
        subprocess.run(["dpkg", "--extract", package, home / "root"], check=True)


def _free_ports():
    with socket.socket() as first, socket.socket() as second:
        first.bind(("127.0.0.1", 0))
        second.bind(("127.0.0.1", 0))
        return first.getsockname()[1], second.getsockname()[1]


@contextmanager
def running_slurm(home):
    home = Path(home)
    _unpack(home)
    plugins = next(home.glob("root/usr/lib/*/slurm-wlm"))
    host = socket.gethostname().split(".")[0]
    config = CONFIG.format(home=home, host=host, plugins=plugins, ports=_free_ports())
    (home / "slurm.conf").write_text(config)
    for name in ("bin", "state", "spool"):
        (home / name).mkdir()

    def launcher(name):
        """Runs the real program. The job-step plugin drops SLURM_CONF before it calls srun."""
        program = next(p for n in (f"{name}-wlm", name) for p in home.glob(f"root/usr/*bin/{n}"))
        script = home / "bin" / name
        script.write_text(
            f"#!/bin/sh\nexport SLURM_CONF={home}/slurm.conf "
            f'LD_LIBRARY_PATH={plugins}:{plugins.parent}\nexec {program} "$@"\n'
        )
        script.chmod(0o755)
        return script

    for client in CLIENTS:
        launcher(client)
    cluster = Cluster(home)
    subprocess.run([launcher("mungekey"), "--keyfile", home / "munge.key"], check=True)
    files = {"socket": "sock", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
    munge = [f"--{option}={home}/munge.{suffix}" for option, suffix in files.items()]

    with ExitStack() as stack:

        def start(name, *arguments):
            log = stack.enter_context((home / f"{name}.log").open("w"))
            daemon = subprocess.Popen([launcher(name), *arguments], stdout=log, stderr=log)
            stack.callback(daemon.wait)
            stack.callback(daemon.terminate)

        start("munged", "--foreground", "--force", *munge)
        wait_until((home / "munge.sock").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-d", launcher("slurmstepd"))
        stack.callback(lambda: wait_until(lambda: not cluster.jobs(states="running,completing")))
        stack.callback(cluster.call, "scancel", "--me")
        wait_until(lambda: "idle" in cluster.call("sinfo"), seconds=60)
        yield cluster
