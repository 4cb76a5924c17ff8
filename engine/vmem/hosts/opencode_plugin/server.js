// opencode 2.x.
import { manifest } from "./child.js"
import { Memory } from "./memory.js"

async function setup(ctx) {
  // Stored, so sent unchanged in later turns. The person sees `description`; the model sees `text`.
  const append = (sessionID, message) =>
    ctx.session.synthetic({ sessionID, metadata: { vmem: true }, resume: false, ...message })
  const show = (sessionID, description) =>
    append(sessionID, { description, text: "(vmem showed the user a message. It needs no reply.)" })
  const memory = new Memory(ctx.location.directory, (message, session) => show(session, `vmem: ${message}`))
  const inject = (sessionID, text) => text && append(sessionID, { text }).catch(() => memory.reset(sessionID))

  await ctx.session.hook("prompt", async ({ sessionID, prompt }) => {
    await inject(sessionID, await memory.notes(sessionID, prompt.text ?? ""))
  })

  // A message added now would arrive a step late, and cost an extra one. So these notes are kept aside, and
  // put ahead of the summary in every request, where they never change either.
  await ctx.session.hook("compaction", async ({ sessionID }) => {
    const text = await memory.notesAgain(sessionID)
    await ctx.storage.set(sessionID, text).catch(() => memory.reset(sessionID))
  })

  await ctx.session.hook("context", async ({ sessionID, messages }) => {
    const text = await ctx.storage.get(sessionID).catch(() => "")
    if (text) messages.unshift({ role: "user", content: [{ type: "text", text }] })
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
