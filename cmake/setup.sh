# shellcheck shell=bash
# Installs what Kiln needs: Debian's packages where they are new enough, conda-forge's under .deps/ where
# they are not. Sourced by ./dev, which sets `root` and `deps`.
: "${root:?}" "${deps:?}"

build_packages=(
  cmake g++ ninja-build libcli11-dev libfmt-dev libgmock-dev libgtest-dev libtomlplusplus-dev
  libxxhash-dev libzstd-dev nlohmann-json3-dev
)
packaging_packages=(dpkg-dev file)
# shellcheck disable=SC2034  # ./dev reads it
lint_packages=(clang-format-19 clang-tidy-22 git mypy shellcheck)

# Two environments, so that the build never sees the drivers' own copies of zstd and other libraries.
compiler_packages=(glslang=16.6 spirv-tools=2026.2 spirv-headers=1.4.350 libvulkan-headers=1.4.341)
driver_packages=(mesa-lavapipe=26.2 libvulkan-loader=1.4.341 vulkan-validation-layers=1.4.341)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_apt_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "dev: this system has no apt; docs/building.md says how to build with plain CMake" >&2
    exit 3
  fi
  local installed missing=() package
  installed=$(dpkg-query --show --showformat '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "$package installed" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "dev: installing ${missing[*]}" >&2
  {
    flock 8  # apt fails, rather than wait for another ./dev
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
  } 8<"$root/cmake/setup.sh"
}

# Without micromamba, conda's own Rust installer does the work, from a private Python environment.
install_with_rattler() {
  install_apt_packages ca-certificates python3-venv
  [[ -x $deps/python/bin/pip ]] || /usr/bin/python3 -m venv "$deps/python"
  "$deps/python/bin/pip" install --quiet 'py-rattler==0.30.*'
  "$deps/python/bin/python" "$root/cmake/conda_install.py" "$@"
}

install_conda_environment() {
  local prefix=$1
  shift
  # The prefix is part of the stamp because an environment stops working when it is moved.
  local stamp="$prefix $*"
  [[ -f $prefix/.packages && $(<"$prefix/.packages") == "$stamp" ]] && return
  echo "dev: installing $* from conda-forge" >&2
  rm -rf "$prefix"
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  else
    install_with_rattler "$prefix" "$@" >&2
  fi
  echo "$stamp" >"$prefix/.packages"
}

# The layer and lavapipe need a newer libstdc++ than the one a program would load first. Only these
# libraries go on the search path, so that the rest of the environment shadows nothing of the system's.
link_runtime_libraries() {
  local library
  mkdir -p "$deps/lib"
  for library in libstdc++.so.6 libgcc_s.so.1 libvulkan.so.1 libVkLayer_khronos_validation.so; do
    [[ -L $deps/lib/$library ]] || ln -s "../drivers/lib/$library" "$deps/lib/$library"
  done
}

set_up() {
  mkdir -p "$deps"
  install_apt_packages "${build_packages[@]}"
  {
    flock 9  # another ./dev may be installing
    install_conda_environment "$deps/compiler" "${compiler_packages[@]}"
    install_conda_environment "$deps/drivers" "${driver_packages[@]}"
    link_runtime_libraries
    ln -sfn ../cmake/env.sh "$deps/env.sh"
  } 9>"$deps/lock"
}

# Unpacks Debian's arm64 zstd through a private package list, so that the system gains no second architecture.
install_aarch64_zstd() {
  local prefix=$deps/aarch64
  [[ -f $prefix/.packages ]] && return
  echo "dev: unpacking libzstd-dev for arm64" >&2
  rm -rf "$prefix"
  mkdir -p "$prefix/apt/partial"
  local apt=(
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
    -o Dir::State::Lists="$prefix/apt" -o Dir::State::Status=/dev/null -o Dir::Cache="$prefix/apt"
  )
  (cd "$prefix/apt" && "${apt[@]}" update && "${apt[@]}" download libzstd-dev) >&2
  dpkg-deb --extract "$prefix"/apt/libzstd-dev_*.deb "$prefix"
  rm -r "$prefix/apt"
  touch "$prefix/.packages"
}

set_up_package_tests() {
  install_apt_packages "${packaging_packages[@]}" g++-aarch64-linux-gnu git make pkgconf qemu-user
  {
    flock 9
    install_aarch64_zstd
  } 9>"$deps/lock"
}
