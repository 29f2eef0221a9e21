import { defineHostPlugin } from '../../host/host-plugin.ts'
import { askFor } from './ask.ts'

const REFLECTION_CHARACTERS = 400

/** The rewriter's loop. It reflects once on the failed runs, and then writes a text for each choice. */
export default defineHostPlugin({
  name: 'rewrite-text',
  inject: ['llm', 'prompt', 'conversation', 'trials'],
  provides: ['agentLoop'],
  setup(ctx) {
    async function run(): Promise<string> {
      const { evidence, choices } = await ctx.trials.briefing()
      const { mistake } = await askFor(
        ctx,
        `${evidence}\n\nWhat mistake does the agent make in these runs? Answer in JSON.`,
        { mistake: { type: 'string', maxLength: REFLECTION_CHARACTERS } },
      )
      const rationale = typeof mistake === 'string' ? mistake : ''
      const answers: string[] = []
      for (const { name, question, settings } of choices) {
        const config = await askFor(ctx, `${question} Answer in JSON.`, settings)
        answers.push((await ctx.trials.propose({ choice: name, config, rationale })) ?? 'Proposed.')
      }
      return answers.join('\n')
    }

    ctx.provide('agentLoop', { run })
  },
})
