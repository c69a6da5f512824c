"""Runs a command, and prints its exit status, wall and CPU seconds, and peak MB.

A child's peak memory starts from its parent's, so the parent has to be this small.
"""

import os
import subprocess
import sys
import time

start_s = time.perf_counter()
process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(process.pid, 0)
wall_s, cpu_s = time.perf_counter() - start_s, usage.ru_utime + usage.ru_stime
print(os.waitstatus_to_exitcode(status), wall_s, cpu_s, usage.ru_maxrss / 1024)
