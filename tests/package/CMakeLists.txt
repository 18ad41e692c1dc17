# A user's project. consume.cmake builds it both ways.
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

add_executable(consumer ../../examples/first_product.cpp)
target_link_libraries(consumer PRIVATE gblas::gblas)
enable_testing()
add_test(NAME consumer COMMAND consumer)
