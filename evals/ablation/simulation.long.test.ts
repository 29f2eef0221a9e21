/** Hundreds of ablations in each setting. */
import './simulation.unit.test.ts'
