#pragma once

#include <string_view>

// A program is a list of fragments, because MSVC limits one literal to 16,380 bytes. OpenCL C has no
// templates, so a fragment that is needed twice is listed twice, each time after a few lines that define its
// names.

namespace gblas::detail::kernels {

// Without the suffix, compilers would count each fragment's letters in every file that includes it.
using std::string_view_literals::operator""sv;

}  // namespace gblas::detail::kernels

#define GBLAS_QUOTE(token) #token
#define GBLAS_QUOTE_VALUE(macro) GBLAS_QUOTE(macro)

/// Starts a fragment, so that build logs point at the header. The text must follow on the same line.
#define GBLAS_FRAGMENT(file) "\n#line " GBLAS_QUOTE_VALUE(__LINE__) " \"gblas/kernels/" file "\"\n"
