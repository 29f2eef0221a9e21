import { execFileSync } from 'node:child_process'
import { folderWith } from '../../scripts/fixtures/command.fixture.ts'

const BUILD = `mkdir -p root/bin root/etc root/srv/project; echo tiny > root/etc/issue; echo 2 > root/srv/project/n
for program in bash cat chmod cp dirname env ln ls mkdir rm rmdir sh $MORE; do
  path=$(type -P $program); cp -L $path root/bin/
  ldd $path | grep -o '/[^ ]*' | xargs -I{} cp -Ln --parents {} root/ || true
done
umoci init --layout layout; umoci new --image layout:tiny
umoci insert --rootless --image layout:tiny root /
umoci config --image layout:tiny --config.env PATH=/bin --config.env FLAVOUR=plain --config.workingdir /srv/project`

/** An OCI image of this machine's bash and a few other programs. */
export function tinyImage(more = '') {
  const cwd = folderWith()
  execFileSync('bash', ['-ec', BUILD], { cwd, env: { ...process.env, MORE: more } })
  return `oci:${cwd}/layout:tiny`
}
