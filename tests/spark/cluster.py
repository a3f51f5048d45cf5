"""A standalone Spark on loopback: a master and two workers of one core each."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil
import pyspark

HOST = "127.0.0.1"
SPARK_HOME = Path(pyspark.__file__).parent
# These JVMs live for seconds, so an optimising compiler and a parallel collector only cost.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"
PATIENCE_SECONDS = 300


def wait_for(find, while_running):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := find()):
        if while_running.process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"gave up waiting:\n{while_running.log.read_text()}")
        time.sleep(0.1)
    return found


class Service:
    """A program in a process session of its own, which holds all that it starts."""

    def __init__(self, command, log):
        self.log = log
        self.is_killed = False
        with log.open("w") as output:
            self.process = subprocess.Popen(
                command, stdout=output, stderr=output, cwd=log.parent, start_new_session=True
            )

    def wait_for_log(self, pattern):
        return wait_for(lambda: re.search(pattern, self.log.read_text()), self)

    def members(self):
        # A process group would miss PySpark's daemon, which starts its own.
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.NoSuchProcess, ProcessLookupError):
                if os.getsid(process.pid) == self.process.pid and process.status() != "zombie":
                    found.append(process)
        return sorted(found, key=psutil.Process.create_time)

    def kill(self):
        """As a power cut would. Parents go first, so that none can report a child's death."""
        while not self.is_killed and (members := self.members()):
            for process in members:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.is_killed = True
        self.process.wait()


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.services = []
        self.workers = []
        self.numbers = count()

    def environment(self):
        return {
            "JAVA_TOOL_OPTIONS": f"{JAVA_OPTIONS} -Djava.io.tmpdir={self.folder}",
            "PYSPARK_PYTHON": sys.executable,
            "SPARK_CONF_DIR": str(self.folder),
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_LOCAL_DIRS": str(self.folder),
            "SPARK_LOCAL_HOSTNAME": HOST,
            # Web UIs bind to this, and to every interface without it.
            "SPARK_LOCAL_IP": HOST,
        }

    def start_master(self):
        defaults = self.folder / "spark-defaults.conf"
        defaults.write_text("spark.master.rest.enabled false\n")
        master = self._start_daemon("master.Master")
        self.url = master.wait_for_log(r"Starting Spark master at (spark://\S+)\s")[1]
        settings = {
            "spark.master": self.url,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.catalogImplementation": "in-memory",
            "spark.executor.memory": "512m",
            # No task starts until both workers can take one.
            "spark.cores.max": 2,
            "spark.scheduler.minRegisteredResourcesRatio": 1,
            "spark.scheduler.maxRegisteredResourcesWaitingTime": f"{PATIENCE_SECONDS}s",
        }
        with defaults.open("a") as file:
            file.writelines(f"{name} {value}\n" for name, value in settings.items())

    def ensure_two_workers(self):
        self.workers = [worker for worker in self.workers if not worker.is_killed]
        while len(self.workers) < 2:
            work = self.folder / f"work-{next(self.numbers)}"
            options = ["--cores", "1", "--memory", "512m", "--work-dir", work, self.url]
            self.workers.append(self._start_daemon("worker.Worker", *options))
        for worker in self.workers:
            worker.wait_for_log("Successfully registered with master")

    def submit(self, *arguments):
        return self._start("spark-submit", *arguments)

    def stop(self):
        for service in reversed(self.services):
            service.kill()

    def _start_daemon(self, name, *options):
        free_ports = ["--host", HOST, "--port", "0", "--webui-port", "0"]
        return self._start("spark-class", f"org.apache.spark.deploy.{name}", *free_ports, *options)

    def _start(self, script, *arguments):
        log = self.folder / f"{script}-{next(self.numbers)}.log"
        self.services.append(Service([SPARK_HOME / "bin" / script, *arguments], log))
        return self.services[-1]
