/** A verifier's guards where processes of the agent's may still run. They work from inside, so no race can lead them out. */
import { Effect } from 'effect'
import { fill } from '../../runtime/sandbox/folders.ts'
import type { Container } from '../../runtime/sandbox/machine/container.ts'
import type { View } from '../../runtime/sandbox/sandbox.ts'
import { runPiped } from '../../runtime/sandbox/shell/command.ts'
import type { Unavailable } from '../../trajectories/base/unavailable.ts'
import { MAX_REWARD_BYTES } from './verification.ts'

const SECONDS = 300

const REMOVE_LINKS = `shopt -s globstar dotglob nullglob; secrets=(/tests/** /logs/verifier/**)
for path in /app/** /logs/**; do
  [[ -L $path || ! -d $path || -r $path || ! -x $path ]] || exit
  [[ -L $path ]] || continue
  for end in / /logs "\${secrets[@]}"; do
    [[ $path -ef $end ]] || continue
    rm -f "$path" || exit; echo "$end"
  done
done; :`

/** Removes the links that lead to what only the verifier has, and gives where they led. Undefined if it cannot. */
export const removeLinks = (view: View): Effect.Effect<string[] | undefined, Unavailable> =>
  Effect.map(
    runPiped(REMOVE_LINKS, { ...view, user: '0' }, { timeoutSeconds: SECONDS }),
    ({ exitCode, stdout }) =>
      exitCode === 0 ? (`${stdout}`.match(/^\/(tests|logs\/verifier).*/gm) ?? []) : undefined,
  )

const FORGED = 'forged'

/** The verifier has ended, so a reward that comes back once it is removed is written by something else. */
const READ_REWARD = `cd /logs/verifier || exit 0
for name in reward.json reward.txt; do
  [ -f $name ] && [ ! -L $name ] || continue
  text=$(head -c ${MAX_REWARD_BYTES + 1} $name); rm -f reward.json reward.txt
  [ "$text" = 0 ] || sleep 1
  if [ -e reward.json ] || [ -e reward.txt ]; then echo ${FORGED}; else printf '%s\\n%s' $name "$text"; fi
  break
done`

/** Brings the reward into a folder of this machine. Gives whether it is the verifier's own. */
export const fetchReward = (container: Container, folder: string): Effect.Effect<boolean> =>
  container.asRoot(READ_REWARD).pipe(
    Effect.orElseSucceed(() => ''),
    Effect.map((said) => {
      const [name = '', text = ''] = said.split(/\n(.*)/s)
      if (/^reward\.(json|txt)$/.test(name)) fill(folder, { [name]: text })
      return name !== FORGED
    }),
  )
