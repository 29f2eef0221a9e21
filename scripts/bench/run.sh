#!/bin/sh
# Runs the benchmarks that are named, or else all that need no peer.
set -eu
[ $# -gt 0 ] || set -- kernel rollouts roots query logs ui

for name; do
  [ "$name" != ui ] || sh scripts/build/setup.sh chromium
  esbuild "scripts/bench/$name.ts" --bundle --platform=node --format=esm --log-level=warning \
    --banner:js="const require = (await import('node:module')).createRequire(import.meta.url);" \
    --external:@duckdb/node-api --external:playwright-core --external:yaml --external:simple-git | node --input-type=module
done
