#!/usr/bin/env bash
# check.sh PROBE MOCK_DRIVER FOLDER_OF_THE_MOCK_NVIDIA_DRIVER
set -euo pipefail
probe=$1 driver=$2 nvidia_folder=$3

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
mkdir "$work"/{none,mock,both,unloadable}
echo "$driver" | tee "$work/mock/mock.icd" >"$work/both/mock.icd"
echo libnvidia-opencl.so.1 >"$work/both/nvidia.icd"
echo "$work/unloadable/driver.icd" >"$work/unloadable/driver.icd"

unset OCL_ICD_FILENAMES OCL_ICD_VENDORS OPENCL_VENDOR_PATH GBLAS_DEVICE GBLAS_LOG
export GBLAS_TUNING=off LD_LIBRARY_PATH=$nvidia_folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

# on_system PATTERN REGISTERED_DRIVERS DEVICES NVIDIA_DEVICES [VARIABLES...]
on_system() {
  expect "$1" OCL_ICD_VENDORS="$work/$2" MOCK_DEVICES="$3" MOCK_NVIDIA_DEVICES="$4" "${@:5}" "$probe" --as-system
}

# NVIDIA's driver is found without an entry, after the others, and once.
on_system 'cpu gpu large-gpu -> large-gpu' mock 'cpu gpu' large-gpu
on_system 'cpu gpu -> cpu' mock cpu gpu GBLAS_DEVICE=0
on_system 'gpu -> gpu' none '' gpu
on_system '@(cpu gpu|gpu cpu) -> gpu' both cpu gpu
on_system 'cpu -> cpu' mock cpu ''

# Those who restrict the loader get what they listed.
expect 'cpu -> cpu' OCL_ICD_VENDORS="$work/mock" MOCK_DEVICES=cpu MOCK_NVIDIA_DEVICES=gpu "$probe"
expect 'unsupported: no OpenCL platform*' OCL_ICD_VENDORS="$work/none" MOCK_NVIDIA_DEVICES=gpu "$probe"
on_system 'cpu -> cpu' mock cpu gpu OCL_ICD_FILENAMES="$driver"
on_system '@(cpu gpu|gpu cpu) -> gpu' mock cpu gpu OCL_ICD_FILENAMES="$driver:libnvidia-opencl.so.1"

# Devices that cannot run gblas keep their indices, and are passed over.
for fault in old busy binary dialect embedded; do
  on_system "large-$fault-gpu gpu -> gpu" mock "large-$fault-gpu gpu" ''
done
on_system '* gpu -> gpu' mock 'broken-gpu gpu' ''
on_system '* gpu -> gpu' mock 'broken-gpu old-gpu gpu' '' GBLAS_DEVICE=GPU
on_system '* -> embedded-int64-gpu' mock 'cpu embedded-int64-gpu' ''
on_system '*gblas: passing over device 0 (busy-gpu): it is not available*-> cpu' mock 'busy-gpu cpu' ''
on_system '*unsupported: no OpenCL device can run gblas: device 0 (old-gpu): it has OpenCL 1.1, and gblas needs 1.2; '\
'device 1 (binary-cpu): it has no OpenCL C compiler' mock 'old-gpu binary-cpu' ''
on_system '*unsupported: GBLAS_DEVICE names no device that can run gblas: device 1 (embedded-gpu): *64-bit integers' \
  mock 'cpu embedded-gpu' '' GBLAS_DEVICE=1

on_system 'unsupported: no OpenCL platform is installed, or its driver failed to load*ldd -r*' unloadable '' ''

((failures == 0))
