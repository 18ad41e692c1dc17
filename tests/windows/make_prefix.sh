#!/usr/bin/env bash
# make_prefix.sh FOLDER: offers MinGW those of Debian's headers that suit any system, Wine's OpenCL, and lld.
set -euo pipefail
prefix=$1
[[ -f $prefix/lib/libOpenCL.a ]] && exit
mkdir -p "$prefix"/{include,lib/cmake,linker}
# Debian's MinGW ignores -fuse-ld, but looks for this name in the folder that -B gives it.
printf '#!/bin/sh\nexec ld.lld-14 "$@"\n' >"$prefix/linker/collect2"
chmod +x "$prefix/linker/collect2"
ln -sf /usr/include/{CL,catch2,clblast.h,clblast_c.h} "$prefix/include"
cp -r /usr/lib/cmake/Catch2 "$prefix/lib/cmake"
# This names a library that was built for Linux.
rm -f "$prefix"/lib/cmake/Catch2/Catch2Targets-*.cmake
{
  echo EXPORTS
  x86_64-w64-mingw32-objdump -p /usr/lib/x86_64-linux-gnu/wine/x86_64-windows/opencl.dll | grep -oP '^\t\[ *\d+\] \Kcl\w+'
} >"$prefix/OpenCL.def"
x86_64-w64-mingw32-dlltool --input-def "$prefix/OpenCL.def" --dllname OpenCL.dll --output-lib "$prefix/lib/libOpenCL.a"
