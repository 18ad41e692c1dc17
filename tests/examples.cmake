# The example shows what a user sees when the environment is wrong, or asks for the log.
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
  gblas_add_example_run(example_with_no_platform
                        "--unset=OCL_ICD_FILENAMES;OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/no_vendors"
                        "no OpenCL platform is installed, or its driver failed to load")
endif()
foreach(example IN ITEMS cholesky conjugate_gradients convolution_layer first_product)
  add_test(NAME example_${example} COMMAND ${example})
endforeach()
# These are solved long before the first look at the residual.
foreach(side IN ITEMS 1 2 3)
  add_test(NAME example_conjugate_gradients_on_${side} COMMAND conjugate_gradients ${side})
endforeach()
