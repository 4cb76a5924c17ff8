// What both generations of opencode ask of the engine. Only `tool` ever rejects.
import { Child, manifest } from "./child.js"

const child = new Child()
const open = new Set()
const PROMPT_END_LENGTH = 100_000

export class Memory {
  #folder
  #warn
  #warned = false
  #prompts = new Map()
  #needReset = new Set()

  // `warn(message, session)` tells the person.
  constructor(folder, warn) {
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
    this.#prompts.set(session, prompt)
    const given = { prompt, deadline: Date.now() / 1000 + manifest.deadline, reset: this.#needReset.has(session) }
    try {
      const { text } = await this.#call("context", given, session, manifest.deadline)
      if (given.reset) this.#needReset.delete(session)
      return text
    } catch (error) {
      // The engine may have recorded as sent what never arrived.
      if (error.unanswered) this.reset(session)
      await this.#warnOnce(`Going on without memory. ${error.message} Run \`vmem doctor\`.`, session)
      return ""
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
    return this.#call("reset", {}, session, manifest.deadline).then(
      () => this.#needReset.delete(session),
      () => {},
    )
  }

  async tool(name, given, session) {
    return (await this.#call(name, given ?? {}, session)).text
  }

  command(name, text, session) {
    return this.#call("command", { name, text }, session).catch((error) => ({ text: error.message }))
  }

  close() {
    open.delete(this)
    if (!open.size) child.stop()
  }

  #call(operation, given, session, seconds) {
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
