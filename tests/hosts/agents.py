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
        if not self.home.exists():  # Agents of one test share a home.
            (self.home / ".cache").mkdir(parents=True)
            (self.home / ".cache/vmem").symlink_to(Path(CACHE, "vmem"))
        node = shutil.which("node", path=INSTALLED_IN / "node/bin") or "node"
        tools = filter(None, map(shutil.which, (node, "git", "tmux", "env", "sh")))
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
        done = subprocess.run(
            [*VMEM, *arguments], env=self.env, stdin=subprocess.DEVNULL, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return done

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")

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
        """Return what the model was sent. The words go separately, or 1.x would put them in quotes."""
        self.run("run", *self.standalone, "--title", "t", *options, *prompt.split(), folder=folder)
        return self.model.take()

    def read(self, name):
        argument = "filePath" if self.generation == 1 else "path"
        return {"tool": "read", "arguments": {argument: str(self.project / name)}}


class Headless(Agent):
    """A host that answers one prompt and exits. `shell` and `read` make steps for the stand-in's script."""

    options = ()
    go_on = ("--continue",)
    slash = "/"
    tool_prefix = ""
    """Before the name of one of vmem's tools."""

    def install(self, *options):
        self.vmem("install", self.name, *PATIENT, *options)
        return self

    def ask(self, prompt, *options, folder=None, check=True):
        """Return what the model was sent."""
        done = self.run(*self.arguments(prompt, options), folder=folder, check=check)
        self.shown = done.stdout + done.stderr
        return self.model.take()

    def arguments(self, prompt, options):
        return ["-p", prompt, *self.options, *options]

    def shell(self, command):
        return {"tool": "run_shell_command", "arguments": {"command": command}}

    def report(self):
        """Return the step with which a subagent ends."""
        return {}

    def own(self, name, **arguments):
        return {"tool": self.tool_prefix + name, "arguments": arguments}

    def read(self, name):
        return {"tool": "read_file", "arguments": {"file_path": str(self.project / name)}}


class ClaudeCode(Headless):
    name = "claude-code"
    tool_prefix = "mcp__plugin_vmem_memory__"
    options = ("--allowedTools", "Bash,Edit,Write,NotebookEdit")

    def __init__(self, root, model):
        super().__init__(self.name, "claude", root, model)
        self.env |= {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "unused",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def shell(self, command):
        return {"tool": "Bash", "arguments": {"command": command}}

    def read(self, name):
        return super().read(name) | {"tool": "Read"}

    def delegate(self):
        task = {"description": "Look", "prompt": "Look around", "subagent_type": "general-purpose"}
        return [{"tool": "Agent", "arguments": task | {"run_in_background": False}}]


_CODEX_SETTINGS = """model = "m"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
[analytics]
enabled = false
[feedback]
enabled = false
[otel]
metrics_exporter = "none"
[features]
plugins = false
remote_plugin = false
apps = false
daemon_auto_start = false
daemon_updates = false
api_key_model_discovery = false
unbounded_connection_retries = false
"""


class Codex(Headless):
    name = "codex"
    tool_prefix = "mcp__vmem."
    slash = "$"
    go_on = ("resume", "--last")

    def __init__(self, root, model):
        super().__init__(self.name, "codex", root, model)
        self.env["MOCK_KEY"] = "unused"
        self.write(".codex/config.toml", _CODEX_SETTINGS.format(url=model.url))

    def arguments(self, prompt, options):
        return ["exec", "-s", "danger-full-access", "--skip-git-repo-check", *options, prompt]

    def shell(self, command):
        return {"tool": "exec_command", "arguments": {"cmd": command}}

    def read(self, name):
        return self.shell(f"cat {name}")

    def install(self, *options):
        super().install(*options).trust()
        return self

    def delegate(self):
        def wait(request):
            started = json.loads(request["input"][-1]["output"])
            return {
                "tool": "multi_agent_v1.wait_agent",
                "arguments": {"targets": [started["agent_id"]], "timeout_ms": 170_000},
            }

        return [{"tool": "multi_agent_v1.spawn_agent", "arguments": {"message": "Look around"}}, wait]

    def trust(self):
        """Record the trust that Codex records when its user chooses "Trust all and continue"."""
        with (self.home / ".codex/config.toml").open("a", encoding="utf-8") as settings:
            for hook in self.hooks():
                key = json.dumps(hook["key"], ensure_ascii=False)
                settings.write(f'\n[hooks.state.{key}]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def hooks(self):
        calls = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.project)]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen([self.program, "app-server"], env=self.env, **pipes) as server:
            print(*map(json.dumps, calls), sep="\n", file=server.stdin, flush=True)
            reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
        return reply["result"]["data"][0]["hooks"]


class Pi(Headless):
    name = "pi"

    def __init__(self, root, model):
        super().__init__(self.name, "pi", root, model)
        self.env |= {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1"}
        provider = {"baseUrl": f"{model.url}/v1", "api": "openai-completions", "apiKey": "unused"}
        self.write(".pi/agent/models.json", {"providers": {"mock": provider | {"models": [{"id": "m"}]}}})
        settings = {"defaultProvider": "mock", "defaultModel": "m", "extensions": ["-builtin:llama.cpp"]}
        self.write(".pi/agent/settings.json", settings)

    def shell(self, command):
        return {"tool": "bash", "arguments": {"command": command}}

    def read(self, name):
        return {"tool": "read", "arguments": {"path": name}}


_NO_REPORTS = {"privacy": {"usageStatisticsEnabled": False}, "telemetry": {"enabled": False}}


class Gemini(Headless):
    name = "gemini"
    tool_prefix = "mcp_vmem_"
    options = ("--yolo",)
    go_on = ("--resume", "latest")

    def __init__(self, root, model):
        super().__init__(self.name, "gemini", root, model)
        self.env |= {
            "GEMINI_API_KEY": "unused",
            "GOOGLE_GEMINI_BASE_URL": model.url,
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "tools": {"useRipgrep": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
        }
        self.write(".gemini/settings.json", settings | _NO_REPORTS)

    def delegate(self):
        return [{"tool": "invoke_agent", "arguments": {"agent_name": "generalist", "prompt": "Look around"}}]

    def report(self):
        return {"tool": "complete_task", "arguments": {"result": {"response": "Done"}}}


class Qwen(Headless):
    name = "qwen"
    tool_prefix = "mcp__vmem__"
    options = ("--yolo",)

    def __init__(self, root, model):
        super().__init__(self.name, "qwen", root, model)
        self.env |= {"OPENAI_API_KEY": "unused", "OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_MODEL": "m"}
        own_memory = ("enableManagedAutoMemory", "enableManagedAutoDream", "enableAutoSkill")
        settings = {
            "general": {"enableAutoUpdate": False},
            "tools": {"useRipgrep": False},
            "security": {"auth": {"selectedType": "openai"}},
            "agents": {"crossSessionMessaging": False},
            "memory": dict.fromkeys(own_memory, False),
        }
        self.write(".qwen/settings.json", settings | _NO_REPORTS)

    def delegate(self):
        task = {"description": "Look", "prompt": "Look around", "subagent_type": "general-purpose"}
        return [{"tool": "agent", "arguments": task | {"run_in_background": False}}]


class Copilot(Headless):
    name = "copilot"
    tool_prefix = "vmem-"
    options = ("-s", "--allow-all-tools")

    def __init__(self, root, model):
        super().__init__(self.name, "copilot", root, model)
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "unused",
            "COPILOT_MODEL": "m",
        }
        self.write(".copilot/settings.json", {"ide": {"autoConnect": False}})

    def shell(self, command):
        return {"tool": "bash", "arguments": {"command": command, "description": "Run it"}}

    def read(self, name):
        return {"tool": "view", "arguments": {"path": str(self.project / name)}}

    def delegate(self):
        task = {
            "description": "Look",
            "name": "look",
            "prompt": "Look around",
            "agent_type": "general-purpose",
        }
        return [{"tool": "task", "arguments": task | {"mode": "sync"}}]
