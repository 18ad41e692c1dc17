#pragma once

// Marks the parameter, or after a member function the object, that the result must not outlive. A compiler
// that knows the attribute warns of a view that is kept from a temporary owner.
#if __has_cpp_attribute(clang::lifetimebound)
#define GBLAS_LIFETIMEBOUND [[clang::lifetimebound]]
#else
#define GBLAS_LIFETIMEBOUND
#endif
