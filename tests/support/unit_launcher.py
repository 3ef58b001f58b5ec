"""Does to itself what systemd does to a service's process, and becomes its command."""

import errno
import json
import os
import sys

import pyseccomp

orders = json.loads(sys.argv[1])
os.chdir(orders["directory"])
if orders["ids"]:
    os.setgroups([])
    os.setgid(orders["ids"][1])
    os.setuid(orders["ids"][0])

sockets = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for family in set(range(64)) - set(orders["families"]):
    only = pyseccomp.Arg(0, pyseccomp.EQ, family)
    sockets.add_rule(pyseccomp.ERRNO(errno.EAFNOSUPPORT), "socket", only)
sockets.load()

calls = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.ENOSYS))
for name in orders["calls"]:
    if (number := pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)) >= 0:
        calls.add_rule(pyseccomp.ALLOW, number)
calls.load()

os.execve(orders["command"][0], orders["command"], orders["environment"])
