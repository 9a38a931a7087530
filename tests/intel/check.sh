#!/usr/bin/env bash
# check.sh [PYTEST ARGUMENTS...]: installs what it needs, then compares each program bare and profiled on Intel's
# driver. XPUPROF_BIN may name the binary to check; otherwise this checkout is built.
set -euo pipefail
cd "$(dirname "$0")/../.."

XPUPROF_TEST_CACHE=$(realpath -m "${XPUPROF_TEST_CACHE:-$HOME/.cache/xpuprof-tests}")
export XPUPROF_TEST_CACHE PATH=$XPUPROF_TEST_CACHE/venv/bin:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
tests/setup.sh --large

if [[ ! -v XPUPROF_BIN ]]; then
    prefix=$(mktemp -d)
    trap 'rm -rf "$prefix"' EXIT
    ./install.sh --prefix "$prefix"
    export XPUPROF_BIN=$prefix/bin/xpuprof
fi
pytest --numprocesses auto --dist worksteal tests/intel/check_driver.py "$@"
