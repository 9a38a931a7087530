#!/usr/bin/env bash
# Builds xpuprof from this checkout and installs it. Run it again to upgrade.
set -euo pipefail

usage() {
    cat <<'END'
Usage: ./install.sh [--prefix FOLDER] [--demo] [--yes] [--uninstall]

  --prefix FOLDER  Install under FOLDER [default: ~/.local]
  --demo           Then run `xpuprof demo`. With no device, offer to install PoCL, which runs on the CPU
  --yes            Install PoCL without asking, as root always does
  --uninstall      Remove what was installed under the prefix

The build goes to CARGO_TARGET_DIR, or to target/ in the checkout.
END
}

say() {
    printf 'install.sh: %s\n' "$*" >&2
}

fail() {
    say "$@"
    exit 1
}

bad_usage() {
    say "$@"
    usage >&2
    exit 2
}

have() {
    command -v "$1" >/dev/null
}

# place MODE FILE: writes stdin to FILE by rename, so that a run in progress keeps the version it has.
place() {
    if ! { cat >"$2.$$" && chmod "$1" "$2.$$" && mv -f "$2.$$" "$2"; }; then
        rm -f "$2.$$"
        fail "cannot write $2; choose another --prefix"
    fi
}

check_toolchain() {
    have cargo || PATH=$PATH:${CARGO_HOME:-${HOME-}/.cargo}/bin
    local wanted found
    wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$checkout/Cargo.toml")
    found=$(cargo --version 2>/dev/null | cut -d ' ' -f 2) ||
        fail "building needs Rust $wanted or newer, and no working cargo was found; get it from https://rustup.rs"
    sort --version-sort --check=quiet <<<"$wanted"$'\n'"$found" ||
        fail "building needs Rust $wanted or newer, and this is $found; run \`rustup update\`, or see https://rustup.rs"
    have cc || fail "building needs a linker, and cc was not found; install gcc (build-essential on Debian)"
}

# Prints the path of the binary.
build() {
    cargo build --release --locked --manifest-path "$checkout/Cargo.toml" --bin xpuprof \
        --message-format json-render-diagnostics | sed -n 's/.*"executable":"\([^"]*\)".*/\1/p' ||
        fail "the build failed; see cargo's messages above"
}

install_files() {
    local folder built page shell before
    for folder in "$prefix/bin" "$library_folder" "$man_folder" "${completions[@]%/*}"; do
        if ! (umask 022 && mkdir -p "$folder" 2>/dev/null) || [[ ! -w $folder ]]; then
            fail "cannot write to $folder; choose another --prefix, or run as its owner"
        fi
    done
    built=$(build)
    before=$("$binary" --version 2>/dev/null) || true
    "$built" internal library | place 755 "$library_folder/libxpuprof.so"
    place 755 "$binary" <"$built"
    rm -f "$man_folder"/xpuprof-*.1
    for page in "$checkout"/man/*.1; do
        place 644 "$man_folder/${page##*/}" <"$page"
    done
    for shell in "${!completions[@]}"; do
        "$built" completions "$shell" | place 644 "${completions[$shell]}"
    done
    say "installed $("$binary" --version) as $binary${before:+, in place of $before}"
}

# bash and fish look under ~/.local by themselves.
check_zsh() {
    [[ ${SHELL-} == */zsh && $prefix != /usr && $prefix != /usr/local ]] || return 0
    say "for completions, add this to ~/.zshrc before compinit:"
    printf '    fpath+=(%q)\n' "${completions[zsh]%/*}" >&2
}

check_path() {
    local found
    found=$(command -v xpuprof || true)
    [[ $found -ef $binary ]] && return
    if [[ -n $found ]]; then
        say "another xpuprof, $found, comes first on your PATH. To use this one, add to your shell's profile:"
    else
        say "$prefix/bin is not on your PATH. Add this to your shell's profile:"
    fi
    if [[ ${SHELL-} == */fish ]]; then
        printf '    fish_add_path %q\n' "$prefix/bin" >&2
    else
        # shellcheck disable=SC2016 # The user's shell expands it.
        printf '    export PATH=%q:"$PATH"\n' "$prefix/bin" >&2
    fi
}

remove_files() {
    [[ -e $binary || -e $library_folder ]] || fail "xpuprof is not installed under $prefix; give its --prefix"
    rm -f "$binary" "$library_folder/libxpuprof.so" "$man_folder/xpuprof.1" "$man_folder"/xpuprof-*.1 \
        "${completions[@]}" || fail "cannot remove xpuprof from $prefix; run as its owner"
    rmdir "$library_folder" 2>/dev/null || true
    say "removed xpuprof from $prefix"
}

# Fails if PoCL was not wanted, or could not be had.
offer_pocl() {
    local command as_root=() answer
    if have apt-get; then
        command=(apt-get install -y pocl-opencl-icd ocl-icd-libopencl1)
    elif have dnf; then
        command=(dnf install -y pocl ocl-icd)
    elif have zypper; then
        command=(zypper --non-interactive install pocl libOpenCL1)
    elif have pacman; then
        command=(pacman -S --needed --noconfirm pocl ocl-icd)
    else
        return 1
    fi
    if [[ $(id -u) != 0 ]]; then
        as_root=(sudo)
        say "there is no device. PoCL gives you one on the CPU: sudo ${command[*]}"
        have sudo || return 1
        if ! $yes; then
            [[ -t 0 ]] || { say "give --yes to have that run for you" && return 1; }
            read -r -p "Run that now? [y/N] " answer && [[ $answer == [yY]* ]] || return 1
        fi
    fi
    say "installing PoCL, to have a device for the demo"
    if [[ ${command[0]} == apt-get ]]; then
        # A fresh system has no package lists. One broken source fails this, though the rest may do.
        "${as_root[@]}" apt-get update >&2 || true
    fi
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${command[@]}" >&2
}

prefix=${HOME:+$HOME/.local}
demo=false
yes=false
uninstall=false
while (($#)); do
    case $1 in
    --prefix) prefix=${2-} && shift $(($# > 1)) ;;
    --prefix=*) prefix=${1#*=} ;;
    --demo) demo=true ;;
    --yes | -y) yes=true ;;
    --uninstall) uninstall=true ;;
    --help | -h) usage && exit ;;
    *) bad_usage "unknown option $1" ;;
    esac
    shift
done
[[ -n $prefix && $prefix != -* ]] || bad_usage "--prefix needs a folder"
if $uninstall && $demo; then
    bad_usage "--uninstall and --demo do not go together"
fi

# The shell leaves the tilde of --prefix=~/folder alone.
[[ $prefix == \~ || $prefix == \~/* ]] && prefix=$HOME${prefix#\~}
prefix=$(realpath -ms "$prefix")
checkout=$(dirname "$(realpath "$0")")
binary=$prefix/bin/xpuprof
library_folder=$prefix/lib/xpuprof
man_folder=$prefix/share/man/man1
declare -A completions=(
    [bash]=$prefix/share/bash-completion/completions/xpuprof
    [zsh]=$prefix/share/zsh/site-functions/_xpuprof
    [fish]=$prefix/share/fish/vendor_completions.d/xpuprof.fish
)

if $uninstall; then
    remove_files
    exit
fi
check_toolchain
install_files
status=0
if $demo; then
    # If there is still no device after this, the demo says what to install.
    "$binary" internal find-device 2>/dev/null || offer_pocl || true
    "$binary" demo || status=$?
fi
check_path
check_zsh
exit "$status"
