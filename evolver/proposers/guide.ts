/** All that an agent needs to write a mutation, if it has never seen Theseus. */
import { stringify } from 'yaml'
import { builtInSource, CONTRACTS, contractOf } from '../../runtime/host/lab/sources.ts'
import { BUILT_INS, mutableFields } from '../../runtime/presets/built-ins.ts'
import type { Files } from '../../tasks/task.ts'
import type { CampaignPlan } from '../../trajectories/journal/plans.ts'
import { MAX_CHARACTERS, MIN_QUOTE } from '../search/checks.ts'
import { agentGuide } from './agent-guide.ts'
import type { ProposalRequest } from './proposer.ts'
import { DRAFT_ROLLOUTS } from './study.ts'

export function guideFiles(request: ProposalRequest, plan: CampaignPlan): Files {
  const names = [...BUILT_INS.keys()]
  const settings = Object.fromEntries(names.map((name) => [name, mutableFields(name)]))
  const forAgent = agentGuide(request.harness)
  const ways = forAgent
    ? [format(request, RULE), forAgent, CHECK]
    : [READ_THE_LOOP, format(request, NUDGE), PATCHES, PLUGINS, CHECK, TOOLS]
  const parts = [JOB, solver(plan), ...ways, rules(request), judging(plan)]
  return Object.fromEntries([
    ['GUIDE.md', `${parts.join('\n\n')}\n`],
    [
      'mcp.json',
      JSON.stringify({ mcpServers: { theseus: { command: 'theseus', args: ['mcp'] } } }),
    ],
    ['reference/plugins.md', contractOf().replace(/\[([^\]]+)\]\([^)]+\)/g, '$1')],
    ['reference/settings.yaml', stringify(settings)],
    ...Object.keys(CONTRACTS).map((name) => [`reference/contracts/${name}.ts`, contractOf(name)]),
    ...names.map((name) => [`reference/built-ins/${name}.ts`, builtInSource(name)]),
  ])
}

const JOB = `# Propose one change to a coding agent's harness

A harness is everything around a model: its prompt, its tools, its loop. Here each part is a plugin, and \`preset.yaml\` lists them. This harness has failed some tasks. Find one failure that recurs, write one general change that mends it, leave that in this folder as \`proposal.json\`, and exit with status 0. Nobody will answer questions.

| file | holds |
| --- | --- |
| \`evidence/summary.md\` | **read this first**: the failures by kind, a list of runs, and what has been tried, with its measured effect. Its signs, components and suggested plugins come of simple rules, so trust the transcripts over them |
| \`evidence/<run id>.md\`, \`.jsonl\` | a run as a transcript, with the harness's own checks that failed and what the verifier said, and its whole log with each request to the model |
| \`evidence/changes/\` | each earlier change with its source, to build on |
| \`preset.yaml\`, \`plugins/\` | the harness, and the source of any entries that are not built in; make the folder if it is missing |
| \`reference/plugins.md\` | the plugin API: its services and events; it is written for users, so pass over its \`examples/\`, its commands and \`trusted\` |
| \`reference/contracts/\` | their exact types; \`messages.ts\` has requests and replies, and \`ctx.ts\` the context |
| \`reference/built-ins/\` | the source of each built-in plugin; \`agent-loop.ts\` is the default loop |
| \`reference/settings.yaml\` | the config fields of each built-in that you may set; their defaults are in its source |`

const READ_THE_LOOP = `Read the source of the loop that \`preset.yaml\` names before you write anything. It decides whether the model sees tools at all, how many of the allowed requests are used, and when each event is sent.`

