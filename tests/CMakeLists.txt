find_package(Catch2 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
include(Catch)

add_library(gblas_test_main STATIC support/main.cpp)
target_link_libraries(gblas_test_main PUBLIC gblas_strict Catch2::Catch2)
target_compile_definitions(gblas_test_main PUBLIC GBLAS_CATCH_MAJOR=${Catch2_VERSION_MAJOR})
if(NOT MSVC)
  # The time goes into compiling, not running.
  target_compile_options(gblas_test_main PUBLIC -O1)
endif()

add_executable(gblas_tests
  support/test_matrix.cpp support/reference.cpp support/gemm_check.cpp support/gemm_edges.cpp
  support/streaming_cases.cpp support/level1_check.cpp support/level2_check.cpp support/level3_check.cpp
  support/window_check.cpp support/sparse_arrays.cpp support/sparse_check.cpp sparse.cpp
  differential.cpp extremes.cpp parameters.cpp tuning_file.cpp disk_cache.cpp level3.cpp convolution.cpp
  level1.cpp level1_scalars.cpp level2.cpp levels_errors.cpp levels_large.cpp
  gemm_epilogue.cpp gemm_math.cpp gemm_tensor_cores.cpp
  eigen.cpp gemm.cpp gemm_batches.cpp gemm_errors.cpp gemm_large.cpp gemm_paths.cpp gemm_plan.cpp
  half.cpp overlap.cpp queue.cpp transfer.cpp views.cpp)
target_link_libraries(gblas_tests PRIVATE gblas_test_main Eigen3::Eigen)
target_include_directories(gblas_tests PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_compile_definitions(gblas_tests PRIVATE GBLAS_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
# These take longer to parse than most of the tests' own files.
target_precompile_headers(gblas_tests PRIVATE <complex> <random> <Eigen/Core> support/catch.hpp)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_sources(gblas_tests PRIVATE support/faults.cpp gemm_fallback.cpp tuner.cpp)
  target_link_libraries(gblas_tests PRIVATE ${CMAKE_DL_LIBS})
endif()

# Tests never touch the user's own caches or tuning file. support/main.cpp sees to that outside ctest.
set(kernel_cache POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl_cache)
set(private_folders ${kernel_cache} GBLAS_CACHE_DIR=off GBLAS_TUNING=off)
catch_discover_tests(gblas_tests PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" ENVIRONMENT ${kernel_cache})

add_executable(ptx_variants EXCLUDE_FROM_ALL ptx_variants.cpp)
target_link_libraries(ptx_variants PRIVATE gblas_strict)

# Each header compiles alone.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/*.hpp)
list(FILTER headers EXCLUDE REGEX gblas/compat/)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include <${header}>\n")
  list(APPEND header_sources ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
endforeach()
add_library(gblas_headers_alone OBJECT ${header_sources})
target_link_libraries(gblas_headers_alone PRIVATE gblas_strict Eigen3::Eigen)
set_target_properties(gblas_headers_alone PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Without optimisation the linker keeps one body of each inline function, so both orders are needed.
add_library(clhpp_with_exceptions OBJECT mixed_settings/with_exceptions.cpp)
add_library(clhpp_with_defaults OBJECT mixed_settings/main.cpp)
foreach(half IN ITEMS clhpp_with_exceptions clhpp_with_defaults)
  target_link_libraries(${half} PUBLIC gblas_strict)
  target_compile_options(${half} PRIVATE $<IF:$<BOOL:${MSVC}>,/Od,-O0>)
endforeach()
add_executable(mixed_exceptions_first $<TARGET_OBJECTS:clhpp_with_exceptions> $<TARGET_OBJECTS:clhpp_with_defaults>)
add_executable(mixed_defaults_first $<TARGET_OBJECTS:clhpp_with_defaults> $<TARGET_OBJECTS:clhpp_with_exceptions>)
foreach(program IN ITEMS mixed_exceptions_first mixed_defaults_first)
  target_link_libraries(${program} PRIVATE gblas::gblas)
  add_test(NAME ${program} COMMAND ${program})
endforeach()

# Each misuse fails to compile, and the compiler names the concept. Without a macro the file compiles.
add_library(compile_fail_control OBJECT compile_fail/misuse.cpp)
target_link_libraries(compile_fail_control PRIVATE gblas_strict)
function(gblas_add_misuse name complaint)
  add_library(misuse_${name} OBJECT EXCLUDE_FROM_ALL compile_fail/misuse.cpp)
  target_link_libraries(misuse_${name} PRIVATE gblas::gblas)
  target_compile_definitions(misuse_${name} PRIVATE ${name})
  set_target_properties(misuse_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME compile_fail_${name} COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target misuse_${name})
  set_tests_properties(compile_fail_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${complaint}" RESOURCE_LOCK build)
endfunction()
gblas_add_misuse(CONST_OUTPUT "out_matrix")
gblas_add_misuse(MIXED_ELEMENTS "product_elements")
gblas_add_misuse(COMPLEX_ALPHA_FOR_REALS "coefficient")
gblas_add_misuse(BIAS_OF_ANOTHER_TYPE "bias<double>|no matching function")
gblas_add_misuse(VECTOR_AS_MATRIX "in_matrix")
gblas_add_misuse(GENERAL_AS_TRIANGULAR "in_triangular")
gblas_add_misuse(COMPLEX_ALPHA_FOR_HER "coefficient")
gblas_add_misuse(INDEX_IN_A_FLOAT "index_scalar")

foreach(way IN ITEMS find_package fetch_content)
  add_test(NAME package_${way}
           COMMAND ${CMAKE_COMMAND} -DGENERATOR=${CMAKE_GENERATOR} -DWAY=${way} -DSOURCE=${PROJECT_SOURCE_DIR}
                   -DCOMPILER=${CMAKE_CXX_COMPILER} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${way}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/package/consume.cmake)
  set_tests_properties(package_${way} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:")
endforeach()

# The example shows what a user sees when the environment is wrong, or asks for the log.
if(GBLAS_BUILD_EXAMPLES)
  function(gblas_add_example_run name setting expected)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E env ${setting} $<TARGET_FILE:multiply>)
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
  endfunction()
  gblas_add_example_run(example_with_log GBLAS_LOG=1
                        "gblas: device .*gblas: gemm f32 NN .*gblas: compiled gemm_.*GFLOP/s.*result: correct")
  gblas_add_example_run(example_with_unknown_device GBLAS_DEVICE=abacus
                        "GBLAS_DEVICE is \"abacus\", which matches no device. the devices are 0 ")
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/no_vendors)
    gblas_add_example_run(example_with_no_platform OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/no_vendors
                          "no OpenCL platform is installed")
  endif()
  foreach(example IN ITEMS cholesky conjugate_gradients convolution_layer first_product)
    add_test(NAME example_${example} COMMAND ${example})
  endforeach()
endif()

get_property(added_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${added_tests} PROPERTIES ENVIRONMENT "${private_folders}")

# `ctest -C long -L long` runs what the default run leaves out.
add_test(NAME large COMMAND gblas_tests [large] CONFIGURATIONS long)
set_tests_properties(large PROPERTIES LABELS long)

add_subdirectory(snippets)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(stress)
endif()
if(GBLAS_BUILD_DROP_INS)
  add_subdirectory(drop_ins)
endif()
