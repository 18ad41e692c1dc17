cmake_minimum_required(VERSION 3.21)
project(gblas VERSION 0.1.0 DESCRIPTION "A header-only BLAS for GPUs on OpenCL" LANGUAGES CXX)

option(GBLAS_BUILD_EXAMPLES "Build the examples" OFF)
option(GBLAS_BUILD_TUNER "Build and install gblas-tune" ${PROJECT_IS_TOP_LEVEL})
option(GBLAS_BUILD_TESTS "Build the tests (needs Catch2 and Eigen)" OFF)
option(GBLAS_BUILD_BENCHMARKS "Build the benchmarks (needs Google Benchmark)" OFF)
option(GBLAS_BUILD_DROP_INS "Build the libraries that stand in for the BLAS and for CLBlast" OFF)
option(GBLAS_WARNINGS_AS_ERRORS "Fail on a warning in gblas's own programs" OFF)

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
include(gblasOpenCL.cmake)
if(NOT TARGET gblas::opencl)
  message(FATAL_ERROR "${GBLAS_OPENCL_COMPLAINT}")
endif()

add_library(gblas INTERFACE)
add_library(gblas::gblas ALIAS gblas)
target_compile_features(gblas INTERFACE cxx_std_20)
target_include_directories(gblas INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gblas INTERFACE gblas::opencl)
# Each inline function takes sections of its own, and a plain Windows object file has room for only 65,279.
target_compile_options(gblas INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/bigobj>
                       $<$<AND:$<PLATFORM_ID:Windows>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:-Wa,-mbig-obj>)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/gblas)
write_basic_package_version_file(gblasConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(TARGETS gblas EXPORT gblasTargets)
install(EXPORT gblasTargets NAMESPACE gblas:: DESTINATION ${package_folder})
install(DIRECTORY include/gblas TYPE INCLUDE PATTERN compat EXCLUDE)
install(FILES gblasConfig.cmake gblasCompiled.cmake gblasOpenCL.cmake ${PROJECT_BINARY_DIR}/gblasConfigVersion.cmake
        DESTINATION ${package_folder})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/gblas)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
include(gblasCompiled.cmake)

# What gblas's own programs link: the library in either mode, and warnings that users do not inherit.
add_library(gblas_strict_headers INTERFACE)
target_link_libraries(gblas_strict_headers INTERFACE gblas::gblas)
if(MSVC)
  target_compile_options(gblas_strict_headers INTERFACE /utf-8)
else()
  target_compile_options(gblas_strict_headers INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                                                        $<$<BOOL:${GBLAS_WARNINGS_AS_ERRORS}>:-Werror>)
endif()
add_library(gblas_strict INTERFACE)
target_link_libraries(gblas_strict INTERFACE gblas::compiled gblas_strict_headers)
if(PROJECT_IS_TOP_LEVEL)
  target_link_libraries(gblas_compiled PRIVATE gblas_strict_headers)
endif()

# Most of the time goes into the same headers and templates, so these sources of the target compile as one.
# -DCMAKE_UNITY_BUILD=OFF suits a machine with many cores.
function(gblas_compile_as_one target group)
  target_sources(${target} PRIVATE ${ARGN})
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                          UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
    set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
  endif()
endfunction()

if(GBLAS_BUILD_TUNER)
  file(CONFIGURE OUTPUT gblas_tune.cpp CONTENT "#include <gblas/tuner/program.hpp>
int main(int argc, char** argv) { return gblas::detail::command_line::run_program(argc, argv); }\n")
  add_executable(gblas-tune ${PROJECT_BINARY_DIR}/gblas_tune.cpp)
  target_link_libraries(gblas-tune PRIVATE gblas_strict)
  install(TARGETS gblas-tune OPTIONAL)
endif()
if(GBLAS_BUILD_DROP_INS)
  include(gblasDropIns.cmake)
endif()
if(GBLAS_BUILD_EXAMPLES OR GBLAS_BUILD_TESTS)
  add_subdirectory(examples)
elseif(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples EXCLUDE_FROM_ALL)
endif()
if(GBLAS_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(GBLAS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