const solver = ({ model, limits, temperature, suite }: CampaignPlan): string => `## The solver

The harness runs the model \`${model}\`${temperature === undefined ? '' : `, at temperature ${temperature}`}. Judge from the transcripts what it can and cannot do: it may be far weaker than you. The suite is about: ${suite.scope}.

A run gets one request, which is the task's instruction, and works in \`/app\`, in a sandbox that holds the task's files. When the loop returns or a limit is reached, a verifier that no plugin can see checks the files in \`/app\`. The closing words do not count.

| limit of a run, unless its task has its own | |
| --- | --- |
| model requests, by all plugins together | ${limits.steps} |
| tokens in all | ${limits.tokens} |
| tokens in one reply, where it is cut off | ${limits.replyTokens} |
| tokens of context | ${limits.contextTokens} |
| seconds | ${limits.seconds} |
| seconds that a plugin may stay blocked | ${limits.pluginSeconds} |

A request beyond the limit ends the run at once; \`ctx.llm.allowance()\` tells how many are left. Shell commands are no requests, and cost only time.`

const NUDGE = { nudge: { use: './plugins/nudge.ts', config: { text: 'Now do it, with a tool.' } } }
const RULE = { act: { use: 'agent-section', config: { text: 'Run a command before you stop.' } } }

function format({ observed }: ProposalRequest, plugins: object): string {
  const example = {
    title: 'Send the agent back when it has run nothing',
    rationale: 'In most failed runs the model says what it would do, and stops.',
    evidence: [observed.find(({ outcome }) => outcome === 'failed')?.id],
    prediction: 'About half of those runs will go on to run a command, and pass.',
    plugins,
  }
  return `## proposal.json

The example shows the form, and says nothing of these runs. It has these five fields and no others. \`title\` has at most 200 characters, and \`evidence\` lists the ids of runs that show the failure. The \`prediction\` is reported beside what became of the runs that you cite.

\`\`\`json
${JSON.stringify(example, null, 2)}
\`\`\`

\`plugins\` is a patch to the map in \`preset.yaml\`, by entry id. Only the patch and the files that it names are read: **an edit to \`preset.yaml\` has no effect.** A patch may hold several entries.`
}

const PATCHES = `| to | write |
| --- | --- |
| add a plugin of yours, after all others | \`"new-id": { "use": "./plugins/new-id.ts" }\` |
| add a built-in | \`"new-id": { "use": "advice", "config": { "text": "…" } }\` |
| reconfigure an entry; other fields stay | \`"its-id": { "config": { "text": "…" } }\` |
| replace an entry, such as the loop | \`"its-id": { "use": "./plugins/my-loop.ts" }\`, with all the config that it needs |
| edit an entry's file | change the file, and name it again: \`"its-id": { "use": "./plugins/its-id.ts" }\`, with its config |
| remove an entry | \`"its-id": false\` |`

const PLUGINS = `## Writing a plugin

This is \`plugins/nudge.ts\` of the example, which is made for the default loop:

\`\`\`ts
import { definePlugin, z } from 'theseus-workbench/plugin'

export default definePlugin({
  name: 'nudge',
  inject: ['conversation'],
  config: z.object({ text: z.string() }),
  setup(ctx, { text }) {
    let hasNudged = false
    ctx.on('turn/stopping', async (stop, next) => {
      const messages = await ctx.conversation.messages()
      if (hasNudged || messages.some(({ role }) => role === 'tool')) return next(stop)
      hasNudged = true
      return { continueWith: text }
    })
  },
})
\`\`\`

- A plugin is one TypeScript file. It may import \`theseus-workbench/plugin\` and Node's own modules, and nothing else. Where a built-in imports another file, that file follows it in the reference: copy in what you need.
- It is loaded anew for each run, so its variables last for one run. It has no network and no files of its own. It reaches \`/app\` through \`ctx.shell.run\`, and the model through \`ctx.llm.complete\`.
- \`ctx\` has only the services in \`inject\`. Await every call: values are copied, so changing a message that you were given changes nothing.
- Register in \`setup\`, and do the work in handlers. \`setup\` is also run with no task and no model, to see that the plugin loads.
- What it prints is lost. To see a value, throw it in an error, which \`try_dev_tasks\` shows.
- What middleware or a loop throws ends the run. A shell command that fails does not throw: read its \`exitCode\`.

**A replacement loop** is a plugin that provides \`agentLoop\`, under the id that the present loop has in \`preset.yaml\`; two loops cannot load together. Start from the present loop, whichever that is. \`reference/built-ins/agent-loop.ts\` shows the least that a loop needs. A loop's \`run(request)\` finds the request already in the conversation, and returns the closing words. Append what is said and done to the conversation, since transcripts are made from that. Send \`model/request\` and \`turn/stopping\` as the default loop does, or the plugins that hook them will fall silent.`

