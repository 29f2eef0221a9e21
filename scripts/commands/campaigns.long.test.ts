/** With the campaigns and ablations that take longest. */
import './ablate.test.ts'
import './damaged-journal.test.ts'
import './evolve-cheats.test.ts'
import './evolve-proposers.test.ts'
import './evolve.test.ts'
