/** An OCI image as a folder, with no daemon: skopeo fetches it, and umoci unpacks it. */
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { Effect } from 'effect'
import { sandbox } from '../../runtime/sandbox/backend.ts'
import { cached, stagingFolder } from '../../runtime/sandbox/cache.ts'
import { hostProgram } from '../../runtime/sandbox/host-program.ts'
import { LAYER_OWNER } from '../../runtime/sandbox/machine/layers.ts'
import { isLocalImage } from '../../tasks/formats/sources.ts'
import { type Unfit, unfitIf } from './unfit.ts'

export interface Image {
  tree: string
  variables: Record<string, string>
  workdir?: string
}

/** The sandbox has one user, so nothing can be given to another, and nobody can become one. */
const ONE_USER = { HOME: '/root', APT_CONFIG: '/.apt.conf', TAR_OPTIONS: '--no-same-owner' }
const APT_CONFIG = 'APT::Sandbox::User "root";\n'

export function unpackImage(
  name: string,
  key: string,
  say: (line: string) => void,
): Effect.Effect<Image, Unfit> {
  const unpack = (path: string) =>
    Effect.gen(function* () {
      say(`Unpacking the image ${name}, once.`)
      const staging = yield* stagingFolder
      const layout = `${join(staging, 'layout')}:image`
      const bundle = join(staging, 'bundle')
      const source =
        isLocalImage(name) || /^docker(:\/\/|-daemon:)/.test(name) ? name : `docker://${name}`
      yield* hostProgram('skopeo', 'copy', '--quiet', source, `oci:${layout}`)
      yield* hostProgram('umoci', 'unpack', '--rootless', '--image', layout, bundle)
      chmodSync(join(bundle, 'rootfs'), 0o755)
      addMountPoints(join(bundle, 'rootfs'))
      yield* sandbox.handOver(join(bundle, 'rootfs'), LAYER_OWNER)
      renameSync(bundle, path)
    })
  return Effect.map(cached('images', key, unpack), describe).pipe(
    unfitIf(`its image ${name} cannot be had`),
  )
}

/** These are mounted from the copy, so none may be a link that leads out of it. */
export function addMountPoints(tree: string): void {
  for (const folder of ['app', 'tmp'].map((name) => join(tree, name))) {
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue
    rmSync(folder, { force: true })
    mkdirSync(folder)
  }
  rmSync(join(tree, ONE_USER.APT_CONFIG), { force: true })
  writeFileSync(join(tree, ONE_USER.APT_CONFIG), APT_CONFIG)
}

function describe(bundle: string): Image {
  const config = JSON.parse(readFileSync(join(bundle, 'config.json'), 'utf8'))
  const { env = [], cwd } = config.process as { env?: string[]; cwd: string }
  const variables = Object.fromEntries(env.map((line) => line.split(/=(.*)/s)))
  return {
    tree: join(bundle, 'rootfs'),
    variables: { ...ONE_USER, ...variables, TERM: 'dumb' },
    workdir: cwd === '/' ? undefined : cwd.replace(/\/$/, ''),
  }
}
