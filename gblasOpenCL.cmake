# Defines gblas::opencl from the ICD loader and CLHPP, or else GBLAS_OPENCL_COMPLAINT.
# The build and the installed package both include it. It sets no OpenCL version: that is the user's choice.
if(TARGET gblas::opencl)
  return()
endif()

find_package(OpenCL QUIET)
find_package(Threads QUIET)
find_path(GBLAS_CLHPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
if(NOT OpenCL_FOUND OR NOT GBLAS_CLHPP_INCLUDE_DIR)
  set(GBLAS_OPENCL_COMPLAINT "gblas needs the OpenCL ICD loader and OpenCL-CLHPP (CL/opencl.hpp). \
On Debian and Ubuntu they are ocl-icd-opencl-dev and opencl-clhpp-headers. On Windows, Khronos's OpenCL SDK has both. \
macOS has its own OpenCL, and needs only CLHPP. Add their folder to CMAKE_PREFIX_PATH.")
  return()
endif()

add_library(gblas::opencl INTERFACE IMPORTED GLOBAL)
target_include_directories(gblas::opencl INTERFACE ${GBLAS_CLHPP_INCLUDE_DIR} ${OpenCL_INCLUDE_DIRS})
target_link_libraries(gblas::opencl INTERFACE ${OpenCL_LIBRARIES} ${CMAKE_THREAD_LIBS_INIT})
