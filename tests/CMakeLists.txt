find_package(Catch2 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
include(Catch)

add_library(gblas_test_main STATIC support/main.cpp)
target_link_libraries(gblas_test_main PUBLIC gblas_strict Catch2::Catch2)
target_include_directories(gblas_test_main PUBLIC .)
target_compile_definitions(gblas_test_main PUBLIC GBLAS_CATCH_MAJOR=${Catch2_VERSION_MAJOR})
if(NOT WIN32)
  # The time goes into compiling, not running.
  target_compile_options(gblas_test_main PUBLIC -O1)
endif()
# With a sanitizer, optimising Catch2's runner nearly doubles its compilation.
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Sanitized>:-O0>)

set(groups core runtime tuning contract level1 level2 level3 lapack gemm narrow extensions sparse)
list(TRANSFORM groups APPEND /*.cpp)
file(GLOB cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${groups})
file(GLOB support CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} support/*.cpp)
list(REMOVE_ITEM support support/main.cpp)
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(REMOVE_ITEM cases gemm/fallback.cpp tuning/tuner.cpp tuning/verify.cpp tuning/report.cpp)
  list(REMOVE_ITEM support support/faults.cpp)
endif()
if(WIN32)
  list(REMOVE_ITEM cases runtime/posix_files.cpp)
endif()
add_executable(gblas_tests)
gblas_compile_as_one(gblas_tests cases ${cases})
gblas_compile_as_one(gblas_tests support ${support})
target_link_libraries(gblas_tests PRIVATE gblas_test_main Eigen3::Eigen ${CMAKE_DL_LIBS})
target_include_directories(gblas_tests PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_compile_definitions(gblas_tests PRIVATE GBLAS_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

# Tests never touch the user's own caches or tuning file. support/main.cpp sees to that outside ctest.
set(kernel_cache POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl_cache)
set(private_folders ${kernel_cache} GBLAS_CACHE_DIR=off GBLAS_TUNING=off)
catch_discover_tests(gblas_tests PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" ENVIRONMENT ${kernel_cache})

foreach(check IN ITEMS ptx offline)
  add_executable(${check}_variants EXCLUDE_FROM_ALL ${check}/variants.cpp)
  target_link_libraries(${check}_variants PRIVATE gblas_strict)
  target_compile_options(${check}_variants PRIVATE $<IF:$<BOOL:${MSVC}>,/Od,-O0>)
endforeach()

# Without optimisation the linker keeps one body of each inline function, so both orders are needed.
add_library(clhpp_with_exceptions OBJECT mixed_settings/with_exceptions.cpp)
add_library(clhpp_with_defaults OBJECT mixed_settings/main.cpp)
foreach(half IN ITEMS clhpp_with_exceptions clhpp_with_defaults)
  target_link_libraries(${half} PUBLIC gblas_strict_headers)
  target_compile_options(${half} PRIVATE $<IF:$<BOOL:${MSVC}>,/Od,-O0>)
endforeach()
add_executable(mixed_exceptions_first $<TARGET_OBJECTS:clhpp_with_exceptions> $<TARGET_OBJECTS:clhpp_with_defaults>)
add_executable(mixed_defaults_first $<TARGET_OBJECTS:clhpp_with_defaults> $<TARGET_OBJECTS:clhpp_with_exceptions>)
foreach(program IN ITEMS mixed_exceptions_first mixed_defaults_first)
  target_link_libraries(${program} PRIVATE gblas::gblas)
  add_test(NAME ${program} COMMAND ${program})
endforeach()

foreach(way IN ITEMS find_package fetch_content)
  add_test(NAME package_${way}
           COMMAND ${CMAKE_COMMAND} -DGENERATOR=${CMAKE_GENERATOR} -DWAY=${way} -DSOURCE=${PROJECT_SOURCE_DIR}
                   -DCOMPILER=${CMAKE_CXX_COMPILER} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${way}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/package/consume.cmake)
  set_tests_properties(package_${way} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:")
endforeach()

include(examples.cmake)

get_property(added_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${added_tests} PROPERTIES ENVIRONMENT "${private_folders}")

# `ctest -C long -L long` runs what the default run leaves out.
add_test(NAME large COMMAND gblas_tests [large] CONFIGURATIONS long)
set_tests_properties(large PROPERTIES LABELS long)

add_subdirectory(compile_fail)
add_subdirectory(snippets)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(device_choice)
  add_subdirectory(cuda)
  add_subdirectory(stress)
elseif(WIN32)
  add_subdirectory(windows)
endif()

add_custom_target(all_tests)
foreach(target IN ITEMS gblas_tests stress_tests mixed_exceptions_first mixed_defaults_first gblas_snippets gblas_examples
                        device_probe mock_driver mock_nvidia_driver cuda_user windows_tests)
  if(TARGET ${target})
    add_dependencies(all_tests ${target})
  endif()
endforeach()

if(TARGET gblas_blas)
  add_subdirectory(drop_ins)
endif()
