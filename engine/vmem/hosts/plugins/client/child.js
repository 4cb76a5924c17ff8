// The engine: one `vmem serve --stdio` child, started again by the next request if it dies.
import { spawn } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import { createInterface } from "node:readline"

export const manifest = JSON.parse(readFileSync(new URL("./manifest.json", import.meta.url), "utf8"))

const PATIENCE_SECONDS = 90

export class Child {
  #running
  #lastId = 0
  #complete

  // `complete({prompt, folder, model})` gives the engine the host's model.
  constructor(complete) {
    this.#complete = complete
  }

  start() {
    if (this.#running) return this.#running
    const [program, ...words] = existsSync(manifest.command[0]) ? manifest.command : ["vmem"]
    const options = { cwd: homedir(), windowsHide: true }
    const child = spawn(program, [...words, "serve", "--stdio", "--host", manifest.host], options)
    const running = { child, waiting: new Map() }
    let complaint = ""
    const ended = (reason) => {
      if (this.#running === running) this.#running = undefined
      for (const finish of running.waiting.values()) finish({ error: reason, died: true })
    }
    child.on("error", (error) => ended(`vmem could not be started (${error.message}).`))
    child.on("close", () => ended(`vmem stopped. ${complaint.trim().split("\n").at(-1)}`.trim()))
    child.stdin?.on("error", () => {}) // "close" follows.
    child.stderr?.on("data", (data) => (complaint = (complaint + data).slice(-500)))
    if (child.stdout) {
      createInterface({ input: child.stdout }).on("line", (line) => {
        const reply = parsed(line)
        if (reply?.ask) void this.#answer(child, reply)
        else running.waiting.get(reply?.id)?.(reply)
      })
    }
    return (this.#running = running)
  }

  // `request` is {operation, arguments, folder, session, agent, transcript}. Rejects with a message fit for the person.
  call(request, seconds = PATIENCE_SECONDS) {
    return new Promise((resolve, reject) => {
      const { child, waiting } = this.start()
      const id = ++this.#lastId
      const timer = setTimeout(() => finish({ error: `vmem did not answer in time.` }), seconds * 1000)
      const finish = (reply) => {
        clearTimeout(timer)
        waiting.delete(id)
        if (reply.error) reject(Object.assign(new Error(reply.error), { died: reply.died }))
        else resolve(reply.result)
      }
      waiting.set(id, finish)
      child.stdin?.write(JSON.stringify({ id, ...request }) + "\n")
    })
  }

  // The child answers what it has been asked, does its last work, and exits. The host waits only a moment.
  stop() {
    const child = this.#running?.child
    this.#running = undefined
    if (!child) return
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, manifest.deadline * 1000)
      child.on("close", () => resolve(clearTimeout(timer)))
      child.stdin?.end()
    })
  }

  async #answer(child, { ask, ...request }) {
    let outcome
    try {
      outcome = { text: await this.#complete(request) }
    } catch (error) {
      outcome = { error: error?.message ?? String(error) }
    }
    child.stdin?.write(JSON.stringify({ answer: ask, ...outcome }) + "\n")
  }
}

function parsed(line) {
  try {
    return JSON.parse(line)
  } catch {
    return undefined // A wrapper script's greeting, say.
  }
}
