#!/usr/bin/env bash
# with_driver.sh NAME PROGRAM [ARGUMENTS]: runs a program on one of the drivers that install.sh has put in
# build/drivers, and on no other.
set -euo pipefail
name=$1
shift
prefix=$(cd "$(dirname "$0")/../.." && pwd)/build/drivers/$name
[[ -f $prefix/installed ]] || { echo "The driver $name is not installed: run tests/drivers/install.sh" >&2; exit 1; }

unset OCL_ICD_FILENAMES GBLAS_DEVICE
export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors
case $name in
  intel | pocl)
    export LD_PRELOAD=$prefix/lib/libstdc++.so.6${LD_PRELOAD:+:$LD_PRELOAD} POCL_CACHE_DIR=$prefix/cache
    exec "$@"
    ;;
  rusticl)
    # It needs a newer C library than the system may have, so the program starts through that library's loader.
    libraries=$prefix/usr/lib/x86_64-linux-gnu
    export RUSTICL_ENABLE=llvmpipe MESA_SHADER_CACHE_DIR=$prefix/cache
    exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" "$@" 9<"$prefix/usr/lib/clc"
    ;;
esac
