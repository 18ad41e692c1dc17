foreach(example IN ITEMS first_product multiply)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE gblas_strict)
endforeach()
