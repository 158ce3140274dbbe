# Shared by the run scripts. All of its output goes to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${PERCEPTRON_BUILD:-$root/build}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

# need PACKAGE...: installs the Debian packages that are missing; elsewhere, names them.
need() {
    local package missing=() sudo=()
    if ! command -v apt-get >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    echo "Installing with ${sudo[*]:+sudo }apt-get: ${missing[*]}" >&2
    "${sudo[@]}" apt-get update </dev/null >&2
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}" </dev/null >&2
}

# compile TARGET [CMAKE OPTION...]
compile() {
    local target=$1
    shift
    cmake -S "$root" -B "$build" --log-level=WARNING "$@" </dev/null >&2
    cmake --build "$build" --parallel "$jobs" --target "$target" </dev/null >&2
}
