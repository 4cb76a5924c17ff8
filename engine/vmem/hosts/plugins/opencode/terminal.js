// Commands that need the person's terminal. opencode's server may be running in another one.
import { spawn } from "node:child_process"
import { Child } from "./child.js"

// `toast({message, variant})` tells the person.
export async function runInTerminal(name, folder, renderer, toast) {
  const child = new Child()
  try {
    const reply = await child.call({ operation: "command", arguments: { name }, folder }).finally(() => child.stop())
    if (reply.borrow) await borrow(reply.borrow, folder, renderer)
    else toast({ message: reply.text, variant: "info" })
  } catch (error) {
    toast({ message: error.message, variant: "error" })
  }
}

async function borrow([program, ...words], cwd, renderer) {
  await renderer.suspend()
  try {
    await new Promise((resolve, reject) => {
      const failed = (status) => new Error(`vmem-tui failed (status ${status}). Run it in a shell to see why.`)
      spawn(program, words, { cwd, stdio: "inherit" })
        .on("error", reject)
        .on("exit", (status) => (status ? reject(failed(status)) : resolve()))
    })
  } finally {
    renderer.resume()
    renderer.requestRender()
  }
}
