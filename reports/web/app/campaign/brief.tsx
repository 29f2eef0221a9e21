/** What came of the night, in a sentence and a few figures. */
import type { Campaign } from '../../api.ts'
import { commandLine } from '../../job-request.ts'
import { Figure } from '../parts/layout.tsx'
import { Notes } from '../parts/text.tsx'
import { canAct } from '../source.ts'

export function Brief({ campaign }: { campaign: Campaign }) {
  const { headline, figures, notes, next, champion, status } = campaign
  return (
    <section class="card brief" aria-label="Brief">
      <h2>{headline}</h2>
      <dl class="figures">
        {figures.map((figure) => (
          <Figure key={figure.name} {...figure} />
        ))}
      </dl>
      <Notes notes={notes} />
      {canAct && status === 'completed' && (
        <ul class="next small">
          {champion.parts.length > 0 && (
            <li>
              To try the champion: <code>{commandLine(['chat', '--preset', champion.path])}</code>
            </li>
          )}
          {next.map(([purpose, words]) => (
            <li key={purpose}>
              {purpose}: <code>theseus {words}</code>
            </li>
          ))}
        </ul>
      )}
    </section>
  )
}
