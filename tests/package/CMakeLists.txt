# A user's project. consume.cmake builds it with each way of getting gblas, and it uses both modes.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(GBLAS_URL)
  include(FetchContent)
  FetchContent_Declare(gblas GIT_REPOSITORY ${GBLAS_URL} GIT_TAG ${GBLAS_COMMIT})
  FetchContent_MakeAvailable(gblas)
else()
  find_package(gblas 0.1 REQUIRED)
endif()

foreach(dependency IN ITEMS Eigen3 Catch2 benchmark)
  if(DEFINED ${dependency}_DIR)
    message(FATAL_ERROR "gblas looked for ${dependency}")
  endif()
endforeach()

enable_testing()
foreach(mode IN ITEMS gblas compiled)
  add_executable(on_${mode} ../../examples/first_product.cpp)
  target_link_libraries(on_${mode} PRIVATE gblas::${mode})
  add_test(NAME on_${mode} COMMAND on_${mode})
endforeach()

# A library of the user's may pass the compiled one on, also when it is exported.
add_library(passes_on INTERFACE)
target_link_libraries(passes_on INTERFACE gblas::compiled)
install(TARGETS passes_on EXPORT consumer)
install(EXPORT consumer DESTINATION lib/cmake/consumer)
