/** Docker and Podman, where they answer. */
import './promises.test.ts'
