/** Bundles the command, the library, the plugin guests and the web app into dist/. */
import { readFile } from 'node:fs/promises'
import { build } from 'esbuild'

/**
 * Rewrites `import { Effect } from 'effect'` to import `effect/Effect`. Through the package's index,
 * every command would load all the modules that any part needs, such as the web server's.
 */
const effectByModule = {
  name: 'effect-by-module',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      loader: 'ts',
      contents: (await readFile(path, 'utf8')).replace(
        /^import \{([^}]*)\} from 'effect'$/m,
        split,
      ),
    })),
}

const split = (_, names) =>
  [...names.matchAll(/(type )?(\w+)(?: as (\w+))?/g)]
    .filter(([, isType]) => !isType)
    .map(([whole, , name, alias = name]) =>
      /^[A-Z]/.test(name)
        ? `import * as ${alias} from 'effect/${name}'`
        : `import { ${whole} } from 'effect/Function'`,
    )
    .join('\n')

const shared = { bundle: true, format: 'esm', logLevel: 'warning' }
const forNode = {
  ...shared,
  platform: 'node',
  target: 'node20',
  splitting: true,
  minifyWhitespace: true,
  minifySyntax: true,
}

await Promise.all([
  build({
    ...forNode,
    entryPoints: {
      theseus: 'scripts/theseus.ts',
      testing: 'scripts/testing.ts',
      library: 'scripts/library/index.ts',
    },
    outdir: 'dist',
    external: ['oxc-transform', 'esbuild', '@duckdb/node-api'],
    plugins: [effectByModule],
    // Lets bundled CommonJS libraries require Node's own modules.
    banner: {
      js: 'import { createRequire as bundleRequire } from "node:module"; const require = bundleRequire(import.meta.url);',
    },
  }),
  // This folder is all that a confined plugin can read, so it shares no chunk with the command.
  build({
    ...forNode,
    entryPoints: {
      plugin: 'runtime/plugin.ts',
      guest: 'runtime/plugin-host/plugin-guest.ts',
      program: 'runtime/plugin-host/program-guest.ts',
      relay: 'runtime/sandbox/container/relay.ts',
    },
    outdir: 'dist/guest',
    outExtension: { '.js': '.mjs' },
  }),
  // The web app, which `ui` and `report` put into one page.
  build({
    ...shared,
    entryPoints: ['reports/web/app/main.tsx', 'reports/web/app/icon.svg'],
    outdir: 'dist/web',
    loader: { '.svg': 'copy' },
    target: 'es2023',
    minify: true,
  }),
])
