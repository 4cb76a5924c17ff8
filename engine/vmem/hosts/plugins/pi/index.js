// pi. A throw in "tool_call" would cancel the tool, and nothing of Memory's but `tool` throws.
import { spawnSync } from "node:child_process"
import { manifest } from "./child.js"
import { Memory, textsOf } from "./memory.js"

export default function (pi) {
  let memory
  let latest
  const session = () => latest.sessionManager.getSessionId()
  const note = (content) => ({ customType: "vmem", content, display: false })
  const mention = (line) => line && latest.ui.notify(line, "info")

  const host = {
    tell: (message, _session, variant) => latest.ui.notify(`vmem: ${message}`, variant),
    transcript: () => latest.sessionManager.getSessionFile(),
    texts: () =>
      latest.sessionManager.buildContextEntries().flatMap(({ customType, content, message }) => {
        if (customType === "vmem") return textsOf(content)
        return message?.role === "toolResult" ? textsOf(message.content) : []
      }),
    async complete(prompt, _session, named) {
      const model = named ? latest.modelRegistry.find(named.provider, named.id) : latest.model
      if (!model) throw new Error("pi no longer has that model")
      const messages = [{ role: "user", content: [{ type: "text", text: prompt }], timestamp: Date.now() }]
      const reply = await latest.modelRegistry.complete(model, { messages })
      if (reply.errorMessage) throw new Error(reply.errorMessage)
      return textsOf(reply.content).join("")
    },
  }

  // pi also loads extensions in runs that never start a session, so the engine waits for the first event.
  function use(ctx) {
    latest = ctx
    memory ??= new Memory(ctx.cwd, host)
  }
  const on = (name, handle) => pi.on(name, (event, ctx) => (use(ctx), handle(event)))

  on("session_start", () => {})

  on("before_agent_start", async ({ prompt }) => {
    if (!latest.hasUI) pi.appendEntry("vmem-scripted") // pi does not record that a program gave the prompt.
    const { text, line } = await memory.notes(session(), prompt)
    mention(line)
    return text ? { message: note(text) } : undefined
  })

  on("tool_call", async ({ toolName, input }) => {
    const reason = await memory.refusal(session(), toolName, input)
    return reason ? { block: true, reason } : undefined
  })

  on("tool_result", async ({ toolName, input, content, isError, structuredContent }) => {
    const { text, line } = await memory.notesAfter(session(), toolName, input, textsOf(content).join("\n"), Boolean(isError))
    mention(line)
    return text ? { content: [...content, { type: "text", text }], structuredContent } : undefined
  })

  on("session_compact", async () => {
    const { text } = await memory.notesAgain(session())
    if (text) pi.sendMessage(note(text))
  })

  on("agent_settled", () => (host.transcript() ? memory.endTurn(session()) : undefined))

  pi.on("session_shutdown", async ({ reason }) => {
    await memory?.close({ keepEngine: reason !== "quit" && reason !== "reload" })
    memory = undefined
  })

  for (const { name, description, schema } of manifest.tools) {
    async function execute(_id, given, _signal, _onUpdate, ctx) {
      use(ctx)
      return { content: [{ type: "text", text: await memory.tool(name, given, session()) }], details: {} }
    }
    pi.registerTool({ name, label: name, description, parameters: schema, execute })
  }

  for (const { name, description } of [...manifest.commands, ...manifest.terminalCommands]) {
    async function handler(given, ctx) {
      use(ctx)
      const { text, borrow } = await memory.command(name, given, session())
      if (borrow && ctx.mode === "tui") await lendTerminal(borrow, ctx)
      else if (ctx.hasUI) ctx.ui.notify(text, "info")
      else console.error(text)
    }
    pi.registerCommand(name, { description, handler })
  }
}

function lendTerminal([program, ...words], ctx) {
  return ctx.ui.custom((tui, _theme, _keys, done) => {
    tui.stop()
    const { status } = spawnSync(program, words, { cwd: ctx.cwd, stdio: "inherit" })
    tui.start()
    tui.requestRender(true)
    if (status !== 0) ctx.ui.notify("vmem-tui failed. Run it in a shell to see why.", "error")
    done()
    return { render: () => [], invalidate() {} }
  })
}
