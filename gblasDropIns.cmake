# The drop-in libraries. Only gblas's own build uses this file.

# Builds libgblas_<name>.so from `header`, and a folder gblas_<name> beside it that offers it as `original`.so and as
# `original`.so.`version`.
function(gblas_add_drop_in name header original version)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <${header}>\n")
  add_library(${name} SHARED ${PROJECT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE gblas_strict ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  # A program may replace xerbla, so Clang must not inline it.
  target_compile_options(${name} PRIVATE -fsemantic-interposition)
  # What it keeps for the whole process must outlive a dlclose().
  target_link_options(${name} PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
  # The program may have another gblas of its own.
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/${name})
  # A program that is linked against the folder asks for the library by its own name.
  foreach(link IN ITEMS ${original}.so ${original}.so.${version} lib${name}.so)
    file(CREATE_LINK ../lib${name}.so ${PROJECT_BINARY_DIR}/lib/${name}/${link} SYMBOLIC)
  endforeach()
  install(TARGETS ${name} COMPONENT drop_ins)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/${name} TYPE LIB COMPONENT drop_ins)
endfunction()

gblas_add_drop_in(gblas_blas gblas/compat/blas/library.hpp libblas 3)

find_path(GBLAS_CLBLAST_INCLUDE_DIR clblast_c.h)
if(GBLAS_CLBLAST_INCLUDE_DIR)
  gblas_add_drop_in(gblas_clblast gblas/compat/clblast/library.hpp libclblast 1)
  target_include_directories(gblas_clblast SYSTEM PUBLIC ${GBLAS_CLBLAST_INCLUDE_DIR})
else()
  message(NOTICE "CLBlast's headers were not found, so libgblas_clblast is not built")
endif()
