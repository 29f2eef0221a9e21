/** A verifier's guards, where the agent's files and processes are in a container, out of this machine's reach. */
import { Effect } from 'effect'
import { fill } from '../../runtime/sandbox/folders.ts'
import type { ProgramFailed } from '../../runtime/sandbox/host-program.ts'
import type { Container } from '../../runtime/sandbox/machine/container.ts'
import { MAX_REWARD_BYTES } from './verification.ts'

const REMOVE_LINKS = `find /app/ /logs/ -type l -print0 2>/dev/null | while IFS= read -r -d '' link; do
  end=$(readlink -f "$link")
  case $end in /tests | /tests/* | /logs/verifier | /logs/verifier/*) rm -f "$link"; echo "$end" ;; esac
done`

/** Removes the links that lead to what only the verifier has, and gives where they led. */
export const sanitizeContainer = (container: Container): Effect.Effect<string[], ProgramFailed> =>
  Effect.map(container.asRoot(REMOVE_LINKS), (ends) => ends.match(/.+/g) ?? [])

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
