# Cross-compiles for 64-bit Windows with Debian's MinGW. make_prefix.sh supplies the packages and the linker.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
# GNU's archiver and linker take minutes over unoptimised code.
set(CMAKE_AR /usr/bin/llvm-ar-14)
set(CMAKE_RANLIB /usr/bin/llvm-ranlib-14)
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-B\"${CMAKE_PREFIX_PATH}/linker\"")
set(CMAKE_EXE_LINKER_FLAGS_INIT "${CMAKE_SHARED_LINKER_FLAGS_INIT} -static")
