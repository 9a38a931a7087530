#!/usr/bin/env bash
# on_intel_driver.sh PRODUCT PROGRAM [ARGUMENTS...]: runs a program on Intel's real GPU driver in its no-hardware
# mode, through Level Zero and OpenCL alike. That driver checks every call and runs nothing. PRODUCT is pvc (Data
# Center Max), bmg (Battlemage), lnl (Lunar Lake) or dg2 (Arc A-series). PROGRAM is a binary, by path or on PATH.
#
# The driver comes from Debian sid, is unpacked under $XPUPROF_TEST_CACHE on first use, and is never installed.
# INTEL_TEST_WITNESS may name the libraries of tests/intel/witness, with which work ends and has timestamps.
set -euo pipefail
cache=$(realpath -m "${XPUPROF_TEST_CACHE:-$HOME/.cache/xpuprof-tests}")
root=$cache/intel-gpu-driver
libraries=$root/usr/lib/x86_64-linux-gnu
opencl=$libraries/intel-opencl/libigdrcl.so

case ${2:+$1} in
pvc) export HardwareInfoOverride=8x8x8 ;;
bmg) export HardwareInfoOverride=5x4x8 UseExternalAllocatorForSshAndDsh=0 ;;
lnl) export HardwareInfoOverride=2x4x8 UseExternalAllocatorForSshAndDsh=0 ;;
dg2) export HardwareInfoOverride=8x4x16 UseExternalAllocatorForSshAndDsh=0 ;;
*)
    echo "usage: $0 pvc|bmg|lnl|dg2 PROGRAM [ARGUMENTS...]" >&2
    exit 2
    ;;
esac

unpack() {
    local work=$root.partial package
    rm -rf "$work"
    mkdir -p "$work"/{lists/partial,archives/partial}
    touch "$work/status"
    local keys=/usr/share/keyrings/debian-archive-keyring.gpg
    # The mirror that this system already uses. The field is apt's to expand.
    local mirror
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    echo "deb [signed-by=$keys] ${mirror:?apt knows no Debian mirror; run apt-get update} sid main" >"$work/sources.list"
    local apt=(apt-get -qq -o "Dir::State=$work" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work"
        -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null -o Debug::NoLocking=1)
    "${apt[@]}" update
    "${apt[@]}" install --download-only --yes --no-install-recommends \
        libze-intel-gpu1 intel-opencl-icd libigc2 libigdfcl2
    (cd "$work/archives" && "${apt[@]}" download libze-dev opencl-c-headers)
    for package in "$work"/archives/*.deb; do
        dpkg-deb --extract "$package" "$work/root"
    done
    mkdir "$work/root/compiled-kernels"
    rm -rf "$root"
    mv "$work/root" "$root"
    rm -rf "$work"
}

if [[ ! -e $root/usr/include ]]; then
    mkdir -p "$cache"
    # Of two that start at once, the second waits here and then finds the work done.
    (
        flock 9
        [[ -e $root/usr/include ]] || unpack >&2
    ) 9>"$root.lock"
fi

export ProductFamilyOverride=$1 NEOReadDebugKeys=1 SetCommandStreamReceiver=5 UseAubStream=0
export NEO_CACHE_PERSISTENT=1 NEO_CACHE_DIR=$root/compiled-kernels
export ZE_ENABLE_ALT_DRIVERS=$libraries/libze_intel_gpu.so.1 OCL_ICD_VENDORS=$opencl ZE_TEST_NO_HARDWARE=1
if [[ -v INTEL_TEST_WITNESS ]]; then
    export LD_PRELOAD=${INTEL_TEST_WITNESS%:*}:${LD_PRELOAD:+$LD_PRELOAD:}${INTEL_TEST_WITNESS#*:}
    # Believing that it has hardware, the driver would start its system management, as SYCL asks, and crash.
    export UR_L0_ENABLE_SYSMAN_ENV_DEFAULT=0
else
    # Otherwise clFinish waits for a timestamp that nothing writes.
    export EnableTimestampWaitForQueues=0 EnableTimestampWaitForEvents=0
fi
program=$(type -P "$2") || {
    echo "$0: $2 is not a program" >&2
    exit 127
}
shift 2
# The driver needs sid's C library.
path=$cache/level-zero-loader/lib:$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
exec "$libraries/ld-linux-x86-64.so.2" --library-path "$path" "$program" "$@"
