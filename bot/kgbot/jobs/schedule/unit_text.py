"""The syntax of systemd's unit files."""

import re
from collections.abc import Iterable, Mapping, Sequence

from kgbot.errors import UsageError
from kgbot.jobs.schedule.service import one_line


def instance(name: str) -> str:
    """As `systemd-escape` gives it."""
    escaped = re.sub(rb"^\.|[^\w:./]", lambda byte: b"\\x%02x" % byte[0][0], name.encode())
    return escaped.decode().replace("/", "-")


def verbatim(text: object) -> str:
    """For a setting that takes the rest of its line, and knows no quotes."""
    if (line := one_line(str(text))).endswith((" ", "\\")):
        raise UsageError(f"systemd cannot name '{line}', for its last character. Rename it.")
    return line.replace("%", "%%")


def word(text: object) -> str:
    line = one_line(str(text)).replace("%", "%%")
    if re.fullmatch(r"[\w@%+=:,./-]+", line, re.ASCII):
        return line
    return '"' + line.replace("\\", "\\\\").replace('"', '\\"') + '"'


def command_line(command: Iterable[object], prefixes: str = "") -> str:
    """The prefix `:` turns off the expansion of `$`, which has no escape in a program's path."""
    program, *arguments = map(str, command)
    if set(program) & set("\"'\\"):
        raise UsageError(
            f"systemd starts no program with a quotation mark or backslash in its path, as in "
            f"{program}. Install kgbot elsewhere."
        )
    return " ".join(map(word, [f"{prefixes}:{program}", *arguments]))


def edited(text: str, section: str, settings: Mapping[str, Sequence[str]]) -> str:
    """Each key's values take the place of those that the section has, or else end it."""
    parts = re.split(r"(?m)^(?=\[)", text)
    index = next((i for i, part in enumerate(parts) if part.startswith(f"[{section}]")), None)
    if index is None:
        parts, index = [*parts, f"\n[{section}]\n"], len(parts)
    left, lines = dict(settings), []
    for line in re.findall(r"(?:.*\\\n)*.*\n", parts[index].rstrip("\n") + "\n"):
        key = line.partition("=")[0].strip()
        lines += [f"{key}={value}\n" for value in left.pop(key, ())] if key in settings else [line]
    added = "".join(f"{key}={value}\n" for key, values in left.items() for value in values)
    gap = "\n" if parts[index + 1 :] else ""
    parts[index] = "".join([*lines, f"\n{added}" if added else "", gap])
    return "".join(parts)


def values(text: str, key: str) -> list[str]:
    return re.findall(rf"(?m)^[ \t]*{key}[ \t]*=[ \t]*((?:.*\\\n)*.*)", text)
