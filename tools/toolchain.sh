# shellcheck shell=bash
# Sourced by the project's scripts. Installs the pinned environments of tools/envs/ on first use.

XWORLD_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
XWORLD_CACHE=$(realpath -m "${XWORLD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/xworld}")

fail() {
  echo "xworld: $*" >&2
  exit 1
}

# Prints the folder of the environment that tools/envs/$1.yml describes, installing it if need be.
# The folder is named after the file's contents, so all checkouts share it.
environment() {
  local file=$XWORLD_ROOT/tools/envs/$1.yml prefix
  prefix=$XWORLD_CACHE/$1-$(sha256sum <"$file" | cut -c1-12)
  if [[ ! -e $prefix/.complete ]]; then
    (install_environment "$file" "$prefix") >&2 || exit 1
  fi
  echo "$prefix"
}

install_environment() {
  local file=$1 prefix=$2 installer
  [[ $prefix != *[[:space:]]* ]] ||
    fail "the tools cannot live in a path with spaces ($prefix); set XWORLD_CACHE to another folder"
  mkdir -p "$XWORLD_CACHE" || fail "cannot create $XWORLD_CACHE; set XWORLD_CACHE to another folder"
  exec 9>"$prefix.lock"
  flock 9
  [[ ! -e $prefix/.complete ]] || return 0

  # A shell that has run `conda init` may have the installer as a function only.
  installer=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1) || true
  [[ -n $installer ]] || fail "micromamba, mamba or conda must be on PATH to install the tools.
micromamba is one file and needs no root; see \"Micromamba Installation\" in the mamba manual."

  echo "xworld: installing $(basename "$file") into $prefix (once; it may take minutes)"
  rm -rf "$prefix"
  # The installers agree on `create`, but not on how they read a file: some conda releases take
  # `nodefaults` for a channel to fetch.
  local packages pip_packages
  mapfile -t packages < <(sed -n '/^dependencies:/,$ s/^  - \(.*[^:]\)$/\1/p' "$file")
  mapfile -t pip_packages < <(sed -n 's/^      - //p' "$file")
  "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "${packages[@]}" </dev/null || fail "$(basename "$installer") could not install $file"
  if ((${#pip_packages[@]} > 0)); then
    "$prefix/bin/python" -I -m pip install --quiet --root-user-action=ignore \
      "${pip_packages[@]}" </dev/null ||
      fail "pip could not install $file"
  fi
  touch "$prefix/.complete"
}
