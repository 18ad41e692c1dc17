# One real and one complex type, of different precisions: the other two differ only in their type's name.
add_test(NAME special_values
         COMMAND ${GBLAS_SYSTEM_PYTHON} ${CMAKE_CURRENT_LIST_DIR}/special_values.py $<TARGET_FILE:gblas_blas>
                 ${system}/blas/libblas.so.3 ${PROJECT_SOURCE_DIR}/docs/accuracy.md sz)
# The reference would take such a call, and agree with itself.
set_tests_properties(special_values PROPERTIES FAIL_REGULAR_EXPRESSION "failed on the device")
