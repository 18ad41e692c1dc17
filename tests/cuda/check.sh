#!/usr/bin/env bash
# check.sh CUDA_USER FOLDER_OF_THE_MOCK_LIBCUDA FOLDER_OF_AN_OLD_ONE FOLDER_OF_THE_MOCK_NVIDIA_OPENCL_DRIVER
set -euo pipefail
user=$1 cuda_folder=$2 old_cuda_folder=$3 opencl_folder=$4
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
mkdir "$work"/{none,nvidia,no_cuda,no_opencl}
echo libnvidia-opencl.so.1 >"$work/nvidia/nvidia.icd"
# The search for a library ends at an empty file, so these hide the machine's own.
touch "$work/no_cuda/libcuda.so.1" "$work/no_opencl/libnvidia-opencl.so.1"

unset OCL_ICD_FILENAMES OPENCL_VENDOR_PATH GBLAS_DEVICE GBLAS_LOG GBLAS_PORTABLE GBLAS_GENERIC
export GBLAS_TUNING=off GBLAS_CACHE_DIR=off OCL_ICD_VENDORS=$work/nvidia
export LD_LIBRARY_PATH=$cuda_folder:$opencl_folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# CUDA counts them the other way round.
export MOCK_NVIDIA_DEVICES='ampere-gpu hopper-gpu'

expect '+([0-9]) cases ran' "$user" cases

# on_device PATTERN NUMBER [VARIABLES...]
on_device() { expect "$1" "${@:3}" "$user" make_queue "$2"; }

on_device hopper-gpu 0
on_device ampere-gpu 1
on_device hopper-gpu 0 AS_SYSTEM=1 OCL_ICD_VENDORS="$work/none"
on_device 'invalid_argument: there is no CUDA device 2: they are 0 to 1' 2
on_device 'invalid_argument: there is no CUDA device -1: they are 0 to 1' -1

on_device 'unsupported: there is no CUDA driver: libcuda.so.1 cannot be loaded' 0 \
  LD_LIBRARY_PATH="$work/no_cuda:$LD_LIBRARY_PATH"
on_device 'unsupported: the CUDA driver lacks cuCtxGetId: gblas needs that of CUDA 12.0 or later' 0 \
  LD_LIBRARY_PATH="$old_cuda_folder:$LD_LIBRARY_PATH"
on_device 'unsupported: the CUDA driver offers no device: cuInit failed: CUDA_ERROR_UNKNOWN (999)' 0 MOCK_CUDA_FAULT=cuInit
on_device 'unsupported: the CUDA driver offers no device' 0 MOCK_CUDA_FAULT=no-device

no_compiler='unsupported: CUDA device 0 (first) has no NVIDIA OpenCL compiler, which gblas needs for its kernels:'
on_device "$no_compiler libnvidia-opencl is missing, as on WSL2 and Jetson" 0 \
  AS_SYSTEM=1 OCL_ICD_VENDORS="$work/none" LD_LIBRARY_PATH="$work/no_opencl:$LD_LIBRARY_PATH"
on_device "$no_compiler an OCL_ICD_ or OPENCL_ variable may leave it out" 0 OCL_ICD_VENDORS="$work/none"
on_device "$no_compiler OpenCL lists other NVIDIA devices, but not this one" 0 MOCK_NVIDIA_DEVICES=ampere-gpu

fails_check="unsupported: CUDA device 0 (hopper-gpu) fails gblas's self-check:"
on_device "$fails_check work-item 0 is wrong" 0 MOCK_CUDA_FAULT=wrong-results
on_device "$fails_check CUDA refuses the kernel launch_probe: CUDA_ERROR_INVALID_PTX (218)?ptxas: syntax error" 0 \
  MOCK_CUDA_FAULT=invalid-ptx
on_device "$fails_check cuLaunchKernelEx failed: CUDA_ERROR_UNKNOWN (999)" 0 MOCK_CUDA_FAULT=cuLaunchKernelEx
on_device "$fails_check the PTX reads %envreg12, whose value under CUDA is not known" 0 MOCK_COMPILER=future
on_device "$fails_check the OpenCL compiler's binary is not the PTX of a kernel" 0 MOCK_COMPILER=opaque

# with_wish PATTERN GBLAS_DEVICE
with_wish() { expect "$1" GBLAS_DEVICE="$2" "$user" default_queue; }

with_wish 'hopper-gpu on CUDA, with libcuda' cuda:0
with_wish 'ampere-gpu on CUDA, with libcuda' ' CUDA:1 '
with_wish 'hopper-gpu on CUDA, with libcuda' cuda
with_wish 'invalid_argument: *the number after "cuda:" in GBLAS_DEVICE*x*' cuda:x
with_wish 'invalid_argument: there is no CUDA device 7: they are 0 to 1' cuda:7
with_wish 'hopper-gpu on OpenCL' hopper
expect 'ampere-gpu on OpenCL' "$user" default_queue

expect '[1-9] contexts' GBLAS_CACHE_DIR="$work/cache" "$user" count_contexts
expect '0 contexts' GBLAS_CACHE_DIR="$work/cache" "$user" count_contexts

((failures == 0))
