/** One MCP server. The SDK is large, so this file is loaded only when a server is configured. */
import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js'
import type { ToolResult } from '../../services/tools.ts'
import { resultText } from './result.ts'
import { type Server, secretsOf } from './servers.ts'
import { McpSession, type Opener } from './session.ts'

export class Connection {
  /** Those of its first session. A run's tools do not change. */
  readonly tools: Promise<Tool[]>
  /** Whether it has started, and has not been called. */
  isFresh = false
  private readonly secrets: string[]
  /** The latest first. The others may still owe the refusal of a call, so they close with it. */
  private readonly sessions: [McpSession, ...McpSession[]]
  private isClosed = false

  constructor(
    readonly server: Server | Opener,
    private readonly startSeconds: number,
  ) {
    this.secrets = typeof server === 'function' ? [] : secretsOf(server)
    this.sessions = [new McpSession(server, startSeconds)]
    this.tools = this.sessions[0].tools.then(
      (tools) => {
        this.isFresh = true
        return tools
      },
      ({ message }) => Promise.reject(new Error(this.blanked(message))),
    )
  }

  async call(name: string, args: Record<string, unknown>, seconds: number): Promise<ToolResult> {
    this.isFresh = false
    const send = async (mayRepeat: boolean): Promise<CallToolResult> => {
      const session = this.liveSession()
      await session.tools
      try {
        const options = { timeout: seconds * 1000 }
        return (await session.client.callTool(
          { name, arguments: args },
          undefined,
          options,
        )) as CallToolResult
      } catch (error) {
        // Only then is it certain that the tool has not run.
        if (!session.hasExpired(error)) throw error
        session.isOver = true
        if (!mayRepeat) throw error
        return send(false)
      }
    }
    return send(true).then(
      (result) => ({ content: this.blanked(resultText(result)), isError: result.isError }),
      ({ message }) => ({ content: this.blanked(message), isError: true }),
    )
  }

  async close(): Promise<void> {
    this.isClosed = true
    await Promise.all(this.sessions.map((session) => session.close()))
  }

  private liveSession(): McpSession {
    if (this.sessions[0].isOver && !this.isClosed)
      this.sessions.unshift(new McpSession(this.server, this.startSeconds))
    return this.sessions[0]
  }

  private blanked(text: string): string {
    return this.secrets.reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text)
  }
}
