// What a host's plugin asks of the engine. Only `tool` ever rejects.
import { resolve } from "node:path"
import { Child, manifest } from "./child.js"

// A host may load this file anew for each project or session, and one engine should serve them all.
const shared = (globalThis[Symbol.for(`vmem ${JSON.stringify(manifest)}`)] ??= {
  open: new Set(),
  lastActive: undefined,
  child: new Child((request) => Memory.complete(request)),
})
const { open, child } = shared
const END_LENGTH = 100_000
const NOTHING = { text: "", line: "" }
const SHELL_TOOLS = new Set(["bash", "shell", "powershell"])
const EDIT_TOOLS = new Set(["edit", "multiedit", "write", "patch", "apply_patch"])

export class Memory {
  #folder
  #warned = false
  #prompts = new Map()
  #roots = new Map()

  // `host` has these, of which any may be async or fail:
  //   tell(message, session, variant)  shows the person a message
  //   complete(prompt, session, model) asks that {provider, id}, or else the session's model
  //   texts(session)                   the texts in the conversation that could hold vmem's blocks
  //   parent(session)                  the session that started a subagent's, if the host has subagents
  //   transcript()                     the session's file, if the engine cannot find it
  constructor(folder, host) {
    this.host = host
    shared.lastActive ??= { memory: this }
    this.#folder = folder
    open.add(this)
    try {
      child.start()
    } catch {
      // The first request meets the same failure, and reports it.
    }
  }

  // A project's settings can give a provider's name another address, so a named model is asked in its own folder.
  static complete({ prompt, folder, model }) {
    const { memory: latest, session } = shared.lastActive
    const memory = model ? [latest, ...open].find((each) => each.#folder === folder) : latest
    if (!memory) throw new Error(`${folder} is no longer open`)
    return memory.host.complete(prompt, memory === latest ? session : undefined, model)
  }

  // Resolves to {text, line}: the notes to put beside a prompt, and a line about them for the person.
  // The engine is told what the conversation still holds, which covers an undo, a fork and a reply that was lost.
  async notes(session, prompt, files = []) {
    const attached = files.filter((path) => path && !prompt.includes(`@${path}`)).map((path) => `\n@${path}`)
    const isFirst = !this.#prompts.has(session)
    this.#prompts.set(session, bothEnds(prompt + attached.join("")))
    const notes = await this.#prompt(session, { blocks: await this.#blocks(session) })
    // After the notes, which it would slow. Added later still, its notice would cost opencode 2.x another model call.
    if (isFirst && notes !== NOTHING) await this.#begin(session)
    return notes
  }

  // For a turn that goes on after compaction, with no new prompt.
  notesAgain(session) {
    return this.#prompt(session, { reset: true })
  }

  reset(session) {
    return this.#hook("reset", {}, session).catch(() => {})
  }

  // Resolves to the reason for refusing a tool call, or "".
  async refusal(session, tool, given) {
    if (!SHELL_TOOLS.has(tool) || typeof given?.command !== "string") return ""
    return (await this.#hook("guard", this.#command(given), session).catch(() => NOTHING)).text
  }

  // Resolves to {text, line} for a tool's result.
  async notesAfter(session, tool, given, output, failed) {
    let action
    if (SHELL_TOOLS.has(tool) && typeof given?.command === "string") {
      action = { ...this.#command(given), output: bothEnds(output), failed }
    } else if (!failed && (tool === "read" || EDIT_TOOLS.has(tool))) {
      const patched = String(given?.patchText ?? "").matchAll(/^\*\*\* (?:(?:Add|Update) File|Move to): (.+)$/gm)
      const named = [given?.filePath, given?.path, ...Array.from(patched, (match) => match[1])]
      const files = named.filter((path) => typeof path === "string").map((path) => resolve(this.#folder, path))
      action = { files, editing: tool !== "read" }
    }
    return action ? this.#hook("action", action, session).catch(() => NOTHING) : NOTHING
  }

  // A subagent's prompts are an agent's words, so only the root session is captured.
  async endTurn(session) {
    if ((await this.#root(session)) === session) await this.#call("end_turn", {}, session, manifest.deadline).catch(() => {})
  }

  async tool(name, given, session) {
    return (await this.#call(name, given ?? {}, session)).text
  }

  command(name, text, session) {
    return this.#call("command", { name, text }, session).catch((error) => ({ text: error.message }))
  }

  close({ keepEngine } = {}) {
    open.delete(this)
    if (shared.lastActive?.memory === this) shared.lastActive = open.size ? { memory: [...open][0] } : undefined
    return open.size || keepEngine ? undefined : child.stop()
  }

  #command({ command, workdir }) {
    return { command: bothEnds(command), folder: resolve(this.#folder, typeof workdir === "string" ? workdir : "") }
  }

  async #prompt(session, given) {
    try {
      return await this.#hook("context", { prompt: this.#prompts.get(session) ?? "", ...given }, session)
    } catch (error) {
      if (!this.#warned) {
        this.#warned = true
        await this.#tell(`Going on without memory. ${error.message} Run \`vmem doctor\`.`, session, "warning")
      }
      return NOTHING
    }
  }

  async #begin(session) {
    if ((await this.#root(session)) !== session) return
    const { notice } = await this.#hook("begin", {}, session).catch(() => ({})) // The engine has reported it.
    if (notice) await this.#tell(notice, session, "info")
  }

  async #blocks(session) {
    const texts = await attempt(() => this.host.texts(session))
    return texts?.flatMap((text) => (typeof text === "string" ? blocksIn(text) : []))
  }

  async #root(session) {
    if (session && !this.#roots.has(session)) {
      const found = await attempt(async () => ({ parent: await this.host.parent?.(session) }))
      if (found) this.#roots.set(session, found.parent ? await this.#root(found.parent) : session)
    }
    return this.#roots.get(session) ?? session
  }

  // A child that dies takes its requests with it. A hook's is safe to repeat, unlike a tool's, so a new child
  // gets it in the time that is left.
  async #hook(operation, given, session) {
    const deadline = Date.now() / 1000 + manifest.deadline
    const ask = () => this.#call(operation, { ...given, deadline }, session, Math.max(deadline - Date.now() / 1000, 0))
    return ask().catch((error) => (error.died && open.has(this) ? ask() : Promise.reject(error)))
  }

  async #call(operation, given, session, seconds) {
    const root = await this.#root(session)
    if (open.has(this)) shared.lastActive = { memory: this, session: root }
    const who = { session: root, agent: root === session ? undefined : session, transcript: this.host.transcript?.() }
    return child.call({ operation, arguments: given, folder: this.#folder, ...who }, seconds)
  }

  #tell(message, session, variant) {
    return attempt(() => this.host.tell(message, session, variant))
  }
}

// The texts of a message's content, which is a string or a list of parts.
export function textsOf(content) {
  return Array.isArray(content) ? content.flatMap((part) => (part?.type === "text" ? [part.text] : [])) : [content ?? ""]
}

function blocksIn(text) {
  return text.split(/(?=<vmem-(?:memory|guide)\b)/).flatMap((piece) => piece.match(/^<(vmem-\w+)[^]*?<\/\1>/)?.[0] ?? [])
}

function bothEnds(text) {
  return text.length > 2 * END_LENGTH ? `${text.slice(0, END_LENGTH)}\n${text.slice(-END_LENGTH)}` : text
}

// Resolves to undefined if the host's own API fails, since the turn must go on.
async function attempt(work) {
  try {
    return await work()
  } catch {
    return undefined
  }
}
