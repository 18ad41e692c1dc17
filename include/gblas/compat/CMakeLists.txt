# Builds libgblas_<name>.so, and a folder gblas_<name> beside it that offers it under the name `stands_for`.
function(gblas_add_drop_in name stands_for)
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE gblas_strict ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  # What it keeps for the whole process must outlive a dlclose().
  target_link_options(${name} PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/${name})
  file(CREATE_LINK ../lib${name}.so ${PROJECT_BINARY_DIR}/lib/${name}/${stands_for} SYMBOLIC)
  install(TARGETS ${name})
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/${name} TYPE LIB)
endfunction()

gblas_add_drop_in(gblas_blas libblas.so.3 blas.cpp blas_errors.cpp)

find_path(GBLAS_CLBLAST_INCLUDE_DIR clblast_c.h)
if(GBLAS_CLBLAST_INCLUDE_DIR)
  gblas_add_drop_in(gblas_clblast libclblast.so.1 clblast.cpp clblast_services.cpp)
  target_include_directories(gblas_clblast SYSTEM PUBLIC ${GBLAS_CLBLAST_INCLUDE_DIR})
else()
  message(NOTICE "CLBlast's headers were not found, so libgblas_clblast is not built")
endif()
