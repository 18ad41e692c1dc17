# What a compiler says of wrong code, and that it says nothing of right code. The sources list the diagnostics.
if(WIN32)
  return()
endif()

function(gblas_add_diagnosis name compiler source)
  set(folders "$<TARGET_PROPERTY:gblas::opencl,INTERFACE_INCLUDE_DIRECTORIES>")
  add_test(NAME ${name} COMMAND_EXPAND_LISTS
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_diagnostics.sh ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${compiler}
                   -I${PROJECT_SOURCE_DIR}/include "-idirafter$<JOIN:${folders},;-idirafter>" ${ARGN})
endfunction()

if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  set(all_errors -ferror-limit=0)
endif()
gblas_add_diagnosis(compile_fail ${CMAKE_CXX_COMPILER} misuse.cpp ${all_errors})
gblas_add_diagnosis(after_windows_h ${CMAKE_CXX_COMPILER} after_windows_h.cpp
                    "-isystem$<JOIN:$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>,$<SEMICOLON>-isystem>")

# g++ has no lifetimebound.
find_program(GBLAS_CLANG NAMES clang++ clang++-19 clang++-14)
if(GBLAS_CLANG)
  gblas_add_diagnosis(dangling_views ${GBLAS_CLANG} dangling_views.cpp)
  gblas_add_diagnosis(compile_fail_in_clang ${GBLAS_CLANG} misuse.cpp -ferror-limit=0)
else()
  add_test(NAME dangling_views COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: clang is not installed")
  set_tests_properties(dangling_views PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:")
endif()
