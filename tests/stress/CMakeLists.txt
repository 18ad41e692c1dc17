add_executable(stress_tests)
gblas_compile_as_one(stress_tests all extreme_sizes.cpp failures.cpp lifetimes.cpp mixed_calls.cpp shim.cpp)
target_link_libraries(stress_tests PRIVATE gblas_test_main ${CMAKE_DL_LIBS})

# PoCL offers two devices on request.
add_test(NAME stress COMMAND stress_tests)
# The cost starts it early: it is long, and would else run alone at the end.
set_tests_properties(stress PROPERTIES ENVIRONMENT "${private_folders};POCL_DEVICES=pthread basic" COST 1)
add_test(NAME long_stress COMMAND stress_tests [long] CONFIGURATIONS long)
set_tests_properties(long_stress PROPERTIES LABELS long ENVIRONMENT "${private_folders}")
