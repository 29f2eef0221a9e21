/** The tools of the MCP servers that a task brings. They are part of the task, so every preset gets them. */
import { Effect, Exit, Scope } from 'effect'
import type { Plugin } from '../../kernel/plugin.ts'
import { startSandboxed } from '../../sandbox/backend.ts'
import { BASH } from '../../sandbox/sandbox.ts'
import { ENTER } from '../../sandbox/shell/bash.ts'
import { viewOf } from '../../sandbox/view.ts'
import type { Workspace } from '../../sandbox/workspace.ts'
import type { Grant } from '../../services/permissions.ts'
import { defineHostPlugin } from '../host-plugin.ts'
import type { StartScript } from './in-machine.ts'
import { offered } from './tools.ts'

export const TASK_TOOLS = '(task tools)'
const START_SECONDS = 90
const CALL_SECONDS = 300

export const taskTools = (workspace: Workspace, grant?: Grant): Plugin =>
  defineHostPlugin({
    name: TASK_TOOLS,
    inject: ['tools'],
    setupSeconds: 2 * START_SECONDS,
    async setup(ctx) {
      const scope = Effect.runSync(Scope.make())
      ctx.onUnload(() => Effect.runPromise(Scope.close(scope, Exit.void)))
      const view = viewOf(workspace, { access: 'workspace-write', network: !!grant?.network })
      const start: StartScript = async (script, ...args) => {
        const starting = startSandboxed([...BASH, `${ENTER}; ${script}`, 'bash', ...args], view)
        const { stdin, stdout, stderr, kill } = await Effect.runPromise(
          Scope.extend(starting, scope),
        )
        if (!stdin || !stdout) throw new Error('the sandbox has no input')
        stderr.resume()
        return { stdin: stdin.on('error', () => {}), stdout, kill }
      }

      const { transportTo } = await import('./in-machine.ts')
      const { Connection } = await import('./connection.ts')
      for (const [id, server] of Object.entries(workspace.mcpServers ?? {})) {
        const connection = new Connection(() => transportTo(server, start), START_SECONDS)
        ctx.onUnload(() => connection.close())
        const tools = await connection.tools.catch(({ message }) => {
          throw new Error(`the task's MCP server "${id}" did not start: ${message}`)
        })
        for (const tool of tools)
          ctx.tools.register({
            ...offered(id, tool),
            run: (args) => connection.call(tool.name, args, CALL_SECONDS),
          })
      }
    },
  })
