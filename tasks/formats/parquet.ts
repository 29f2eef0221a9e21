/** The rows of a Parquet file, as JSON lines. */
import { spawnSync } from 'node:child_process'
import { resolve } from 'node:path'
import { at, MAX_FILE_BYTES, TOO_LARGE } from '../../trajectories/base/input.ts'
import { PACKAGE_ROOT } from '../../trajectories/base/package-files.ts'

/** A suite loads synchronously and DuckDB does not, so it gets a process of its own. */
const PROGRAM = `import { DuckDBConnection } from '@duckdb/node-api'
try {
  const connection = await DuckDBConnection.create()
  const sql = 'SELECT to_json(rows)::VARCHAR FROM read_parquet($1, hive_partitioning = false) rows'
  for await (const rows of (await connection.stream(sql, [process.argv[1]])).yieldRows())
    process.stdout.write(rows.join('\\n') + '\\n')
} catch (error) {
  console.error(error.message.split('\\n')[0])
  process.exitCode = 1
}`

export const readParquet = (path: string): string =>
  at(path, () => {
    // DuckDB takes a path for a pattern.
    const pattern = resolve(path).replace(/[*?[]/g, '[$&]')
    const { status, stdout, stderr, error } = spawnSync(
      process.execPath,
      ['--input-type=module', '--eval', PROGRAM, pattern],
      { cwd: PACKAGE_ROOT, encoding: 'utf8', maxBuffer: MAX_FILE_BYTES },
    )
    if (error) throw 'code' in error && error.code === 'ENOBUFS' ? new Error(TOO_LARGE) : error
    if (status === 0) return stdout
    throw new Error(
      `it cannot be read as Parquet (${stderr.trim()}); fetch it again, in a clone with git lfs pull`,
    )
  })
