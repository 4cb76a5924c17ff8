// opencode 2.x.
import { fileURLToPath } from "node:url"
import { manifest } from "./child.js"
import { Memory, textsOf } from "./memory.js"

async function setup(ctx) {
  // Stored, so sent unchanged in later turns. The person sees `description`; the model sees `text`.
  const append = (sessionID, message) =>
    ctx.session.synthetic({ sessionID, metadata: { vmem: true }, resume: false, ...message })
  const show = (sessionID, description) =>
    append(sessionID, { description, text: "(vmem showed the user a message. It needs no reply.)" })
  // Notes that cannot be added are missed at the next prompt, and sent again.
  const inject = (sessionID, { text, line }) => text && append(sessionID, { text, description: line || undefined }).catch(() => {})
  const keptAside = (sessionID) => ctx.storage.get(sessionID).catch(() => "")
  const models = new Map()
  const memory = new Memory(ctx.location.directory, {
    tell: (message, session) => show(session, `vmem: ${message}`),
    async complete(prompt, session, named) {
      const model = named ? { providerID: named.provider, id: named.id } : models.get(session)
      return (await ctx.experimental.generate.text({ prompt, model })).text
    },
    parent: async (sessionID) => (await ctx.session.get({ sessionID })).parentID,
    async texts(sessionID) {
      const messages = await ctx.session.context({ sessionID })
      return [await keptAside(sessionID), ...messages.flatMap(({ type, text }) => (type === "synthetic" ? [text] : []))]
    },
  })

  await ctx.session.hook("prompt", async ({ sessionID, prompt }) => {
    const files = (prompt.files ?? []).flatMap(({ uri }) => (uri?.startsWith("file:///") ? [fileURLToPath(uri)] : []))
    await inject(sessionID, await memory.notes(sessionID, prompt.text ?? "", files))
  })

  // A message added now would arrive a step late, and cost an extra one. So these notes are kept aside, and
  // put ahead of the summary in every request, where they never change either.
  await ctx.session.hook("compaction", async ({ sessionID }) => {
    const { text } = await memory.notesAgain(sessionID)
    await ctx.storage.set(sessionID, text).catch(() => {})
  })

  await ctx.session.hook("context", async ({ sessionID, messages, model }) => {
    models.set(sessionID, model)
    const text = await keptAside(sessionID)
    if (text) messages.unshift({ role: "user", content: [{ type: "text", text }] })
  })

  await ctx.session.hook("experimental.idle", ({ sessionID }) => memory.endTurn(sessionID))

  await ctx.tool.hook("execute.before", async ({ tool, sessionID, input }) => {
    const reason = await memory.refusal(sessionID, tool, input)
    if (reason) throw new Error(reason)
  })

  await ctx.tool.hook("execute.after", async ({ tool, sessionID, input, result }) => {
    if (!result) return
    const output = textsOf(result.content).join("\n")
    await inject(sessionID, await memory.notesAfter(sessionID, tool, input, output, Boolean(result.metadata?.exit)))
  })

  await ctx.tool.transform((tools) => {
    for (const { name, description, schema } of manifest.tools) {
      const execute = async (given, { sessionID }) => ({ content: await memory.tool(name, given, sessionID) })
      tools.add({ name, description, input: schema, options: { codemode: false }, execute })
    }
  })

  await ctx.command.transform((commands) => {
    for (const { name, description } of manifest.commands) {
      const execute = async ({ sessionID, prompt }) => {
        await show(sessionID, (await memory.command(name, prompt.text ?? "", sessionID)).text)
      }
      commands.add({ name, description, execute })
    }
  })

  return () => memory.close()
}

export default { id: "vmem", setup }
