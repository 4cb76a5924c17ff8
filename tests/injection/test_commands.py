"""Which command lines a command trigger meets."""

import shlex
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vmem.model.command_patterns import (
    command_anchor,
    commands_in,
    line_anchors,
    may_run,
    named_files,
    runs,
)


def meets(trigger, line):
    commands, anchor = commands_in(line), command_anchor(trigger)
    found = any(runs(trigger, command) for command in commands)
    assert not found or (anchor in line_anchors(commands) and may_run(line, [anchor]))
    return found


RUNS = {
    "git push": [
        "git push",
        "make test && git  push --force origin",
        "echo y | FORCE=1 env -i GIT_TRACE=1 sudo /usr/bin/git push",
        "(cd api; git -C .. push)",
        "if true; then git push; fi",
        "bash -lc 'cd api && git push'",
        "x=$(git push 2>&1)",
        "git \\\n  push",
        'OUT="$(git push 2>&1)"',
        "grep main <<< main\ngit push",
        "echo $((1 << 2))\ngit push",
        "git --git-dir=.git --no-pager -c a=b push",
        "git 2>&1 push",
        "time { git push; }",
        "x=$(env A='b c' git push) 2>&1",
        'echo "$(case a in a) xargs -I {} git push;; esac)"',
        "cat <<END; git push\nx\nEND",
        "cat <<END && git push\nx\nEND",
        "cd api && bash <<'END'\ngit push\nEND",
        "sh <<< 'git push'",
        "echo 'git push' | sh",
        "git submodule foreach --recursive git push",
        "ssh -p 22 build 'cd app && git push'",
        "find . -name .git -execdir git push \\;",
        "echo 提交完成 && git push",
        "git push 'never closed",
        "mise x node@20 -- rtk git push",
        "nix-shell --run 'git push'",
        "ssh build bash -s <<END\ngit push\nEND",
        "printf 'git push' | bash -s",
        # Windows
        "Git push",
        "$r = git push",
        "$env:GIT_TRACE=1; git push --force-with-lease=main",
        "cd C:\\Work\\; git push",
        "cd api\\; git push",
        '& "C:\\Program Files\\Git\\cmd\\git.exe" push',
        "if ($LASTEXITCODE -eq 0) { git push }",
        "try { git push } catch { exit 1 }",
        "ls | ForEach-Object { git -C $_ push }",
        "git `\n  push",
        "cmd /c git push",
        'cmd.exe /d /C "cd /d C:\\Work & git push"',
        'powershell -NoProfile -Command "git status; git push"',
    ],
    "git push --force": ["git push origin main --force", "git -C api push --force", "git push -f"],
    "git push -f": ["git push -uf origin main", "git push --force"],
    "git push origin main": ["git push -u origin main"],
    "rm -rf": ["rm -fr build", "rm -r -f build", "rm build -rfv", "rm -Rf a", "rm --recursive -f a"],
    "rm -rf dist/": ["rm -rf ./dist"],
    "python manage.py migrate": [
        "python3 ./manage.py migrate",
        ".venv\\Scripts\\python .\\manage.py migrate",
    ],
    "seed.js": ["node scripts/seed.js"],
    "npm install": ["npm i left-pad"],
    "pnpm build": ["pnpm --filter web run build"],
    "mvn deploy": ["mvn clean deploy"],
    "kubectl delete": ["kubectl -n prod delete pod a", "kubectl --context=a --namespace b delete pod a"],
    "kubectl delete -n prod": ["kubectl -n prod delete pod a", "kubectl delete pod a -n=prod"],
    "docker compose down -v": ["docker compose -f ci.yml down --remove-orphans -v"],
    "cargo publish": ["cargo +nightly publish"],
    "make deploy": ["make -j4 STAGE=prod deploy"],
    "psql": ["docker compose -f a.yml exec -T db psql", "kubectl exec -it db -- psql", "sudo -iu pg psql"],
    "pytest": ["uv --directory api run --with x pytest", "python3.12 -u -m pytest", "py -3 -m pytest"],
    "python -m pytest": ["py -m pytest -x"],
    "prisma migrate": [
        "npx -y prisma@latest migrate dev",
        "pnpm --filter api exec prisma migrate",
        "yarn prisma migrate",
    ],
    "npm publish": ["npm.cmd publish"],
    "./gradlew publish": [
        ".\\gradlew.bat publish",
        "gradlew.bat publish",
        "android\\gradlew.bat publish",
        "sh gradlew publish",
    ],
    "helm upgrade": ["helm upgrade api ./chart --version 2"],
}
DOES_NOT_RUN = {
    "git push": [
        "",
        "git pushed",
        "echo git push",
        "git stash push",
        "git --no-pager stash push",
        "git commit -m push",
        'git commit -m "then; git push"',
        "cat <<'EOF' > notes.md\ngit push\nEOF",
        "git commit -m \"$(cat <<'EOF'\nDon't (yet)\ngit push\nEOF\n)\"",
        "ls # && git push",
        "git push --help",
        "sudo -E echo git push",
        "Write-Host 'done; git push'",
        "git commit -m @'\nIt's next:\ngit push\n'@",
        'Write-Host "a `"; git push"',
    ],
    "git push --force": ["git push --force-with-lease", "git push && npm install --force"],
    "kubectl delete": ["kubectl auth can-i delete pods", "kubectl -n prod get delete"],
    "kubectl delete -n prod": ["kubectl -n test delete pod a"],
    "psql": ["command -v psql", "which psql", "psql --version", "sudo -u psql ls", "alias db='psql'"],
    "deploy.sh": ["bash -n deploy.sh"],
    "pytest": ["uv run --with pytest python a.py", "pip install pytest"],
}


