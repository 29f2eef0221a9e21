import { z } from 'zod'
import { defineHostPlugin } from '../../host/host-plugin.ts'
import { readServers, type Server, ServersInPreset } from '../../host/mcp/servers.ts'
import { release, takeSpare } from '../../host/mcp/spares.ts'
import { offered } from '../../host/mcp/tools.ts'
import { amount } from '../config-fields.ts'

/** Long enough for `npx` to fetch a server. */
const START_SECONDS = 90

/** The tools of MCP servers. A server is the user's own choice, and runs outside the sandbox. */
export default defineHostPlugin({
  name: 'mcp',
  inject: ['tools', 'permissions'],
  setupSeconds: 2 * START_SECONDS,
  config: z.strictObject({
    mcpServers: ServersInPreset.default({}),
    /** A file with more of them. `--mcp-config` sets it. */
    file: z.string().optional(),
    timeoutSeconds: amount(120),
  }),
  async setup(ctx, { mcpServers, file, timeoutSeconds }) {
    async function connect(server: Server) {
      const { Connection } = await import('../../host/mcp/connection.ts')
      const connection = takeSpare(server) ?? new Connection(server, START_SECONDS)
      ctx.onUnload(() => release(connection))
      return { connection, tools: await connection.tools }
    }

    const servers = Object.entries({ ...mcpServers, ...(file && readServers(file)) })
    const connected = await Promise.all(
      servers
        .filter(([, { disabled }]) => !disabled)
        .map(([id, server]) =>
          connect(server).then(
            (opened) => ({ id, ...opened }),
            ({ message }) =>
              Promise.reject(new Error(`the MCP server "${id}" did not start: ${message}`)),
          ),
        ),
    )

    // In the config's order, not that of their answers, so that every run has the same prefix.
    for (const { id, connection, tools } of connected) {
      for (const tool of tools) {
        const { name, annotations } = tool
        ctx.tools.register({
          ...offered(id, tool),
          async run(args) {
            const { allowed, comment } = await ctx.permissions.request({
              needs: annotations?.readOnlyHint ? {} : { access: 'workspace-write' },
              action: `${name} of the MCP server "${id}", with ${JSON.stringify(args)}`,
            })
            if (!allowed) throw new Error(`this tool may change things, and was denied: ${comment}`)
            return connection.call(name, args, timeoutSeconds)
          },
        })
      }
    }
  },
})
