# The drop-in libraries. Only gblas's own build uses this file.

function(gblas_add_library_of name header)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <${header}>\n")
  add_library(${name} SHARED ${PROJECT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE gblas_strict ${CMAKE_DL_LIBS})
endfunction()

# Builds `original`.dll from `header`. It has a folder of its own, so that installing it replaces no original.
function(gblas_add_dll name header original)
  gblas_add_library_of(${name} ${header})
  set(folder ${PROJECT_BINARY_DIR}/lib/${name})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${original} PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${folder}
                                           ARCHIVE_OUTPUT_DIRECTORY ${folder})
  if(MINGW)
    # It goes beside other people's programs, which lack MinGW's DLLs.
    target_link_options(${name} PRIVATE -static)
  endif()
  install(TARGETS ${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/${name} COMPONENT drop_ins)
endfunction()

# Builds lib<name>.so from `header`.
function(gblas_add_drop_in name header)
  gblas_add_library_of(${name} ${header})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  # A program may replace xerbla, so Clang must not inline it.
  target_compile_options(${name} PRIVATE -fsemantic-interposition)
  # What it keeps for the whole process must outlive a dlclose().
  target_link_options(${name} PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
  # The program may have another gblas of its own.
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
  install(TARGETS ${name} COMPONENT drop_ins)
endfunction()

# Makes a folder <name> beside lib<name>.so that offers it as `original`.so and as `original`.so.`version`.
function(gblas_offer_as name original version)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/${name})
  # A program that is linked against the folder asks for the library by its own name.
  foreach(link IN ITEMS ${original}.so ${original}.so.${version} lib${name}.so)
    file(CREATE_LINK ../lib${name}.so ${PROJECT_BINARY_DIR}/lib/${name}/${link} SYMBOLIC)
  endforeach()
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/${name} TYPE LIB COMPONENT drop_ins)
endfunction()

if(APPLE)
  message(NOTICE "There are no drop-in libraries for macOS")
  return()
endif()

if(NOT WIN32)
  gblas_add_drop_in(gblas_blas gblas/compat/blas/library.hpp)
  gblas_offer_as(gblas_blas libblas 3)
  # It has few of LAPACK's routines, so under the original's name it would hide the rest.
  gblas_add_drop_in(gblas_lapack gblas/compat/lapack/library.hpp)
endif()

find_path(GBLAS_CLBLAST_INCLUDE_DIR clblast_c.h)
if(NOT GBLAS_CLBLAST_INCLUDE_DIR)
  message(NOTICE "CLBlast's headers were not found, so its drop-in is not built")
  return()
endif()
if(WIN32)
  gblas_add_dll(gblas_clblast gblas/compat/clblast/library.hpp clblast)
else()
  gblas_add_drop_in(gblas_clblast gblas/compat/clblast/library.hpp)
  gblas_offer_as(gblas_clblast libclblast 1)
endif()
target_include_directories(gblas_clblast SYSTEM PUBLIC ${GBLAS_CLBLAST_INCLUDE_DIR})