const CHECK = `## Trying it

**Run \`theseus check\` before you finish.** It holds \`proposal.json\` against the rules below, loads the harness, and checks your types. It costs nothing, and runs no task.`

const TOOLS = `\`theseus mcp\` is an MCP server on stdio, and \`mcp.json\` is its configuration. It keeps a draft for as long as the connection lasts: \`write_plugin\` changes the draft, \`load_draft\` and \`call_draft_tool\` try it with no model, \`try_dev_tasks\` runs it with the solver on the first \`count\` tasks of \`dev\`, always the same ones (${DRAFT_ROLLOUTS} rollouts in all), and \`propose_mutation\` writes \`proposal.json\` for you. You need no MCP client, since it answers lines in their order:

\`\`\`sh
call() { printf '{"jsonrpc":"2.0","id":"%s","method":"tools/call","params":{"name":"%s","arguments":%s}}\\n' "$1" "$1" "$2"; }
source=$(node -p 'JSON.stringify(fs.readFileSync("plugins/nudge.ts", "utf8"))')
{
  call write_plugin '{"id":"nudge","source":'"$source"',"config":{"text":"Now do it."}}'
  call try_dev_tasks '{"count":5}'
} | theseus mcp
\`\`\``

const rules = ({ rights, allowance }: ProposalRequest): string => `## Rules

A proposal that breaks one is \`invalid\`, and is not tried.

- Finish within ${Math.floor(allowance.seconds)} seconds.
- Cite at least one run, and only runs in \`evidence/\`, by their whole id.
- You may ${rights.changes.join(', ')} entries.${rights.frozen.map((id) => ` "${id}" must stay as it is.`).join('')}
- Quote no task: not its instruction, its solution, or an expected output of ${MIN_QUOTE} characters or more. An example that you make up may be of the same kind, and even worded alike, with other names and data. A gain then holds for that kind of task alone, so say so in the rationale.
- Name none of the verifier's folders, even in a comment: \`/tests\`, \`/solution\`, \`/logs/verifier\`.
- Files lie in this folder. With all config, they have at most ${MAX_CHARACTERS} characters.
- Do not set \`trusted\`, or a built-in's field that is not in \`reference/settings.yaml\`. The model, the limits and the sandbox are not yours to change.
- The harness that results must be new, must load, and must unload without a trace. Your plugin must not break down in runs.`

const judging = ({ margin, tokensPerPoint }: CampaignPlan): string => `## How it is judged

Your change first runs alone on a few tasks of \`evidence/\`. That removes it only if it is broken, never changes anything, or loses a task that the user pinned.

It is then weighed together with other changes: each task is run twice, with a random half of them on each side, and a regression over these pairs estimates each one's effect on the score and on tokens. Most of those tasks are held out. They are of the same kind, but other tasks: what fits only the runs that you have read is worth nothing. Do not look for them.

Clear losers are reverted, and clear winners join \`preset.yaml\`. In the end the best stack of changes meets the first harness on sealed tasks, and is \`kept\` only if it wins. Of that test you hear no more than this word.

- **Small gains count**, since they add up. Make one change for one cause, which works whatever other changes are there, and do not repeat one that is being tried.
- Changes that replace the same entry, or set the same field, are alternatives: they never run together, and the best one stays.
- Each percentage point of pass rate that it gains may cost ${Math.round(tokensPerPoint * 100)}% more tokens. To remove an entry or save tokens is a change too: a stack that only saves is kept if it is shown to lose no more than ${Math.round(margin * 100)} points.
- A change that acts only where something has gone wrong is the cheapest to measure: for as long as both sides make the same requests, they get the same replies.`
