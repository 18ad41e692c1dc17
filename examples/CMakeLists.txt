foreach(example IN ITEMS conjugate_gradients first_product multiply)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE gblas_strict)
endforeach()
