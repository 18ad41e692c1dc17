# All of these have the label drop_ins. Those that run Debian's programs skip where these are not installed.
find_program(GBLAS_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
set(libraries ${PROJECT_BINARY_DIR}/lib)
set(system /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
set(suites ${GBLAS_SYSTEM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/outside_suites.py)

add_executable(blas_tests blas.cpp)
target_link_libraries(blas_tests PRIVATE gblas_test_main gblas_blas)
# PoCL then has buffers small enough for a test to outgrow.
add_test(NAME blas_tests COMMAND ${CMAKE_COMMAND} -E env POCL_MEMORY_LIMIT=1 GBLAS_HOST_BLAS=off $<TARGET_FILE:blas_tests>)

foreach(letter IN ITEMS s d c z)
  foreach(level IN ITEMS 1 2 3)
    foreach(program IN ITEMS xblat${level}${letter} x${letter}cblat${level})
      add_test(NAME netlib_${program} COMMAND ${suites} netlib ${libraries} ${system}/blas/${program})
    endforeach()
  endforeach()
  add_test(NAME netlib_xblat3${letter}_split COMMAND ${suites} netlib_by_residues ${libraries} ${system}/blas/xblat3${letter})
  add_test(NAME lapack_xlintst${letter}_split COMMAND ${suites} lapack_by_residues ${libraries} ${system}/lapack/xlintst${letter})
  add_test(NAME lapack_xlintst${letter} COMMAND ${suites} lapack ${libraries} ${system}/lapack/xlintst${letter} ${system}/blas)
endforeach()

add_test(NAME blas_symbols COMMAND ${suites} blas_symbols ${libraries} ${system}/blas/libblas.so.3)
foreach(script IN ITEMS blas_alignment blas_fork blas_newest blas_variables lapack_rules)
  add_test(NAME ${script} COMMAND ${GBLAS_SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script}.py ${libraries} ${system})
endforeach()
add_test(NAME drop_in_names
         COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/names
                 -DLIBDIR=${CMAKE_INSTALL_LIBDIR} -DCOMPILER=${CMAKE_CXX_COMPILER} -P ${CMAKE_CURRENT_SOURCE_DIR}/names.cmake)

add_test(NAME numpy COMMAND ${GBLAS_SYSTEM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/numpy_check.py ${libraries} ${system}/lapack)

include(special_values.cmake)

if(TARGET scalapack_product)
  add_test(NAME scalapack COMMAND mpirun --allow-run-as-root --oversubscribe -np 2 --mca btl self,vader -x GBLAS_LOG=1
                                  -x GBLAS_OFFLOAD=always -x LD_PRELOAD=$<TARGET_FILE:gblas_blas> $<TARGET_FILE:scalapack_product>)
  set_tests_properties(scalapack PROPERTIES PASS_REGULAR_EXPRESSION "[1-9][0-9]* on the device.*[1-9][0-9]* on the device"
                                            FAIL_REGULAR_EXPRESSION "wrong|non-zero")
endif()

if(TARGET gblas_clblast)
  find_library(GBLAS_CLBLAST_LIBRARY clblast)
  add_executable(clblast_tests)
  gblas_compile_as_one(clblast_tests all clblast.cpp clblast_arguments.cpp clblast_order.cpp)
  target_link_libraries(clblast_tests PRIVATE gblas_test_main gblas_clblast ${CMAKE_DL_LIBS})
  target_compile_definitions(clblast_tests PRIVATE GBLAS_CLBLAST_LIBRARY="${GBLAS_CLBLAST_LIBRARY}")
  add_test(NAME clblast_tests COMMAND clblast_tests)
  add_test(NAME clblast_symbols COMMAND ${suites} symbols ${libraries} ${GBLAS_CLBLAST_INCLUDE_DIR} ${GBLAS_CLBLAST_LIBRARY})
  if(TARGET gblas-tune)
    add_test(NAME report_knows_the_drop_in
             COMMAND ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${libraries}/gblas_clblast $<TARGET_FILE:gblas-tune> --report
                     --family=update --type=f32)
    set_tests_properties(report_knows_the_drop_in PROPERTIES PASS_REGULAR_EXPRESSION "that name is gblas's drop-in")
  endif()
  file(STRINGS clblast_passes.txt rows)
  foreach(row IN LISTS rows)
    string(REGEX MATCH "^[^ ]+" name ${row})
    add_test(NAME clblast_${name} COMMAND ${suites} clblast ${libraries} /usr/bin/clblast_test_${name})
  endforeach()
endif()

add_custom_target(drop_in_tests)
foreach(program IN ITEMS blas_tests clblast_tests gblas_lapack scalapack_product gblas-tune)
  if(TARGET ${program})
    add_dependencies(drop_in_tests ${program})
  endif()
endforeach()

get_property(added_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${added_tests} PROPERTIES LABELS drop_ins SKIP_REGULAR_EXPRESSION "SKIPPED:" ENVIRONMENT "${private_folders}")
