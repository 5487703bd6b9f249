# shellcheck shell=bash
# What the package tests share. Each starts in an empty folder outside the checkout, and stops at the first
# command that fails.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
compiler_prefix=$(realpath "$root/.deps/compiler")
loader=$root/.deps/lib/libvulkan.so.1 # the example backend links it
: "${KILN_BUILD_DIR:?}" "${KILN_VERSION:?}" "${compiler_prefix:?}"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export CMAKE_GENERATOR=Ninja
# Kiln's cache starts empty. Mesa's stays where it was, since it saves seconds a kernel.
export MESA_SHADER_CACHE_DIR=${MESA_SHADER_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}}
export XDG_CACHE_HOME=$scratch/cache

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() { [[ $2 == "$3" ]] || fail "$1: got '$2', expected '$3'"; }

# expect_match WHAT TEXT REGEX
expect_match() { [[ $2 =~ $3 ]] || fail "$1: '$2' does not match '$3'"; }

# dynamic_entries FILE TAG
dynamic_entries() { readelf --dynamic "$1" | sed -nE "s/.*\($2\).*\[(.*)\]/\1/p"; }

expect_only_runtimes() {
  local needed
  needed=$(dynamic_entries "$1" NEEDED)
  expect_match "libraries of $1" "$needed" 'libc\.so'
  expect_equal "libraries of $1 beyond the C and C++ runtimes" \
    "$(grep -vE '^(libc|libm|libstdc\+\+|libgcc_s|ld-linux[-a-z0-9]*)\.so' <<<"$needed")" ''
}

# expect_linkage PROGRAM static|shared
expect_linkage() {
  local linkage=static
  if [[ $(dynamic_entries "$1" NEEDED) == *libkiln.so* ]]; then linkage=shared; fi
  expect_equal "linkage of $1" $linkage "$2"
}

# Both libraries in a folder define the functions that the headers declare, and nothing else.
expect_sealed_libraries() {
  local declared
  declared=$(cat "$root"/include/kiln/*.h | tr '\n' ' ' | grep -oP 'KILN_API [\w *]+?\Kkiln_\w+(?=\()' | sort)
  expect_match 'declared functions' "$declared" kiln_context_create
  diff <(echo "$declared") <(nm --defined-only --just-symbols --extern-only "$1/libkiln.a" | grep -vE '^$|:$' | sort)
  diff <(echo "$declared") <(nm --defined-only --just-symbols --dynamic "$1/libkiln.so" | sort)
  expect_equal 'inline code that a link could swap for its own' \
    "$(readelf --section-groups "$1/libkiln.a" | grep COMDAT)" ''
  expect_only_runtimes "$1/libkiln.so"

  local alignment
  for alignment in $(readelf --wide --segments "$1/libkiln.so" | awk '$1 == "LOAD" { print $NF }'); do
    ((alignment >= 16384)) || fail "a segment is aligned to $alignment"
  done
}

# build_project SOURCE BUILD [OPTION...]
build_project() {
  cmake -S "$1" -B "$2" -DVulkan_LIBRARY="$loader" --no-warn-unused-cli "${@:3}"
  cmake --build "$2" --parallel 2
}

copy_own_shaders_project() {
  cp -r "$root/tests/package/own_shaders" .
  cp -r "$root/tests/makeshader/shaders" own_shaders/
}
