// <windows.h> makes macros of ordinary words. Each public header hides them with this file, and ends with
// restore_macros.inc, so that the other headers need no care. Pairs may nest.

#pragma push_macro("min")
#undef min
#pragma push_macro("max")
#undef max
#pragma push_macro("far")
#undef far
#pragma push_macro("near")
#undef near
#pragma push_macro("small")
#undef small
#pragma push_macro("hyper")
#undef hyper
#pragma push_macro("pascal")
#undef pascal
#pragma push_macro("cdecl")
#undef cdecl
#pragma push_macro("interface")
#undef interface
#pragma push_macro("exception_code")
#undef exception_code
#pragma push_macro("exception_info")
#undef exception_info
#pragma push_macro("IN")
#undef IN
#pragma push_macro("OUT")
#undef OUT
#pragma push_macro("OPTIONAL")
#undef OPTIONAL
#pragma push_macro("CONST")
#undef CONST
#pragma push_macro("ERROR")
#undef ERROR