@pytest.mark.parametrize(("trigger", "line"), [(t, line) for t, lines in RUNS.items() for line in lines])
def test_a_trigger_meets_the_ordinary_ways_to_run_its_command(trigger, line):
    assert meets(trigger, line)


@pytest.mark.parametrize(
    ("trigger", "line"), [(t, line) for t, lines in DOES_NOT_RUN.items() for line in lines]
)
def test_a_mention_or_another_command_does_not_meet_it(trigger, line):
    assert not meets(trigger, line)


@pytest.mark.parametrize("piece", ["sudo ", "sh ", "find -exec ", "uv run --a ", "eval ", "ssh --a ", "$("])
def test_a_line_of_endless_wrappers_gives_a_bounded_number_of_commands(piece):
    assert len(commands_in(piece * 5000)) <= 2000


def double_quoted(text):
    return '"{}"'.format("".join(f"\\{c}" if c in '\\"$`' else c for c in text))


def here_document(program):
    return lambda line: f"{program} <<'END-{len(line)}-'\n{line}\nEND-{len(line)}-\n:"


COMMANDS = st.sampled_from(
    [
        ("git push", "git push"),
        ("git push --force", "git -C 'my repo' push origin 主干 --force"),
        ("kubectl delete", "kubectl -n prod delete pod web-0"),
        ("psql", 'psql -c "select 1; -- it\'s fine"'),
    ]
)
PREFIXES = st.sampled_from(
    [
        *("sudo -u deploy", "sudo -E", "env -u HOME A='b c'", "nice -n 5", "nohup", "timeout -k 5 30s"),
        *("xargs -I {} -n 1", "uv run --with x", "uv run --isolated", "npx --yes", "command", "stdbuf -oL"),
    ]
)
SYNTAX = [
    *("cd api && {}", "false || {}", "ls; {}", "ls\n{}", "yes | {}", "{} | tee log", "{} 2>&1", "{} &\nwait"),
    *("( {}\n)", "{{ {}\n}}", "x=$( {}\n)", 'echo "$( {}\n)"', "diff <( {}\n) a", "# it's a note\n{}"),
    *("if {}\nthen :; fi", "for a in 1 2; do {}\ndone", "case a in a) {}\n;; esac", "cat <<< a\n{}"),
]
WRAPPINGS = st.sampled_from(
    [
        *(template.format for template in SYNTAX),
        lambda line: f"bash -c {shlex.quote(line)}",
        lambda line: f"sudo sh -ec {double_quoted(line)}",
        lambda line: f"eval {shlex.quote(line)}",
        here_document("bash"),
    ]
)
QUOTINGS = st.sampled_from(
    [
        lambda line: f"echo {shlex.quote(line)}",
        lambda line: f"git commit -m {double_quoted(line)}",
        lambda line: f"NEXT={shlex.quote(line)}",
        lambda line: f"grep -c x <<< {shlex.quote(line)}",
        lambda line: "".join(f"# {each}\n" for each in line.split("\n")) + ":",
        here_document("cat > notes.md"),
    ]
)


def wrapped(line, wrappings):
    for wrap in wrappings:
        line = wrap(line)
    return line


@settings(max_examples=300, derandomize=True, deadline=None)
@given(COMMANDS, st.lists(PREFIXES, max_size=3), st.lists(WRAPPINGS, max_size=4))
def test_wrapping_a_command_never_hides_it(command, prefixes, wrappings):
    trigger, line = command
    assert meets(trigger, wrapped(" ".join([*prefixes, line]), wrappings))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(COMMANDS, st.lists(WRAPPINGS, max_size=2), QUOTINGS, st.lists(WRAPPINGS, max_size=2))
def test_quoting_a_command_as_data_never_fires_it(command, inner, quote, outer):
    trigger, line = command
    assert not meets(trigger, wrapped(line, [*inner, quote, *outer]))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cd api && cd v2 && cat a.py", ("api/v2", "a.py")),
        ("(cd api; ls); cat a.py", ("", "a.py")),
        ("pushd api; popd; cat a.py", ("", "a.py")),
        ("git -C api diff a.py", ("api", "a.py")),
        ("cd api && bash -c 'cd v2; cat a.py'", ("api/v2", "a.py")),
        ("cat my\\ docs/a.md", ("", "my docs/a.md")),
        ("pytest tests/a.py::test_b[1]", ("", "tests/a.py")),
        ("ruff --config=ci/ruff.toml", ("", "ci/ruff.toml")),
        ("cd api && cat > a.py <<END\nx\nEND", ("api", "a.py")),
        ("git show HEAD~1:db/a.sql", ("", "db/a.sql")),
        ("cat db\\a.sql", ("", "db\\a.sql")),
        ("Set-Location api; Get-Content db\\a.sql", ("api", "db\\a.sql")),
    ],
)
def test_a_named_file_comes_with_the_folder_of_its_command(line, expected):
    assert expected in named_files(line)


def test_no_grammar_is_loaded_for_a_line_that_no_trigger_could_meet(engine):
    script = (
        "import sys, vmem; engine = vmem.Engine.open()\n"
        "engine.remember('Ask first', commands=['git push'], guard=True)\n"
        "for line in ('ls -l', 'git status'):\n"
        "    engine.injection.guard(line, session='s'); print('tree_sitter' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", "True"]
