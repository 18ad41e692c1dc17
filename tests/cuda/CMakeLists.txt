# The CUDA back end without a GPU: on a mock of CUDA's driver, and beside a toolkit's headers.
add_library(mock_cuda_code OBJECT mock_cuda.cpp)
set_target_properties(mock_cuda_code PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(mock_cuda_code PRIVATE gblas_strict_headers)
target_compile_options(mock_cuda_code PRIVATE -O0)
foreach(age IN ITEMS current old)
  add_library(${age}_mock_cuda SHARED $<TARGET_OBJECTS:mock_cuda_code>)
  set_target_properties(${age}_mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                                    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${age})
endforeach()
file(CONFIGURE OUTPUT old_driver.map CONTENT "{ local: cuCtxGetId; };\n")
target_link_options(old_mock_cuda PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/old_driver.map)

add_executable(cuda_user user.cpp)
target_link_libraries(cuda_user PRIVATE gblas_strict ${CMAKE_DL_LIBS})
target_compile_options(cuda_user PRIVATE -O0)
add_dependencies(cuda_user current_mock_cuda old_mock_cuda mock_nvidia_driver)

add_test(NAME cuda_on_mock
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh $<TARGET_FILE:cuda_user> $<TARGET_FILE_DIR:current_mock_cuda>
                 $<TARGET_FILE_DIR:old_mock_cuda> $<TARGET_FILE_DIR:mock_nvidia_driver>)

find_package(CUDAToolkit 12 QUIET)
if(TARGET CUDA::cuda_driver)
  set(opencl_folders "$<TARGET_PROPERTY:gblas::opencl,INTERFACE_INCLUDE_DIRECTORIES>")
  add_test(NAME cuda_toolkit COMMAND_EXPAND_LISTS
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_toolkit.sh $<TARGET_FILE:cuda_user> $<TARGET_FILE:CUDA::cuda_driver>
                   ${CMAKE_CXX_COMPILER} -I${PROJECT_SOURCE_DIR}/include "-idirafter$<JOIN:${opencl_folders},;-idirafter>"
                   "-isystem$<JOIN:${CUDAToolkit_INCLUDE_DIRS},;-isystem>")
else()
  add_test(NAME cuda_toolkit COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: there is no CUDA toolkit of version 12 or later")
  set_tests_properties(cuda_toolkit PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:")
endif()
