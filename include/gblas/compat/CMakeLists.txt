# Builds libgblas_<name>.so, and a folder gblas_<name> beside it that offers it as `original`.so and as
# `original`.so.`version`.
function(gblas_add_drop_in name original version)
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE gblas_strict ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  # What it keeps for the whole process must outlive a dlclose().
  target_link_options(${name} PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/${name})
  # A program that is linked against the folder asks for the library by its own name.
  foreach(link IN ITEMS ${original}.so ${original}.so.${version} lib${name}.so)
    file(CREATE_LINK ../lib${name}.so ${PROJECT_BINARY_DIR}/lib/${name}/${link} SYMBOLIC)
  endforeach()
  install(TARGETS ${name})
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/${name} TYPE LIB)
endfunction()

gblas_add_drop_in(gblas_blas libblas 3 blas.cpp blas_errors.cpp blas_subroutines.cpp)

find_path(GBLAS_CLBLAST_INCLUDE_DIR clblast_c.h)
if(GBLAS_CLBLAST_INCLUDE_DIR)
  gblas_add_drop_in(gblas_clblast libclblast 1 clblast.cpp clblast_services.cpp)
  target_include_directories(gblas_clblast SYSTEM PUBLIC ${GBLAS_CLBLAST_INCLUDE_DIR})
else()
  message(NOTICE "CLBlast's headers were not found, so libgblas_clblast is not built")
endif()
