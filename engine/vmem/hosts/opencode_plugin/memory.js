// What both generations of opencode ask of the engine. Only `tool` ever rejects.
import { resolve } from "node:path"
import { Child, manifest } from "./child.js"

// opencode 2.x's service loads this file anew for each project, and one engine should serve them all.
const shared = (globalThis[Symbol.for(`vmem ${JSON.stringify(manifest)}`)] ??= {
  open: new Set(),
  lastActive: undefined,
  child: new Child((prompt) => shared.lastActive.memory.complete(prompt, shared.lastActive.session)),
})
const { open, child } = shared
const PROMPT_END_LENGTH = 100_000
export const FILE_TOOLS = new Set(["read", "edit", "multiedit", "write", "patch", "apply_patch"])

export class Memory {
  #folder
  #warn
  #warned = false
  #prompts = new Map()
  #needReset = new Set()

  // `warn(message, session, variant)` tells the person. `complete(prompt, session)` asks the host's model.
  constructor(folder, warn, complete) {
    this.complete = complete
    shared.lastActive ??= { memory: this }
    this.#folder = folder
    this.#warn = warn
    open.add(this)
    try {
      child.start()
    } catch {
      // The first request meets the same failure, and reports it.
    }
  }

  // The text to put beside a prompt: "" if there is none, or none in time.
  async notes(session, whole) {
    const long = whole.length > 2 * PROMPT_END_LENGTH
    const prompt = long ? `${whole.slice(0, PROMPT_END_LENGTH)}\n${whole.slice(-PROMPT_END_LENGTH)}` : whole
    const beginning = this.#prompts.has(session) || this.#begin(session)
    this.#prompts.set(session, prompt)
    const given = { prompt, deadline: Date.now() / 1000 + manifest.deadline, reset: this.#needReset.has(session) }
    try {
      const { text } = await this.#hook("context", given, session, { ...given, reset: true })
      if (given.reset) this.#needReset.delete(session)
      return text
    } catch (error) {
      // The engine may have recorded as sent what never arrived.
      if (error.unanswered) this.reset(session)
      await this.#warnOnce(`Going on without memory. ${error.message} Run \`vmem doctor\`.`, session)
      return ""
    } finally {
      await beginning // Added later, its notice would cost opencode 2.x another model call.
    }
  }

  // For a turn that goes on after compaction, with no new prompt.
  notesAgain(session) {
    this.#needReset.add(session)
    return this.notes(session, this.#prompts.get(session) ?? "")
  }

  // The session no longer holds what it was sent. If the engine cannot be told now, the next prompt tells it.
  reset(session) {
    this.#needReset.add(session)
    return this.#hook("reset", {}, session).then(
      () => this.#needReset.delete(session),
      () => {},
    )
  }

  // The text to put after the result of a tool that read or changed a file.
  async notesOnFiles(session, given) {
    const patched = String(given?.patchText ?? "").matchAll(/^\*\*\* (?:Add|Update) File: (.+)$/gm)
    const named = [given?.filePath, given?.path, ...Array.from(patched, (match) => match[1])]
    const paths = named.filter((path) => typeof path === "string").map((path) => resolve(this.#folder, path))
    if (!paths.length) return ""
    return (await this.#hook("files", { paths }, session).catch(() => ({}))).text ?? ""
  }

  endTurn(session) {
    return this.#hook("end_turn", {}, session).catch(() => {})
  }

  async tool(name, given, session) {
    return (await this.#call(name, given ?? {}, session)).text
  }

  command(name, text, session) {
    return this.#call("command", { name, text }, session).catch((error) => ({ text: error.message }))
  }

  close() {
    open.delete(this)
    if (shared.lastActive?.memory === this) shared.lastActive = open.size ? { memory: [...open][0] } : undefined
    return open.size ? undefined : child.stop()
  }

  async #begin(session) {
    try {
      const { notice } = await this.#hook("begin", {}, session)
      if (notice) await this.#warn(notice, session, "info")
    } catch {
      // The prompt meets the same failure, and reports it.
    }
  }

  // A child that dies takes its requests with it. A hook's is safe to repeat, unlike a tool's, so a new child
  // gets `again` in the time that is left.
  async #hook(operation, given, session, again = given) {
    const until = Date.now() + manifest.deadline * 1000
    try {
      return await this.#call(operation, given, session, manifest.deadline)
    } catch (error) {
      if (!error.died || !open.has(this)) throw error
      return this.#call(operation, again, session, Math.max(until - Date.now(), 0) / 1000)
    }
  }

  #call(operation, given, session, seconds) {
    shared.lastActive = { memory: this, session }
    return child.call({ operation, arguments: given, folder: this.#folder, session }, seconds)
  }

  async #warnOnce(message, session) {
    if (this.#warned) return
    this.#warned = true
    try {
      await this.#warn(message, session)
    } catch {
      // There is nobody to tell, and the turn must go on.
    }
  }
}
