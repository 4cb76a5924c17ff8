"""Matches command triggers against the commands that a line runs, through wrappers such as `sudo`.

A trigger's words match in order, passing over options and their values. Its own options match anywhere.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile, islice, takewhile

from msgspec import Struct
from msgspec.structs import replace

from vmem.model.shell import Command, Dialect, Words, joined, parse

COMMAND_ANCHOR = "$ "

_LONGEST_LINE = 20_000
_MOST_COMMANDS = 2000
_DEEPEST_NESTING = 6
_MOST_UNWRAPPINGS = 40
_TRIGGER_WORD = re.compile(r"""(?:"[^"]*+"|'[^']*+'|[^\s"';&|])++|[;&|]""")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SHORT_OPTIONS = re.compile(r"-[A-Za-z]{1,4}")
# Any other option may have the next word as its value, so both readings are tried.
_VALUELESS = re.compile(
    r"--(?:no-.*|all|bare|debug|dry-run|force|frozen|global|locked|offline|quiet|rm|silent|verbose|yes|)|-[qy]"
)
_PROGRAM_ENDING = re.compile(r"\.(?:exe|cmd|bat|com|ps1)$|(?<=.)@.*|(?:(?<=^python)|(?<=^pip))3[.\d]*")


class _Wrapper(Struct, frozen=True):
    """A program that runs the command in its arguments."""

    valued: str = ""
    """Its options that take a value. Its other short ones take none."""
    operands: int = 0
    """How many arguments of its own come before the command."""
    joins: bool = False
    """It joins the rest into a line for a shell."""


_PLAIN = _Wrapper()
_UV = _Wrapper("-p -w --python --with --from --project --package --directory --extra --group")
_NODE = _Wrapper("-p -w -F -C --package --workspace --filter")
_CONTAINER = _Wrapper("-e -u -w -v -p -c -n --env --user --workdir --name", operands=1)
_WRAPPERS = {
    **dict.fromkeys(("builtin", "command", "coproc", "nohup", "setsid", "caffeinate", "call"), _PLAIN),
    **dict.fromkeys(("source", ".", "cross-env", "bundle exec", "op run", "doppler run"), _PLAIN),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "pipx run", "rye run"), _PLAIN),
    **dict.fromkeys(("rtk", "unbuffer", "chronic", "busybox", "devbox run", "asdf exec"), _PLAIN),
    **dict.fromkeys(("node", "tsx", "ruby", "php", "coverage run", "xvfb-run", "nix develop"), _PLAIN),
    **dict.fromkeys(("proxychains", "proxychains4", "sshpass", "strace"), _Wrapper("-o -p")),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), _UV),
    **dict.fromkeys(("npx", "bunx", "npm exec", "pnpm", "pnpm dlx", "yarn", "yarn dlx"), _NODE),
    **dict.fromkeys(("bun x", "bun run"), _NODE),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run", "pixi run"), _Wrapper("-n -p -e --name")),
    **dict.fromkeys(("docker exec", "docker run", "podman exec", "kubectl exec"), _CONTAINER),
    **dict.fromkeys(("docker compose exec", "docker compose run", "docker-compose exec"), _CONTAINER),
    **dict.fromkeys(("direnv exec", "aws-vault exec", "yarn workspace"), _Wrapper(operands=1)),
    **dict.fromkeys(("timeout", "gtimeout"), _Wrapper("-k -s --kill-after --signal", operands=1)),
    **dict.fromkeys(("eval", "trap", "git submodule foreach"), _Wrapper(joins=True)),
    **dict.fromkeys(("sudo", "doas"), _Wrapper("-u -g -h -p -C -D -R -T -U --user --group")),
    **dict.fromkeys(("nice", "ionice"), _Wrapper("-n -c")),
    "dotenv": _Wrapper("-e -f -v"),
    "env": _Wrapper("-u -C --unset --chdir"),
    "exec": _Wrapper("-a"),
    "flock": _Wrapper("-w -E", operands=1, joins=True),
    "python": _Wrapper("-c -W -X"),
    "ssh": _Wrapper("-b -c -D -E -F -i -J -l -L -o -p -R", operands=1, joins=True),
    "stdbuf": _Wrapper("-i -o -e"),
    "time": _Wrapper("-f -o"),
    "watch": _Wrapper("-n --interval", joins=True),
    "wsl": _Wrapper("-d -u"),
    "xargs": _Wrapper("-a -d -E -I -L -n -P -s"),
}
_WRAPPER_PROGRAMS = {name.split()[0] for name in _WRAPPERS}
_POSIX_SHELLS = {"bash", "sh", "zsh", "dash", "ksh", "fish", "su", "script", "nix-shell"}
_WINDOWS_SHELLS = {"cmd", "powershell", "pwsh"}
_TAKE_SEVERAL_GOALS = {"make", "mvn", "mvnw", "gradle", "gradlew", "rake", "rails"}
_SYNONYMS = {
    "git": {"--force": "-f"},
    "npm": {"i": "install"},
    "rm": {"--force": "-f", "--recursive": "-r", "-R": "-r", "-Rf": "-rf", "-fR": "-rf"},
}


