import subprocess


def git(folder, *arguments):
    settings = ["user.name=Test", "user.email=test@example.invalid", "protocol.file.allow=always"]
    options = [word for setting in settings for word in ("-c", setting)]
    done = subprocess.run(
        ["git", *options, *map(str, arguments)], cwd=folder, check=True, capture_output=True
    )
    return done.stdout.decode().strip()


def commit(folder, files, message="Change"):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", message)


def repository(folder, remote=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main")
    commit(folder, {"README.md": str(folder)})
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder
