/** Reaches an MCP server that a task brings, from inside the task's machine, where alone its name and port exist. */
import { request } from 'node:http'
import { Duplex, Readable, type Writable } from 'node:stream'
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import type { TaskServer } from '../../../tasks/task.ts'

/** Starts a script in the machine, with these arguments. */
export type StartScript = (
  script: string,
  ...args: string[]
) => Promise<{ stdin: Writable; stdout: Readable; kill(): Promise<void> }>

const CONNECT = 'exec 3<>"/dev/tcp/$1/$2" 4<&0 || exit; cat <&4 >&3 2>&- & cat <&3; kill $!'

export async function transportTo(server: TaskServer, start: StartScript): Promise<Transport> {
  if ('command' in server) {
    const { stdin, stdout } = await start('exec "$@"', server.command, ...server.args)
    // It reads and writes lines of JSON, whichever end it is.
    const transport = new StdioServerTransport(stdout, stdin)
    stdout.once('close', () => void transport.close())
    return transport
  }
  const Http = server.transport === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport
  const options = { fetch: fetchThrough(start), requestInit: { headers: server.headers } }
  return new Http(new URL(server.url), options)
}

/** Each request has a connection of its own, which bash makes. */
const fetchThrough =
  (start: StartScript): FetchLike =>
  async (address, { method, headers, body, signal } = {}) => {
    const url = new URL(address)
    const { stdin, stdout, kill } = await start(CONNECT, url.hostname, url.port || '80')
    return new Promise((resolve, reject) => {
      const sent = request(url, {
        ...{ method, signal: signal ?? undefined },
        headers: Object.fromEntries(new Headers(headers)),
        createConnection: () => Duplex.from({ readable: stdout, writable: stdin }),
      })
      sent.once('close', kill).on('error', ({ message }) => {
        reject(new Error(`${url.host} does not answer: ${message}`))
      })
      sent.once('response', (reply) => {
        const { statusCode: status = 500 } = reply
        const stream = status === 204 ? null : (Readable.toWeb(reply) as ReadableStream)
        resolve(new Response(stream, { status, headers: reply.headers as Record<string, string> }))
      })
      sent.end(body)
    })
  }
