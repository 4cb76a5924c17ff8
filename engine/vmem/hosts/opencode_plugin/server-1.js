// opencode 1.x. Anything thrown from "chat.message" fails the user's turn.
import { manifest } from "./child.js"
import { Memory } from "./memory.js"

// opencode runs !`…` in arguments that it has put into a template. No command has a 999th argument.
const INERT_TEMPLATE = "vmem $999"

export async function server({ client, directory }) {
  const toast = (message, variant) => client.tui.showToast({ body: { title: "vmem", message, variant, duration: 8000 } })
  const memory = new Memory(directory, (message) => void toast(message, "warning").catch(() => {}))
  const ours = new Set()
  const alreadyRefilled = new Set()

  // Adds a message without a model call. Left unnamed, the agent and model would fall back to the defaults.
  const append = (session, { agent, model }, part) =>
    client.session.prompt({
      path: { id: session },
      body: { noReply: true, agent, model, variant: model?.variant, parts: [{ type: "text", ...part }] },
    })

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
      const { data: messages } = await client.session.messages({ path: { id: sessionID } })
      const latest = messages?.findLast(({ info }) => info.role === "user")?.info
      await append(sessionID, latest ?? {}, { text, ignored: true })
      throw new Error(text) // The only way to keep a command from calling the model.
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored)
      if (!typed.length) return
      const text = await memory.notes(sessionID, typed.map((part) => part.text).join("\n"))
      // A stored part is sent unchanged in later turns, which keeps the provider's cache. Parts sort by id.
      const id = `${parts.at(-1).id}vmem`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, metadata: { vmem: true }, text })
    },

    async "experimental.compaction.autocontinue"({ sessionID, message }, { enabled }) {
      if (!enabled) return
      const text = await memory.notesAgain(sessionID)
      if (!text) return
      const added = await append(sessionID, message, { text, synthetic: true, metadata: { vmem: true } }).catch(() => {})
      if (added?.data) alreadyRefilled.add(sessionID)
    },

    async event({ event }) {
      if (event.type !== "session.compacted") return
      if (!alreadyRefilled.delete(event.properties.sessionID)) await memory.reset(event.properties.sessionID)
    },

    dispose: async () => memory.close(),
  }
}
