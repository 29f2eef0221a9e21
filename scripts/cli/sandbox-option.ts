/** `--sandbox` says what the agent may reach, and what confines it. No word means both. */
import { z } from 'zod'
import { BACKENDS, type Backend } from '../../runtime/sandbox/sandbox.ts'
import { ACCESS } from '../../runtime/services/permissions.ts'
import { choice, itemsOf, list } from './option-kinds.ts'

export interface SandboxChoice {
  access?: (typeof ACCESS)[number]
  backend?: Backend
}

const CONFINES = 'bubblewrap, docker or podman (the first that works)'

/** For a command whose access is fixed. */
export const OnlyBackend = choice(BACKENDS)
  .transform((backend): SandboxChoice => ({ backend }))
  .describe(`What confines commands and plugins: ${CONFINES}`)

export const AccessAndBackend = list
  .transform((text, context): SandboxChoice => {
    const words = itemsOf(text.toLowerCase())
    const access = ACCESS.find((word) => words.includes(word))
    const backend = BACKENDS.find((word) => words.includes(word))
    const found = { ...(access && { access }), ...(backend && { backend }) }
    if (words.length > 0 && words.length === Object.keys(found).length) return found
    context.addIssue(
      `must be one of ${ACCESS.join(', ')}, or one of ${BACKENDS.join(', ')}, or one of each with a comma`,
    )
    return z.NEVER
  })
  .describe(
    `Which files the agent reaches: read-only, workspace-write or danger-full-access (workspace-write). Also, or after a comma, what confines it: ${CONFINES}`,
  )
