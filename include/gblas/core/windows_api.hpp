#pragma once

// The little of Windows that gblas calls. <windows.h> would fill the user's program with macros, so these
// declarations repeat its types exactly, and it may come before or after them.

#ifdef _WIN32

#include <cstdarg>
#include <string>
#include <string_view>

struct _OVERLAPPED;
struct _SECURITY_ATTRIBUTES;

namespace gblas::detail::windows {

using dword = unsigned long;
using handle = void*;

extern "C" {
__declspec(dllimport) int __stdcall CloseHandle(handle);
__declspec(dllimport) wchar_t** __stdcall CommandLineToArgvW(const wchar_t*, int*);
__declspec(dllimport) int __stdcall CreateDirectoryW(const wchar_t*, _SECURITY_ATTRIBUTES*);
__declspec(dllimport) handle __stdcall CreateFileW(const wchar_t*, dword, dword, _SECURITY_ATTRIBUTES*, dword,
                                                   dword, handle);
__declspec(dllimport) int __stdcall DeleteFileW(const wchar_t*);
__declspec(dllimport) int __stdcall FlushFileBuffers(handle);
__declspec(dllimport) dword __stdcall FormatMessageW(dword, const void*, dword, dword, wchar_t*, dword,
                                                     std::va_list*);
__declspec(dllimport) wchar_t* __stdcall GetCommandLineW();
__declspec(dllimport) unsigned __stdcall GetConsoleOutputCP();
__declspec(dllimport) dword __stdcall GetCurrentThreadId();
__declspec(dllimport) dword __stdcall GetEnvironmentVariableW(const wchar_t*, wchar_t*, dword);
__declspec(dllimport) dword __stdcall GetFileType(handle);
__declspec(dllimport) dword __stdcall GetLastError();
__declspec(dllimport) handle __stdcall LocalFree(handle);
__declspec(dllimport) int __stdcall MoveFileExW(const wchar_t*, const wchar_t*, dword);
__declspec(dllimport) int __stdcall MultiByteToWideChar(unsigned, dword, const char*, int, wchar_t*, int);
__declspec(dllimport) int __stdcall SetConsoleOutputCP(unsigned);
__declspec(dllimport) void __stdcall Sleep(dword);
__declspec(dllimport) int __stdcall WideCharToMultiByte(unsigned, dword, const wchar_t*, int, char*, int,
                                                        const char*, int*);
__declspec(dllimport) int __stdcall WriteFile(handle, const void*, dword, dword*, _OVERLAPPED*);
}

inline constexpr unsigned utf8_code_page = 65001;

inline std::wstring to_utf16(std::string_view utf8) {
  const int size = static_cast<int>(utf8.size());
  std::wstring wide(utf8.size(), L'\0');
  wide.resize(
      static_cast<std::size_t>(MultiByteToWideChar(utf8_code_page, 0, utf8.data(), size, wide.data(), size)));
  return wide;
}

inline std::string to_utf8(std::wstring_view wide) {
  constexpr int most_bytes_per_unit = 3;
  const int size = static_cast<int>(wide.size());
  std::string utf8(wide.size() * most_bytes_per_unit, '\0');
  utf8.resize(static_cast<std::size_t>(WideCharToMultiByte(utf8_code_page, 0, wide.data(), size, utf8.data(),
                                                           size * most_bytes_per_unit, nullptr, nullptr)));
  return utf8;
}

/// What Windows says of an error code, without its full stop.
inline std::string message_of(dword code) {
  constexpr dword from_system = 0x1000, ignore_inserts = 0x200, room = 512;
  wchar_t letters[room];
  const dword length = FormatMessageW(from_system | ignore_inserts, nullptr, code, 0, letters, room, nullptr);
  const std::wstring_view words{letters, length};
  return to_utf8(words.substr(0, words.find_last_not_of(L". \r\n") + 1)) + " (error " + std::to_string(code) +
         ")";
}

}  // namespace gblas::detail::windows

#endif
