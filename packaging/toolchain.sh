# shellcheck shell=bash
# Source this, and call `use_old_glibc`. Cargo then links against a real glibc 2.28, so that what it builds runs
# on that and every later one. The compiler and the glibc come from conda-forge, and are kept in a cache.
#
# Zig's linker could aim at 2.28 too, but it links an unwinder of its own into the library. A thread that is
# cancelled inside one of our wrappers would then have two unwinders, each reading the other's state.

GLIBC=2.28

# conda_packages FOLDER [OPTION | PACKAGE]...: installs them, unless that folder has the very same.
conda_packages() {
    [[ -f $1/wanted && $(<"$1/wanted") == "${*:2}" ]] && return
    rm -rf "$1"
    micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2 &&
        echo "${*:2}" >"$1/wanted"
}

# use_old_glibc CACHE [ARCHITECTURE]
use_old_glibc() {
    local architecture=${2-$(uname -m)}
    local folder=$1/glibc-$GLIBC-$architecture platform=linux-${architecture/x86_64/64}
    local gcc=$folder/bin/$architecture-conda-linux-gnu-gcc target=${architecture}_unknown_linux_gnu specs
    conda_packages "$folder" "gcc_impl_$platform=15.2.0" "sysroot_$platform=$GLIBC" || return
    # As it comes, this gcc makes every program look for libraries in the cache.
    for specs in "$folder"/lib/gcc/*/*/specs; do
        if grep -q -e -rpath "$specs"; then sed -i 's/%{!static:-rpath[^}]*}//g' "$specs"; fi
    done
    export "CARGO_TARGET_${target^^}_LINKER=$gcc" "CC_$target=$gcc"
}
