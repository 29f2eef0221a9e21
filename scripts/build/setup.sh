#!/bin/sh
# Brings a fresh clone to a working `theseus` command, and says what it installs.
set -eu
exec >&2

missing=''
# A container engine that answers serves as well as bubblewrap.
{ command -v bwrap || docker info || podman info; } >/dev/null 2>&1 || missing=' bubblewrap'
command -v git >/dev/null || missing="$missing git"
# Elsewhere, or where an image is named, tasks use the image's.
[ -x /usr/bin/python3 ] || [ "$(uname)" != Linux ] || [ -n "${THESEUS_IMAGE-}" ] || missing="$missing python3"
# Further programs may be named, each as its Debian package is, or else as program:package.
for program; do
  command -v "${program%:*}" >/dev/null || missing="$missing ${program#*:}"
done

if [ -n "$missing" ] && [ "$(uname)" != Linux ]; then
  echo "Missing:$missing. Install them and try again. In the place of bubblewrap, start Docker or Podman."
  exit 1
elif [ -n "$missing" ]; then
  sudo=''
  [ "$(id -u)" = 0 ] || sudo=sudo
  echo "Installing system packages with ${sudo:+sudo }apt-get:$missing"
  if ! { $sudo apt-get update -qq && $sudo apt-get install -y -qq $missing; } >/dev/null; then
    echo "Could not install:$missing. Install them with your package manager and try again. In the place of bubblewrap, Docker or Podman will do."
    exit 1
  fi
fi

if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
  echo 'Installing the npm packages of package-lock.json into node_modules/'
  npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
fi

echo 'Building the theseus command into dist/'
npm run --silent build