@lru_cache(maxsize=16)
def commands_in(line: str) -> tuple[Command, ...]:
    """Return the commands that a line runs, each with and without its wrappers."""
    return tuple(dict.fromkeys(islice(_run_by(line[:_LONGEST_LINE], None, "", 0), _MOST_COMMANDS)))


def runs(trigger: str, command: Command) -> bool:
    """Tell whether a command is the one that a trigger names. Asking it for help does not count."""
    wanted, given = trigger_words(trigger), list(command.words[1:])
    if not wanted or wanted[0] != command.words[0]:
        return False
    asks = "--help" if given != ["--version"] else given[0]
    if asks in given and asks not in wanted:
        return False
    plain, waiting = [], list(wanted[1:])
    while waiting:
        if not _is_option(word := waiting.pop(0)):
            plain.append(word)
            continue
        name, _, value = word.partition("=")
        if _take_pair(given, name, value or next(iter(waiting), "")):
            del waiting[: not value]
        elif value or not _has_option(command.words, name):
            return False
    if wanted[0] in _TAKE_SEVERAL_GOALS:
        return set(plain) <= set(given)
    return bool(_places_after([*map(_bare_path, plain)], [*map(_bare_path, given)]))


@lru_cache(maxsize=4096)
def trigger_words(trigger: str) -> Words:
    """Split a trigger. It is only words, so saving one does not load a grammar."""
    found = takewhile(lambda word: word not in ";&|", _TRIGGER_WORD.findall(trigger.removesuffix("*")))
    return _normal([re.sub("[\"']", "", word) for word in found])


def command_anchor(trigger: str) -> str:
    """Return the key under which a trigger is indexed: its program, and its last word before any option."""
    program, *rest = trigger_words(trigger) or ("",)
    return _anchor(program, *[*takewhile(lambda word: not _is_option(word), rest)][-1:])


def line_anchors(commands: Sequence[Command]) -> set[str]:
    """Return the keys of every trigger that these commands could meet."""
    pairs = (_anchor(command.words[0], word) for command in commands for word in command.words[1:40])
    return {*pairs, *(_anchor(command.words[0]) for command in commands)}


def may_run(line: str, anchors: Sequence[str]) -> bool:
    """Tell, without loading a grammar, whether a line holds the program of any of these anchors."""
    text = re.sub("[\"']", "", line.lower())
    programs = {anchor.split(" ")[1] for anchor in anchors}
    return any(("py" if program == "python" else program) in text for program in programs)


def named_files(line: str) -> Iterator[tuple[str, str]]:
    """Yield each word of a line that could be a file, after the folder that its command runs in."""
    for command in commands_in(line):
        for word in (*command.words[1:], *command.redirected):
            # As in --config=a.toml, tests/a.py::test_b, HEAD:a.py and a.py:12.
            name = re.sub(r"^--?[\w-]+=|^HEAD[~^\d]*:|::.*|:\d+(?::\d+)?$", "", word)
            if name and not name.startswith("-"):
                yield command.folder, name


def _run_by(line: str, dialect: Dialect | None, folder: str, depth: int) -> Iterator[Command]:
    piped = ""
    for parsed in parse(line, dialect) if depth <= _DEEPEST_NESTING else ():
        waiting, seen = [_normal(parsed.words)], set[Words]()
        start = joined(folder, parsed.folder) if parsed.folder else folder
        while waiting and len(seen) < _MOST_UNWRAPPINGS:
            if not (words := waiting.pop()) or words in seen:
                continue
            seen.add(words)
            here = joined(start, words[2]) if words[1:2] == ("-C",) and words[2:] else start
            yield replace(parsed, words=words, folder=here)
            for inner, joins in islice(_wrapped(words), _MOST_UNWRAPPINGS):
                if joins and _POSIX_SHELLS.isdisjoint(inner[:1] if parsed.input else ()):
                    yield from _run_by(" ".join(inner) or parsed.input, "bash", here, depth + 1)
                else:
                    waiting.append(_normal(inner))
            if script := _script(words, parsed.input or piped * (words[1:] in ((), ("-s",)))):
                yield from _run_by(*script, here, depth + 1)
        # As in `echo make | sh`. An agent starts a bare shell only at the end of a pipe.
        piped = " ".join(parsed.words[1:]) if parsed.words[0] in ("echo", "printf") else parsed.input


