// opencode 2.x.
import { manifest } from "./child.js"
import { FILE_TOOLS, Memory } from "./memory.js"

async function setup(ctx) {
  // Stored, so sent unchanged in later turns. The person sees `description`; the model sees `text`.
  const append = (sessionID, message) =>
    ctx.session.synthetic({ sessionID, metadata: { vmem: true }, resume: false, ...message })
  const show = (sessionID, description) =>
    append(sessionID, { description, text: "(vmem showed the user a message. It needs no reply.)" })
  const models = new Map()
  const complete = async (prompt, session) => (await ctx.experimental.generate.text({ prompt, model: models.get(session) })).text
  const memory = new Memory(ctx.location.directory, (message, session) => show(session, `vmem: ${message}`), complete)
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

  await ctx.session.hook("context", async ({ sessionID, messages, model }) => {
    models.set(sessionID, model)
    const text = await ctx.storage.get(sessionID).catch(() => "")
    if (text) messages.unshift({ role: "user", content: [{ type: "text", text }] })
  })

  await ctx.session.hook("experimental.idle", ({ sessionID }) => memory.endTurn(sessionID).then(() => {}))

  // The result is stored with the notes in it, so later requests repeat it unchanged.
  await ctx.tool.hook("execute.after", async ({ tool, sessionID, input, result }) => {
    const text = FILE_TOOLS.has(tool) && result?.content && (await memory.notesOnFiles(sessionID, input))
    if (!text) return
    result.content = Array.isArray(result.content) ? [...result.content, { type: "text", text }] : `${result.content}\n\n${text}`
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
