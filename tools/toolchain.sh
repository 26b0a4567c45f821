# shellcheck shell=bash
# Sourced by the project's scripts. Installs the locked environments of tools/envs/ on first use.

XWORLD_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
XWORLD_CACHE=$(realpath -m "${XWORLD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/xworld}")
# With huge pages for its heap, Clang takes 5 to 15% less time.
# shellcheck disable=SC2034
CLANG_TUNABLES=GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864

fail() {
  echo "xworld: $*" >&2
  exit 1
}

# The installer has just named the package of the lock $1 that it could not get.
fail_to_fetch() {
  local file=${1##*/}
  fail "could not install $1, because of the package that is named above.
If the network failed, run this again. If the package has been withdrawn, run
  tools/update_locks ${file%.lock}
which locks what is available now. If that fails too, loosen the package's version in ${1%.lock}.in."
}

# Prints the folder of the environment that tools/envs/$1.lock lists, installing it if need be.
# The folder is named after the lock's contents, so all checkouts share it.
environment() {
  local lock=$XWORLD_ROOT/tools/envs/$1.lock prefix
  prefix=$XWORLD_CACHE/$1-$(sha256sum <"$lock" | cut -c1-12)
  if [[ ! -e $prefix/.complete ]]; then
    (install_environment "$1" "$lock" "$prefix") >&2 </dev/null || exit 1
  fi
  echo "$prefix"
}

install_environment() {
  local name=$1 lock=$2 prefix=$3
  [[ $(uname -sm) == "Linux x86_64" ]] || fail "the tools are for x86-64 Linux, not $(uname -sm)"
  [[ $prefix != *[[:space:]]* ]] ||
    fail "the tools cannot live in a path with spaces ($prefix); set XWORLD_CACHE to another folder"
  mkdir -p "$XWORLD_CACHE" || fail "cannot create $XWORLD_CACHE; set XWORLD_CACHE to another folder"
  exec 9>"$prefix.lock"
  flock 9
  [[ ! -e $prefix/.complete ]] || return 0

  echo "xworld: installing the $name tools into $prefix (once; it may take minutes)"
  rm -rf "$prefix"
  if [[ $name == installer ]]; then
    local python
    python=$(find_python) || exit 1
    install_from_pypi "$lock" "$python" -E -m pip install --target "$prefix"
  else
    install_from_conda_forge "$lock" "$prefix"
    install_from_pypi "$lock" "$prefix/bin/python" -I -m pip install
  fi
  touch "$prefix/.complete"
}

# A conda tool comes first, since it knows the machine's mirrors and proxies.
install_from_conda_forge() {
  local lock=$1 prefix=$2 tool packages said recorded file hash
  # A shell that has run `conda init` may have the tool as a function only.
  tool=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1) || true
  if [[ -z $tool ]]; then
    with_rattler install_packages.py "$lock" "$prefix" || fail_to_fetch "$lock"
    return
  fi
  mapfile -t packages < <(sed -nE 's,^conda .*/(.*)-(.*)-(.*)\.(conda|tar\.bz2) .*,\1==\2=\3,p' "$lock")
  # With --quiet, micromamba would not say which package it lacks.
  if ! said=$("$tool" create --yes --no-deps --prefix "$prefix" --override-channels \
    --channel conda-forge "${packages[@]}" 2>&1); then
    echo "$said"
    fail_to_fetch "$lock"
  fi
  # The tool has checked each download against the hash that it records.
  recorded=$(grep -h '^ \{0,4\}"sha256":' "$prefix"/conda-meta/*.json)
  while read -r _ file hash; do
    grep -q "$hash" <<<"$recorded" || fail "$file does not have the hash in $lock"
  done < <(grep '^conda ' "$lock")
}

# The arguments after the lock are the `pip install` to use.
install_from_pypi() {
  local lock=$1
  grep -q '^pip ' "$lock" || return 0
  sed -nE 's/^pip (.*) (.*)/\1 --hash=sha256:\2/p' "$lock" |
    PIP_REQUIRE_VIRTUALENV=0 PIP_USER=0 PIP_ROOT_USER_ACTION=ignore PIP_DISABLE_PIP_VERSION_CHECK=1 \
      "${@:2}" --quiet --no-deps --no-warn-script-location --require-hashes \
      --requirement /dev/stdin || fail_to_fetch "$lock"
}

find_python() {
  local python
  for python in "${XWORLD_PYTHON:-}" python3 python python3.{20..10}; do
    if "$python" -E -c 'import sys, pip; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  fail "installing the tools needs Python 3.10 or later with pip, or else micromamba, mamba or conda.
Put one on PATH, or name a Python in XWORLD_PYTHON."
}

# Runs the script tools/envs/$1 with py-rattler.
with_rattler() {
  local python installer
  python=$(find_python) && installer=$(environment installer) || exit 1
  XWORLD_CACHE=$XWORLD_CACHE PYTHONPATH=$installer "$python" -B "$XWORLD_ROOT/tools/envs/$1" "${@:2}"
}
