// The TUI half for opencode 1.x.
import { manifest } from "./child.js"
import { runInTerminal } from "./terminal.js"

async function tui(api) {
  const commands = manifest.terminalCommands.map(({ name, description }) => ({
    name: `vmem.${name}`,
    title: description,
    namespace: "palette",
    slashName: name,
    run: () => void runInTerminal(name, api.state.path.directory, api.renderer, (toast) => api.ui.toast(toast)),
  }))
  api.keymap.registerLayer({ commands })
}

// 2.x takes over the plugins of tui.json, and calls `setup`.
export default { id: "vmem-1", tui, setup() {} }
