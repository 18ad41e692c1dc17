#!/usr/bin/env bash
# check.sh gcc|clang|msvc|macos: what can be checked of that compiler or system on Debian.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$PWD/build/compilers/$1
strict=(-std=c++20 -Iinclude -isystem /usr/include/eigen3 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)

# shellcheck source=tests/drivers/private_packages.sh
source tests/drivers/private_packages.sh

# configure_for SYSTEM [CMAKE FLAGS]. Nothing can be linked without the system's libraries.
configure_for() {
  cmake -S . -B "$work/tree" -G Ninja --log-level=ERROR -DCMAKE_SYSTEM_NAME="$1" \
    -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DCMAKE_DISABLE_FIND_PACKAGE_Threads=ON "${@:2}" >/dev/null
}

check_gcc() {
  local prefix=build/gcc
  install gcc from_conda_forge gxx_impl_linux-64=16.2
  # It has a C library of its own, so it must see no more of the system's headers than these.
  ln -s /usr/include/{CL,clblast.h,clblast_c.h} "$work"
  $prefix/bin/x86_64-conda-linux-gnu-g++ "${strict[@]}" -isystem "$work" -fsyntax-only \
    -include gblas/compat/clblast/library.hpp tests/compilers/headers.cpp
  echo "g++ $($prefix/bin/x86_64-conda-linux-gnu-g++ -dumpversion) accepts the headers"
}

# Like Apple's, it has OpenCL 1.2 as <OpenCL/...>, and no other vendor's extensions.
make_framework() {
  local framework=$work/System/Library/Frameworks/OpenCL.framework header
  mkdir -p "$framework/Headers" "$work/clhpp/include/CL"
  for header in opencl cl cl_gl cl_platform cl_version; do
    sed 's|<CL/|<OpenCL/|' /usr/include/CL/$header.h >"$framework/Headers/$header.h"
  done
  grep -E '^#define CL_(DEVICE_HALF_FP_CONFIG|PLATFORM_NOT_FOUND_KHR)\b' /usr/include/CL/cl_ext.h >"$framework/Headers/cl_ext.h"
  touch "$framework/OpenCL"
  cp /usr/include/CL/opencl.hpp "$work/clhpp/include/CL"
}

# __MACOSX sends CLHPP to the framework. libc++'s settings make it as unforgiving as Microsoft's library, whose
# iterators are never pointers.
check_clang() {
  make_framework
  clang++-19 "${strict[@]}" -stdlib=libc++ -D__MACOSX -iframework "$work/System/Library/Frameworks" \
    -D_LIBCPP_REMOVE_TRANSITIVE_INCLUDES -D_LIBCPP_ABI_USE_WRAP_ITER_IN_STD_ARRAY \
    -D_LIBCPP_ABI_USE_WRAP_ITER_IN_STD_STRING_VIEW -fsyntax-only tests/compilers/headers.cpp
  echo "clang $(clang++-19 -dumpversion) accepts the headers, with libc++ and a stand-in for Apple's OpenCL"
}

check_macos() {
  make_framework
  configure_for Darwin -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_COMPILER_TARGET=arm64-apple-macos13 \
    -DCMAKE_OSX_SYSROOT="$work" -DCMAKE_INSTALL_NAME_TOOL=/bin/true -DCMAKE_PREFIX_PATH="$work/clhpp" \
    -DCMAKE_IGNORE_PREFIX_PATH='/;/usr;/usr/local;/usr/local/cuda' -DGBLAS_BUILD_DROP_INS=ON
  local commands
  commands=$(ninja -C "$work/tree" -t commands)
  [[ $commands =~ -framework\ (-Xlinker\ )?OpenCL && $commands == *"$work/clhpp/include"* && $commands != *-Wl,-z* ]] ||
    fail "these are not the commands for macOS: $commands"
  echo "CMake finds a stand-in for Apple's OpenCL framework"
}

# CMake takes clang-cl for MSVC, and writes the same commands for both.
check_msvc() {
  local faults
  ln -s "$(command -v clang-19)" "$work/clang-cl"
  echo 'add_library(benchmark::benchmark INTERFACE IMPORTED)' >"$work/benchmarkConfig.cmake"
  configure_for Windows -DCMAKE_CXX_COMPILER="$work/clang-cl" -DCMAKE_AR="$(command -v llvm-lib-14)" -DCMAKE_{LINKER,RC_COMPILER,MT}=/bin/true \
    -DCMAKE_LIBRARY_ARCHITECTURE=x86_64-linux-gnu -DCMAKE_PREFIX_PATH=/usr -DOpenCL_LIBRARY="$work/OpenCL.lib" \
    -DCMAKE_DISABLE_FIND_PACKAGE_{CUDAToolkit,CLBlast,PkgConfig}=ON -Dbenchmark_DIR="$work" \
    -DGBLAS_{BUILD_TESTS,BUILD_BENCHMARKS,BUILD_DROP_INS,WARNINGS_AS_ERRORS}=ON
  sed -nE 's/^  (FLAGS|LINK_FLAGS|LINK_LIBRARIES) = //p' "$work/tree/build.ninja" | tr -s ' ' '\n' | sort -u >"$work/flags"
  grep -qx /utf-8 "$work/flags" || fail "MSVC's flags were misread"
  faults=$(grep -E '^-' "$work/flags" | grep -vxE -- '-MDd?|-std:c\+\+20') && fail "MSVC would get: $faults"

  faults=$(grep -rnE '\[\[.*gnu::|__attribute__|__builtin_|__int128|_Float16|__restrict__|__VA_OPT__|#pragma GCC' include \
    --exclude-dir={kernels,blas,host} --exclude={noinline,api,libraries}.hpp | grep -v compat/lapack/) && fail "MSVC lacks: $faults"
  faults=$(LC_ALL=C grep -rnP '[^\x00-\x7F]' include) && fail "MSVC would read these in the user's code page: $faults"
  faults=$(find include -name '*.hpp' -exec \
    perl -0777 -ne 'while (/R"(\w*)\((.*?)\)\1"/gs) { print "$ARGV\n" if length $2 > 16380 }' {} +)
  [[ -z $faults ]] || fail "MSVC takes no literal over 16,380 bytes: $faults"
  echo "CMake gives MSVC none of GCC's flags, and the headers keep to its known limits"
}

rm -rf "$work"
mkdir -p "$work"
"check_$1"
