/** With the campaigns that take longest. */
import './evolve-proposers.test.ts'
