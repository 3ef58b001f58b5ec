"""The system calls that a child may make on Linux.

It is a list of what is allowed, so a call that a later kernel adds is denied too. Everything else
fails with `ENOSYS`, on which libc falls back to an older call: `clone3` and `openat2` hide their
flags from a filter, and `clone` and `openat` do not. Absent on purpose: sockets, `exec`, `fork`,
`ptrace`, `io_uring`, key rings, System V IPC, mounts, and all that changes a file without opening
it (`chmod`, `chown`, `xattr`, `utime`, `truncate`). A script has a longer list.
"""

import errno
import fcntl
import os
import termios
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

DENIED = errno.ENOSYS

_FILES = """
    read readv pread64 preadv preadv2 write writev lseek _llseek close close_range dup dup2 dup3
    stat lstat fstat newfstatat statx statfs fstatfs stat64 lstat64 fstat64 fstatat64
    access faccessat faccessat2 readlink readlinkat getdents getdents64 getcwd chdir fchdir
    fadvise64 readahead umask
"""
_WAITING = """
    pipe pipe2 eventfd eventfd2 poll ppoll select pselect6 pause nanosleep clock_nanosleep
    epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    timerfd_create timerfd_settime timerfd_gettime futex futex_time64 futex_waitv
"""
_MEMORY = """
    brk mmap mmap2 munmap mremap mprotect madvise mincore mlock mlock2 munlock membarrier
    mbind get_mempolicy set_mempolicy
"""
_ITSELF = """
    exit exit_group restart_syscall rseq set_robust_list set_tid_address arch_prctl sched_yield
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
    alarm getitimer setitimer getpid getppid gettid getuid geteuid getgid getegid getgroups
    getresuid getresgid getrlimit getrusage times getpriority getcpu sched_getaffinity
    sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max
    uname sysinfo getrandom time gettimeofday clock_gettime clock_gettime64 clock_getres
"""
# As it starts, CUDA makes a file in memory and listens on a local socket. Nothing here lets it
# connect, accept or send.
_GPU = "memfd_create ftruncate bind listen getsockname getsockopt setsockopt"
# A script's files are limited by its view. Its only sockets are pairs, which reach nothing else.
_SCRIPT = """
    execve execveat fork vfork wait4 waitid setsid getsid setpgid getpgid getpgrp capget
    creat mkdir mkdirat mknod mknodat rmdir unlink unlinkat rename renameat renameat2 link linkat
    symlink symlinkat ftruncate fsync fdatasync flock pwrite64 pwritev msync sendfile splice
    copy_file_range timer_create timer_settime timer_gettime timer_delete
    sendto sendmsg recvfrom recvmsg shutdown getsockname getpeername getsockopt
"""
_SIGNALS = "kill tkill tgkill"
# Landlock would let these reach any file. They succeed and do nothing, so that `sed -i` works.
_IGNORED = "chmod fchmod fchmodat chown fchown lchown fchownat"
_UNSUPPORTED = "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr fsetxattr setxattr"

_INT = 0xFFFF_FFFF
_ALL = 0xFFFF_FFFF_FFFF_FFFF
_CLONE_THREAD = 0x10000
_CLONE_NAMESPACES = 0x7E020000
_AF_UNIX, _SOCK_STREAM, _SOCKET_TYPE = 1, 1, 0xF
_PR_SET_PDEATHSIG = 1
_F_ADD_SEALS = 1033
_PR_SET_NAME, _PR_GET_NAME, _PR_CAPBSET_READ, _PR_SET_VMA = 15, 16, 23, 0x53564D41
# `F_SETOWN` and `FIOASYNC` are left out because they aim signals at other processes.
_FCNTLS = (
    fcntl.F_DUPFD,
    fcntl.F_DUPFD_CLOEXEC,
    fcntl.F_GETFD,
    fcntl.F_SETFD,
    fcntl.F_GETFL,
    fcntl.F_SETFL,
)
_IOCTLS = (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.FIONREAD)
# These families work on a file opened for reading, or on a terminal or a socket.
_NOT_GPU_IOCTL_FAMILIES = b"fvrTX\x15\x89\x94\xf5"


class _Bits(NamedTuple):
    """Holds when `arguments[position] & mask == value`."""

    position: int
    mask: int
    value: int


