# Defines gblas::compiled: gblas::gblas, with the drivers built once. The build and the installed package both
# include this, so the library is made with the user's own compiler and flags, and only if something links it.
if(TARGET gblas::compiled OR NOT CMAKE_CXX_COMPILER_LOADED)
  return()
endif()

file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/gblas_compiled.cpp CONTENT "#include <gblas/gblas.hpp>\n")
add_library(gblas_compiled STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/gblas_compiled.cpp)
target_compile_definitions(gblas_compiled PRIVATE GBLAS_SOURCE)
target_link_libraries(gblas_compiled PRIVATE gblas::gblas)
set_target_properties(gblas_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)

# Imported, so that a user's library that links it can be exported.
add_library(gblas::compiled INTERFACE IMPORTED GLOBAL)
target_compile_definitions(gblas::compiled INTERFACE GBLAS_COMPILED)
target_link_libraries(gblas::compiled INTERFACE gblas_compiled gblas::gblas)
