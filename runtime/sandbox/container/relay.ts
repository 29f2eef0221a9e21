/** A container's first process, where its program needs more streams than the engine connects. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { constants } from 'node:os'
import type { Duplex } from 'node:stream'
import { finished } from 'node:stream/promises'
import { FIRST_CONNECTION, join, LAST_CONNECTION, Streams } from './streams.ts'

export interface Relayed {
  channels: number
  /** Where to listen. A connection's first byte says which of these it came to. */
  sockets: string[]
}

const [options = '', program = '', ...args] = process.argv.slice(2)
const { channels, sockets }: Relayed = JSON.parse(options)
const streams = new Streams(process.stdin, process.stdout)

let nextId = FIRST_CONNECTION
for (const [index, path] of sockets.entries()) {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    if (nextId > LAST_CONNECTION) return socket.destroy()
    const stream = streams.open(nextId++)
    stream.write(Buffer.of(index))
    join(socket, stream)
  })
  await once(server.listen(path), 'listening')
}

const child = spawn(program, args, {
  stdio: ['ignore', channels ? 'ignore' : 'pipe', 'inherit', ...Array(channels).fill('pipe')],
})
const sent = child.stdio.flatMap((pipe, descriptor) => {
  if (!pipe) return []
  const stream = streams.open(descriptor)
  join(pipe as Duplex, stream)
  return finished(stream, { readable: false })
})

const [status, signal] = await once(child, 'close')
await Promise.allSettled(sent)
process.exit(status ?? 128 + constants.signals[signal as NodeJS.Signals])
