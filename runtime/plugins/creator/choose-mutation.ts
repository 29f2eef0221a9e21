import { defineHostPlugin } from '../../host/host-plugin.ts'
import type { Choice } from '../../services/trials.ts'
import { askFor } from './ask.ts'

const ATTEMPTS = 2

/**
 * Creator's loop for a small model. It asks two questions, each held to a schema so that it can always
 * answer: which change to make, and then how to set it up, and why.
 */
export default defineHostPlugin({
  name: 'choose-mutation',
  inject: ['llm', 'prompt', 'conversation', 'trials'],
  provides: ['agentLoop'],
  setup(ctx) {
    /** Resolves to what was wrong with the answers, if anything. */
    async function propose(lead: string, choices: Choice[]): Promise<string | null> {
      const menu = choices.map(({ name, summary }) => `- ${name}: ${summary}`).join('\n')
      const { change } = await askFor(
        ctx,
        `${lead}\n\nPossible changes:\n${menu}\n\nWhich change do you choose? Answer in JSON.`,
        { change: { enum: choices.map(({ name }) => name) } },
      )
      const choice = choices.find(({ name }) => name === change)
      if (!choice) return 'That is not one of the changes.'

      const { rationale, ...config } = await askFor(
        ctx,
        `${choice.question} Say in one short sentence why ${choice.name} will help. Answer in JSON.`.trim(),
        { ...choice.settings, rationale: { type: 'string', maxLength: 160 } },
      )
      if (typeof rationale !== 'string') return 'The answer was not complete JSON.'
      return ctx.trials.propose({ choice: choice.name, config, rationale })
    }

    async function run(): Promise<string> {
      const { evidence, choices } = await ctx.trials.briefing()
      let lead: string | null = evidence
      for (let attempt = 0; lead && attempt < ATTEMPTS; attempt++)
        lead = await propose(lead, choices)
      return lead ?? 'Proposed.'
    }

    ctx.provide('agentLoop', { run })
  },
})