def _wrapped(words: Words) -> Iterator[tuple[Words, bool]]:
    """Yield what a wrapper may be running, and whether it gives that to a shell."""
    program, arguments = words[0], words[1:]
    if program == "find":
        yield from ((arguments[n + 1 :], False) for n, word in enumerate(arguments) if word[:5] == "-exec")
    if program == "mise" and "--" in arguments:
        yield arguments[arguments.index("--") + 1 :], False
    if program in ("npm", "pnpm", "yarn") and "run" in arguments:  # `pnpm run build` is `pnpm build`.
        yield tuple(word for word in words if word != "run"), False
    if program in _POSIX_SHELLS and arguments[:1] != ("-n",):  # As in `bash deploy.sh`.
        yield from ((arguments[place:], False) for place in _command_places(_PLAIN, arguments, 0))
    if program not in _WRAPPER_PROGRAMS or (program == "command" and arguments[:1] in (("-v",), ("-V",))):
        return
    for name, wrapper in _WRAPPERS.items():
        first, *subcommands = name.split()
        for start in _places_after(subcommands, arguments) if first == program else ():
            for place in _command_places(wrapper, arguments, start):
                yield arguments[place:], wrapper.joins


def _command_places(wrapper: _Wrapper, arguments: Words, start: int) -> Iterator[int]:
    """Yield the places at which the command may start, after the wrapper's own options and operands."""
    valued, waiting, seen = wrapper.valued.split(), [(start, wrapper.operands)], set()
    while waiting:
        if (state := waiting.pop()) in seen:
            continue
        seen.add(state)
        place, operands = state
        word = arguments[place] if place < len(arguments) else ""
        if word in valued or (_SHORT_OPTIONS.fullmatch(word) and f"-{word[-1]}" in valued):
            waiting.append((place + 2, operands))
        elif word.startswith("-"):
            steps = (1, 2) if word.startswith("--") and _may_have_value(word) else (1,)
            waiting += [(place + step, operands) for step in steps]
        elif operands:
            waiting.append((place + 1, operands - 1))
        else:
            yield place


def _script(words: Words, given: str) -> tuple[str, Dialect] | None:
    """Return the line that a shell was given to run."""
    program, arguments = words[0], words[1:]
    if program in ("iex", "invoke-expression"):
        return " ".join(arguments), "powershell"
    for place, word in enumerate(arguments, 1):
        if program in _POSIX_SHELLS and re.fullmatch(r"-[a-z]*c[a-z]*|--command|--run", word):
            return next((each for each in arguments[place:] if not each.startswith("-")), ""), "bash"
        if program in _WINDOWS_SHELLS and re.fullmatch(r"//?[ck]|-c|-command|-file", word.lower()):
            line = " ".join(arguments[place:])
            # cmd has no grammar of its own here. PowerShell's is the nearest, but for the lone &.
            return re.sub(r"(?<![&>])&(?!&)", ";", line) if program == "cmd" else line, "powershell"
    return (given, "bash") if given and program in _POSIX_SHELLS else None


def _places_after(wanted: Sequence[str], arguments: Sequence[str]) -> set[int]:
    """Return where the arguments may go on after these words, which only options may come between."""
    places = {0}
    for word in wanted:
        reached, last = set(), max(places, default=0)
        for place in range(min(places, default=len(arguments)), len(arguments)):
            if place > last:
                break
            if place not in places:
                continue
            if (argument := arguments[place]) == word:
                reached.add(place + 1)
            elif _is_option(argument) or argument.startswith("+") or _ASSIGNMENT.match(argument):
                places |= {place + 1, further := place + 1 + _may_have_value(argument)}
                last = max(last, further)
        places = reached
    return places


def _take_pair(arguments: list[str], option: str, value: str) -> bool:
    """Remove an option with this value from the arguments, and say whether it was there."""
    for place, argument in enumerate(arguments if value and not _is_option(value) else ()):
        if argument == f"{option}={value}" or (
            argument == option and value in arguments[place + 1 : place + 2]
        ):
            del arguments[place : place + 1 + (argument == option)]
            return True
    return False


def _has_option(arguments: Sequence[str], option: str) -> bool:
    """Short options may be joined or apart, as in `-rf`, `-fr` and `-r -f`."""
    letters = {letter for argument in arguments if _SHORT_OPTIONS.fullmatch(argument) for letter in argument}
    return any(argument.partition("=")[0] == option for argument in arguments) or bool(
        _SHORT_OPTIONS.fullmatch(option) and letters.issuperset(option)
    )


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _may_have_value(word: str) -> bool:
    return _is_option(word) and "=" not in word and not _VALUELESS.fullmatch(word)


def _normal(words: Sequence[str]) -> Words:
    """Drop leading assignments, and name the program alike on every system: `C:\\bin\\Npm.cmd` is `npm`."""
    if not (words := [*dropwhile(lambda word: word in ("!", "{") or _ASSIGNMENT.match(word), words)]):
        return ()
    program = _PROGRAM_ENDING.sub("", re.split(r"[/\\]", words[0])[-1].lower())
    synonyms = _SYNONYMS.get(program, {})
    return "python" if program == "py" else program, *(synonyms.get(word, word) for word in words[1:])


def _bare_path(word: str) -> str:
    return word.replace("\\", "/").removeprefix("./").removesuffix("/") or word


def _anchor(*words: str) -> str:
    return COMMAND_ANCHOR + " ".join(map(_bare_path, words))[:200]
