# What only Windows has, and the share of the other tests that `./run windows` runs under Wine.
add_executable(windows_tests)
gblas_compile_as_one(windows_tests all ../runtime/disk_cache.cpp ../runtime/user_folders.cpp ../tuning/tuning_file.cpp
                     files.cpp)
target_link_libraries(windows_tests PRIVATE gblas_test_main)
target_compile_definitions(windows_tests PRIVATE GBLAS_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
add_test(NAME windows_tests COMMAND windows_tests)

add_library(after_real_windows_h OBJECT after_windows_h.cpp)
target_link_libraries(after_real_windows_h PRIVATE gblas_strict_headers)
add_dependencies(windows_tests after_real_windows_h)

if(TARGET gblas_clblast)
  add_executable(clblast_user clblast_user.cpp)
  target_link_libraries(clblast_user PRIVATE gblas_clblast gblas_strict_headers)
endif()
