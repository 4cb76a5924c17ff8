// opencode 1.x. Anything thrown from "chat.message" fails the user's turn.
import { manifest } from "./child.js"
import { Memory } from "./memory.js"

// opencode runs !`…` in arguments that it has put into a template. No command has a 999th argument.
const INERT_TEMPLATE = "vmem $999"
const SIDE_AGENT = "vmem-summarizer"
const RECENT_MESSAGES = 400

export async function server({ client, directory }) {
  const toast = (body) => void client.tui.showToast({ body }).catch(() => {})
  const mention = (line) => line && toast({ message: line, variant: "info", duration: 3000 })
  const memory = new Memory(directory, {
    tell: (message, _session, variant) => toast({ title: "vmem", message, variant, duration: 8000 }),
    parent: async (id) => (await client.session.get({ path: { id } })).data.parentID,
    complete,
    texts,
  })
  const sideSessions = new Set()
  const ours = new Set()
  const alreadyRefilled = new Set()

  // Adds a message without a model call. Left unnamed, the agent and model would fall back to the defaults.
  const append = (session, { agent, model }, part) =>
    client.session.prompt({
      path: { id: session },
      body: { noReply: true, agent, model, variant: model?.variant, parts: [{ type: "text", ...part }] },
    })

  // A side session fires every hook too, so each hook passes over it.
  async function complete(prompt, parentID, named) {
    const { data: side } = await client.session.create({ body: { parentID, title: "vmem" } })
    sideSessions.add(side.id)
    try {
      const model = named ? { providerID: named.provider, modelID: named.id } : parentID && (await latestPrompt(parentID))?.model
      const body = { agent: SIDE_AGENT, model, parts: [{ type: "text", text: prompt }] }
      const { data } = await client.session.prompt({ path: { id: side.id }, body })
      // A cancelled call returns the prompt itself.
      if (data?.info?.role !== "assistant" || data.info.error) throw new Error(data?.info?.error?.data?.message ?? "it did not answer")
      return data.parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("")
    } finally {
      await client.session.delete({ path: { id: side.id } }).catch(() => {})
    }
  }

  // The model sees only what follows the last compaction, and no result that was pruned.
  async function texts(id, query = { limit: RECENT_MESSAGES }) {
    const { data: messages } = await client.session.messages({ path: { id }, query })
    const summary = messages.findLastIndex(({ info }) => info.summary === true && info.finish && !info.error)
    if (summary < 0 && messages.length === query.limit) return texts(id, {})
    const parts = messages.slice(Math.max(summary - 1, 0)).flatMap((message) => message.parts)
    return parts.map(({ synthetic, text, state }) => (synthetic ? text : !state?.time?.compacted && state?.output))
  }

  async function latestPrompt(session) {
    const { data: messages } = await client.session.messages({ path: { id: session } })
    return messages?.findLast(({ info }) => info.role === "user")?.info
  }

  return {
    tool: Object.fromEntries(
      manifest.tools.map(({ name, description, schema }) => [
        name,
        { description, args: schema.properties, execute: (given, { sessionID }) => memory.tool(name, given, sessionID) },
      ]),
    ),

    // Otherwise every argument is advertised as required.
    async "tool.definition"({ toolID }, output) {
      const tool = manifest.tools.find(({ name }) => name === toolID)
      if (tool) output.jsonSchema = tool.schema
    },

    async config(config) {
      config.agent ??= {}
      config.agent[SIDE_AGENT] = { mode: "subagent", hidden: true, permission: { "*": "deny" }, prompt: "Answer as asked." }
      config.command ??= {}
      for (const { name, description } of manifest.commands) {
        if (config.command[name] && config.command[name].template !== INERT_TEMPLATE) continue // The user's own.
        config.command[name] = { description, template: INERT_TEMPLATE }
        ours.add(name)
      }
    },

    async "command.execute.before"({ command, sessionID, arguments: given }) {
      if (!ours.has(command)) return
      const { text } = await memory.command(command, given, sessionID)
      await append(sessionID, (await latestPrompt(sessionID)) ?? {}, { text, ignored: true })
      throw new Error(text) // The only way to keep a command from calling the model.
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored)
      if (!typed.length || sideSessions.has(sessionID)) return
      const files = parts.map((part) => part.type === "file" && (part.source?.path ?? part.filename))
      const { text, line } = await memory.notes(sessionID, typed.map((part) => part.text).join("\n"), files)
      mention(line)
      // A stored part is sent unchanged in later turns, which keeps the provider's cache. Parts sort by id.
      const id = `${parts.at(-1).id}vmem`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, metadata: { vmem: true }, text })
    },

    async "tool.execute.before"({ tool, sessionID }, { args }) {
      const reason = await memory.refusal(sessionID, tool, args)
      if (reason) throw new Error(reason)
    },

    // The result is stored with the notes in it, so later requests repeat it unchanged.
    async "tool.execute.after"({ tool, sessionID, args }, result) {
      if (typeof result?.output !== "string") return
      const { text, line } = await memory.notesAfter(sessionID, tool, args, result.output, Boolean(result.metadata?.exit))
      if (text) result.output += `\n\n${text}`
      mention(line)
    },

    async "experimental.compaction.autocontinue"({ sessionID, message }, { enabled }) {
      if (!enabled) return
      const { text } = await memory.notesAgain(sessionID)
      if (!text) return
      const added = await append(sessionID, message, { text, synthetic: true, metadata: { vmem: true } }).catch(() => {})
      if (added?.data) alreadyRefilled.add(sessionID)
    },

    async event({ event }) {
      const session = event.properties?.sessionID
      if (event.type === "session.idle" && !sideSessions.has(session)) await memory.endTurn(session)
      if (event.type === "session.compacted" && !alreadyRefilled.delete(session)) await memory.reset(session)
    },

    dispose: async () => memory.close(),
  }
}
