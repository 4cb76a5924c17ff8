// The TUI half for opencode 2.x.
import { manifest } from "./child.js"
import { runInTerminal } from "./terminal.js"

function setup(ctx) {
  const folder = () => (ctx.location ?? ctx.data.location.default()).directory
  const commands = manifest.terminalCommands.map(({ name, description }) => ({
    id: `vmem.${name}`,
    title: description,
    palette: true,
    slash: { name },
    run: () => void runInTerminal(name, folder(), ctx.renderer, (toast) => ctx.ui.toast.show(toast)),
  }))
  ctx.keymap.layer(() => ({ mode: "global", commands }))
}

export default { id: "vmem", setup }
