/** One session with an MCP server: a process of ours, or a session of an HTTP server's. */
import { setTimeout as sleep } from 'node:timers/promises'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import type { Tool } from '@modelcontextprotocol/sdk/types.js'
import { Record } from 'effect'
import manifest from '../../../package.json' with { type: 'json' }
import { expanded, type Server } from './servers.ts'

const MAX_TOOLS = 1000
/** The SDK would wait for a server that lingers for longer than an undo may take. */
const CLOSING_MS = 1000

/** For a server that is not the user's, and so is told none of their variables. */
export type Opener = () => Promise<Transport>

export class McpSession {
  readonly client: Client = new Client({ name: 'theseus', version: manifest.version })
  /** Settles once the session has begun. */
  readonly tools: Promise<Tool[]>
  isOver = false
  private transport: Transport | undefined
  private stderr = ''

  constructor(server: Server | Opener, seconds: number) {
    const transport = typeof server === 'function' ? server() : this.transportTo(server)
    this.client.onclose = () => {
      this.isOver = true
    }
    // Over SSE a session lasts as long as its stream, which the SDK would reopen without a handshake.
    this.client.onerror = (error) => {
      if (error instanceof SseError) void this.client.close()
    }
    this.tools = this.begin(transport, seconds).catch(({ message }: Error) => {
      this.isOver = true
      throw new Error(`${message}\n${this.stderr}`.trim())
    })
  }

  /** Whether the server refused a request for its session. The specification says 404; many send 400. */
  hasExpired(error: unknown): boolean {
    if (this.transport instanceof SSEClientTransport)
      return `${error}`.includes('POSTing to endpoint (HTTP 404)')
    if (!(error instanceof StreamableHTTPError && this.client.transport?.sessionId)) return false
    return error.code === 404 || (error.code === 400 && /session|initiali[sz]/i.test(error.message))
  }

  async close(): Promise<void> {
    const { transport } = this
    if (transport instanceof StreamableHTTPClientTransport && !this.isOver)
      await Promise.race([
        transport.terminateSession().catch(() => {}),
        sleep(CLOSING_MS, undefined, { ref: false }),
      ])
    const pid = transport instanceof StdioClientTransport && transport.pid
    const kill = setTimeout(() => {
      try {
        if (pid) process.kill(pid, 'SIGKILL')
      } catch {
        // It is gone already, and a child of its own holds the pipes open.
      }
    }, CLOSING_MS)
    await this.client.close().finally(() => clearTimeout(kill))
  }

  private transportTo({ command, args, cwd, env, url = '', type, headers }: Server): Transport {
    if (command) {
      // The SDK passes on only a few harmless variables, such as PATH and HOME.
      const stdio = new StdioClientTransport({
        command: expanded(command),
        args: args.map(expanded),
        env: Record.map(env, expanded),
        cwd: cwd && expanded(cwd),
        stderr: 'pipe',
      })
      stdio.stderr?.on('data', (chunk: Buffer) => {
        this.stderr = (this.stderr + chunk).slice(-500)
      })
      return stdio
    }
    const Http = type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport
    const requestInit = { headers: Record.map(headers, expanded) }
    return new Http(new URL(expanded(url)), { requestInit })
  }

  private async begin(transport: Transport | Promise<Transport>, seconds: number): Promise<Tool[]> {
    this.transport = await transport
    const options = { timeout: seconds * 1000 }
    await this.client.connect(this.transport, options)
    const tools: Tool[] = []
    let page: { nextCursor?: string } | undefined = this.client.getServerCapabilities()?.tools && {}
    for (let pages = 1; page; pages++) {
      const next = await this.client.listTools({ cursor: page.nextCursor }, options)
      tools.push(...next.tools)
      if (Math.max(pages, tools.length) > MAX_TOOLS)
        throw new Error(`it lists more than ${MAX_TOOLS} tools`)
      page = next.nextCursor ? next : undefined
    }
    return tools
  }
}
