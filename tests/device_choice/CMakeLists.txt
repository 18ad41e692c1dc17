# Which device a program gets, through the real ICD loader and mock drivers.
add_library(mock_driver SHARED mock_driver.cpp)
add_library(mock_nvidia_driver SHARED mock_driver.cpp)
target_compile_definitions(mock_nvidia_driver PRIVATE GBLAS_MOCKS_NVIDIA)
set_target_properties(mock_nvidia_driver PROPERTIES OUTPUT_NAME nvidia-opencl SOVERSION 1 EXPORT_COMPILE_COMMANDS OFF
                                                    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/nvidia)
add_executable(device_probe probe.cpp)
foreach(target IN ITEMS mock_driver mock_nvidia_driver device_probe)
  target_link_libraries(${target} PRIVATE gblas_strict_headers)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

add_test(NAME device_choice COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh $<TARGET_FILE:device_probe>
                                    $<TARGET_FILE:mock_driver> $<TARGET_FILE_DIR:mock_nvidia_driver>)
