/** Every language's runner. It needs their toolchains, and fetches their test libraries. */
import './exercises.test.ts'
