"""What programs ask about themselves, the time and the machine."""

import faulthandler
import getpass
import os
import platform
import resource
import secrets
import shutil
import sys
import threading
import time
import uuid

assert getpass.getuser() == "sandbox"
in_a_pod = os.path.exists("/sys/class/net/eth0")
assert os.getuid() == os.geteuid()
assert os.getuid() in (range(1_900_000_000, 2_100_000_000) if in_a_pod else [10001])
assert os.getgid() == os.getegid() == 10001
assert set(os.getgroups()) <= {10001}
assert min(os.getpid(), os.getppid(), os.getpgid(0), os.getpgrp(), threading.get_native_id()) > 0
assert platform.system() == "Linux"
assert os.process_cpu_count() >= 1
assert os.sysconf("SC_PHYS_PAGES") > 0
assert shutil.get_terminal_size().columns > 0
assert not sys.stdout.isatty()
assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > 0
assert resource.getrlimit(resource.RLIMIT_NOFILE) == (1024, 1024)
assert min(time.process_time(), os.times().elapsed) > 0
assert time.get_clock_info("process_time").resolution > 0
assert secrets.token_hex() != uuid.uuid4().hex
faulthandler.enable()
faulthandler.disable()
