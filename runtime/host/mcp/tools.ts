/** An MCP server's tools, as the model is offered them. */
import type { Tool } from '@modelcontextprotocol/sdk/types.js'
import { z } from 'zod'
import { hashOf } from '../../presets/preset.ts'

interface Offered {
  name: string
  description: string
  parameters: z.ZodType<Record<string, unknown>>
}

export const offered = (
  server: string,
  { name, description = '', inputSchema }: Tool,
): Offered => ({
  name: toolName(server, name),
  description,
  parameters: checkedByServer(inputSchema),
})

/** Endpoints take at most 64 letters, digits, `_` and `-`. */
function toolName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`
  if (/^[\w-]{1,64}$/.test(name)) return name
  const hash = hashOf(name).slice(0, 6)
  return `${name.replace(/[^\w-]/g, '_').slice(0, 57)}_${hash}`
}

/** The model sees the server's schema as it is, and the server does the checking. */
const checkedByServer = (schema: object): z.ZodType<Record<string, unknown>> =>
  Object.create(z.record(z.string(), z.unknown()), { toJSONSchema: { value: () => schema } })
