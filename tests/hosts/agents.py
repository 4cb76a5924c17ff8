"""The real hosts, each with an environment built from nothing that leads only to the stand-in model."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.conftest import CACHE
from tests.servers.processes import VMEM
from tests.support.needs import unavailable

INSTALLED_IN = Path(os.environ.get("AGENT_HOSTS") or Path(CACHE, "vmem-test-hosts"))
# A loaded machine may need longer than a user's prompt would wait. The deadline has tests of its own.
PATIENT = ("--deadline", "60")


class Agent:
    def __init__(self, name, program, root, model):
        self.program = INSTALLED_IN / name / "node_modules/.bin" / program
        if not self.program.exists():
            unavailable(f"{name} is not installed: run .ci/install-hosts")
        self.model = model
        self.home = root / "home dir" / "测试"
        self.project = root / "project"
        (self.home / ".cache").mkdir(parents=True)
        (self.home / ".cache/vmem").symlink_to(Path(CACHE, "vmem"))
        tools = filter(None, map(shutil.which, ("git", "tmux", "env", "sh")))
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(root),
            "PATH": os.pathsep.join(dict.fromkeys(str(Path(tool).parent) for tool in tools)),
            "LANG": "C.UTF-8",
            "HTTPS_PROXY": model.url,
            "HTTP_PROXY": model.url,
            "NO_PROXY": "127.0.0.1,localhost",
            **{name: value for name, value in os.environ.items() if name.startswith("VMEM_")},
        }

    def vmem(self, *arguments):
        return subprocess.run([*VMEM, *arguments], env=self.env, check=True, capture_output=True)

    def run(self, *arguments, folder=None, check=True):
        folder = folder or self.project
        done = subprocess.run(
            [self.program, *arguments],
            cwd=folder,
            env=self.env | {"PWD": str(folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done


class Opencode(Agent):
    def __init__(self, generation, root, model):
        super().__init__(f"opencode-{generation}", "opencode", root, model)
        self.generation = generation
        self.standalone = ["--standalone"] if generation == 2 else []
        self.config = self.home / ".config/opencode"
        switches = (
            "MODELS_FETCH AUTOUPDATE LSP_DOWNLOAD DEFAULT_PLUGINS CLAUDE_CODE EXTERNAL_SKILLS FREE_MODELS"
        )
        self.env |= {f"OPENCODE_DISABLE_{switch}": "1" for switch in switches.split()}
        self.env |= {"npm_config_registry": model.url, "npm_config_fetch_retries": "0"}
        limit = {"limit": {"context": 100_000, "output": 4000}}
        settings = {
            "model": "mock/m",
            "small_model": "mock/m",
            "enabled_providers": ["mock"],
            "share": "disabled",
            **dict.fromkeys(("autoupdate", "lsp", "formatter", "snapshot"), False),
            "agent": {"planner": {"mode": "primary", "model": "mock/big", "prompt": "You are the planner."}},
            "provider": {
                "mock": {
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": f"{model.url}/v1", "apiKey": "unused"},
                    "models": {"m": limit, "big": limit},
                }
            },
        }
        if generation == 2:  # These providers would poll local ports.
            providers = ("ollama", "lmstudio", "vllm", "opencode", "claude-agent")
            settings["plugins"] = [f"-opencode.provider.{name}" for name in providers]
        # With these, 1.x believes that it has installed its plugin package already.
        (self.config / "node_modules").mkdir(parents=True)
        installed = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        (self.config / "package-lock.json").write_text(json.dumps(installed))
        (self.config / "opencode.jsonc").write_text(json.dumps(settings))

    def ask(self, prompt, *options, folder=None):
        """What the model was sent. The words go separately, or 1.x would put quotes around them."""
        self.run("run", *self.standalone, "--title", "t", *options, *prompt.split(), folder=folder)
        return self.model.take()


class ClaudeCode(Agent):
    def __init__(self, root, model):
        super().__init__("claude-code", "claude", root, model)
        self.env |= {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "unused",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def ask(self, prompt, *options, folder=None):
        self.shown = self.run("-p", prompt, *options, folder=folder).stdout
        return self.model.take()
