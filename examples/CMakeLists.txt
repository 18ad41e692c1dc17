foreach(example IN ITEMS cholesky conjugate_gradients convolution_layer first_product multiply)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE gblas_strict)
endforeach()
