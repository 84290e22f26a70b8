"""filtered.py CALL,CALL,... PROGRAM [ARGUMENT]...

Becomes the program, in which every other system call fails with EPERM. It uses libseccomp, as systemd does.
"""

import ctypes
import errno
import os
import sys

ALLOW = 0x7FFF0000
FAIL = 0x00050000 | errno.EPERM
UNKNOWN = -1

seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(seccomp.seccomp_init(FAIL))
for name in sys.argv[1].split(","):
    if (number := seccomp.seccomp_syscall_resolve_name(name.encode())) != UNKNOWN:
        seccomp.seccomp_rule_add(rules, ALLOW, number, 0)
if seccomp.seccomp_load(rules) != 0:
    sys.exit("the filter could not be loaded")
os.execv(sys.argv[2], sys.argv[2:])
