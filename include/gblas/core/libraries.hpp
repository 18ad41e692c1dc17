#pragma once

// Shared libraries that are found at run time. They stay loaded.

#include <cstdint>

#ifdef _WIN32
struct HINSTANCE__;
#else
#include <dlfcn.h>
#endif

namespace gblas::detail {

#ifdef _WIN32

// As <windows.h> declares them.
using windows_function = std::intptr_t(__stdcall*)();
extern "C" __declspec(dllimport) HINSTANCE__* __stdcall LoadLibraryA(const char*);
extern "C" __declspec(dllimport) windows_function __stdcall GetProcAddress(HINSTANCE__*, const char*);

inline void* load_library(const char* name) { return LoadLibraryA(name); }
inline void* address_in(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HINSTANCE__*>(library), name));
}
inline void* address_in_opencl(const char* name) { return address_in(load_library("OpenCL.dll"), name); }

#else

#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 34
// These are in libdl, which the ICD loader brings along. Weak references to them need no -ldl.
static void* weak_dlopen(const char*, int) __attribute__((weakref("dlopen")));
static void* weak_dlsym(void*, const char*) __attribute__((weakref("dlsym")));

inline void* load_library(const char* name) {
  return &weak_dlopen != nullptr ? weak_dlopen(name, RTLD_LAZY | RTLD_LOCAL) : nullptr;
}
inline void* address_in(void* library, const char* name) {
  return &weak_dlsym != nullptr ? weak_dlsym(library, name) : nullptr;
}
#else
inline void* load_library(const char* name) { return dlopen(name, RTLD_LAZY | RTLD_LOCAL); }
inline void* address_in(void* library, const char* name) { return dlsym(library, name); }
#endif

/// For what the ICD loader has beyond OpenCL 1.2.
inline void* address_in_opencl(const char* name) { return address_in(RTLD_DEFAULT, name); }

#endif

}  // namespace gblas::detail
