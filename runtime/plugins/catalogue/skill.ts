import { definePlugin, z } from 'theseus-workbench/plugin'

/** For a method that only some tasks need. The model sees its description, and a tool call loads the rest. */
export default definePlugin({
  name: 'skill',
  inject: ['tools'],
  config: z.strictObject({
    tool: z.string().default('load_method'),
    description: z.string().min(10).max(400).meta({ mutable: true }),
    text: z.string().min(10).meta({ mutable: true }),
  }),
  setup(ctx, { tool: name, description, text }) {
    ctx.tools.register({
      name,
      description,
      parameters: z.object({}),
      run: async () => ({ content: text, pin: `skill ${name}` }),
    })
  },
})
