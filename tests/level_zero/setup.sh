#!/usr/bin/env bash
# Installs the current Level Zero loader under $XPUPROF_TEST_CACHE, unless it is there.
set -euo pipefail
cache=$(realpath -m "${XPUPROF_TEST_CACHE:-$HOME/.cache/xpuprof-tests}")
PATH=$PATH:$cache/bin
prefix=$cache/level-zero-loader
version=1.33.1

[[ -e $prefix/lib/libze_loader.so.$version ]] && exit
if ! command -v micromamba >/dev/null; then
    echo "$0 needs micromamba on PATH or in $cache/bin; run tests/run.sh --large" >&2
    exit 1
fi
micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "level-zero=$version"