class _Given(NamedTuple):
    """Holds when `arguments[position]` is not a null pointer."""

    position: int


_Rule = tuple[str, *tuple[_Bits | _Given, ...]]


def restrict_calls(*, gpu: bool) -> None:
    _load(_allowed(gpu), {})


def restrict_script_calls(*, signals: bool) -> None:
    """`signals` is for a mechanism that keeps them inside the sandbox, which no filter can."""
    ignored: list[_Rule] = [(name,) for name in _IGNORED.split()]
    # Setting a path's time to now must fail, or `Path.touch` would not go on to make the file.
    ignored += [("utimensat", _Bits(1, _ALL, 0)), ("utimensat", _Given(2))]
    unsupported: list[_Rule] = [(name,) for name in _UNSUPPORTED.split()]
    answers = {0: ignored, errno.ENOTSUP: unsupported}
    _load([*_allowed(gpu=False), *_allowed_to_scripts(signals)], answers)


def _allowed_to_scripts(signals: bool) -> Iterator[_Rule]:
    for name in (_SCRIPT + (_SIGNALS if signals else "")).split():
        yield (name,)
    yield "clone", _Bits(0, _CLONE_NAMESPACES, 0)
    yield "socketpair", _Bits(0, _INT, _AF_UNIX), _Bits(1, _SOCKET_TYPE, _SOCK_STREAM)
    yield "prlimit64", _Bits(0, _INT, 0)  # With its capabilities gone, it can only lower them.
    yield "prctl", _Bits(0, _INT, _PR_SET_PDEATHSIG)
    for command in (fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW):
        yield "fcntl", _Bits(1, _INT, command)


def _load(allowed: Iterable[_Rule], answers: Mapping[int, Iterable[_Rule]]) -> None:
    """`answers` are the calls that do nothing, by the error number that they give."""
    import pyseccomp  # type: ignore[import-untyped, unused-ignore]

    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(DENIED))
    actions = [(pyseccomp.ALLOW, rule) for rule in allowed]
    actions += [(pyseccomp.ERRNO(number), rule) for number in answers for rule in answers[number]]
    for action, (name, *conditions) in actions:
        number = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)
        if number >= 0:  # Otherwise this processor has no such call.
            tests = (
                pyseccomp.Arg(c.position, pyseccomp.NE, 0)
                if isinstance(c, _Given)
                else pyseccomp.Arg(c.position, pyseccomp.MASKED_EQ, c.mask, c.value)
                for c in conditions
            )
            rules.add_rule(action, number, *tests)
    rules.load()


def _allowed(gpu: bool) -> Iterator[_Rule]:
    for name in (_FILES + _WAITING + _MEMORY + _ITSELF + (_GPU if gpu else "")).split():
        yield (name,)
    for name, flags in (("open", 1), ("openat", 2)):
        # Landlock before Linux 6.2 lets a file that is opened for reading be truncated.
        yield name, _Bits(flags, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY)
        yield name, _Bits(flags, os.O_ACCMODE, os.O_WRONLY)
        yield name, _Bits(flags, os.O_ACCMODE, os.O_RDWR)
    yield "clone", _Bits(0, _CLONE_THREAD, _CLONE_THREAD)
    for name in ("kill", "tgkill"):
        yield name, _Bits(0, _INT, os.getpid())
    yield "sched_setaffinity", _Bits(0, _INT, 0)
    # Limits can be read but not set, or a child of root could raise its own.
    yield "prlimit64", _Bits(0, _INT, 0), _Bits(2, _ALL, 0)
    for option in (_PR_SET_NAME, _PR_GET_NAME, _PR_CAPBSET_READ, _PR_SET_VMA):
        yield "prctl", _Bits(0, _INT, option)
    for command in _FCNTLS:
        yield "fcntl", _Bits(1, _INT, command)
        yield "fcntl64", _Bits(1, _INT, command)
    for request in _IOCTLS:
        yield "ioctl", _Bits(1, _INT, request)
    if gpu:
        yield "fcntl", _Bits(1, _INT, _F_ADD_SEALS)
        yield "socket", _Bits(0, _INT, _AF_UNIX)
        for family in range(256):
            if family not in _NOT_GPU_IOCTL_FAMILIES:
                yield "ioctl", _Bits(1, 0xFF00, family << 8)
