find_package(benchmark REQUIRED)

add_library(gblas_bench_support STATIC conv_case.cpp data.cpp gemm_case.cpp opencl_backend.cpp options.cpp)
target_link_libraries(gblas_bench_support PUBLIC gblas_strict)
gblas_compile_folders_as_one(gblas_bench_support)

add_executable(gblas_bench main.cpp harness.cpp blas_case.cpp blas_check.cpp blas_suites.cpp
  gblas_library.cpp gblas_level1.cpp gblas_level2.cpp gblas_level3.cpp sparse_case.cpp sparse_patterns.cpp)
target_compile_definitions(gblas_bench PRIVATE GBLAS_VERSION="${PROJECT_VERSION}")
target_link_libraries(gblas_bench PRIVATE gblas_bench_support benchmark::benchmark)
# The peers, which join below, stay apart.
gblas_compile_folders_as_one(gblas_bench)
if(benchmark_VERSION VERSION_GREATER_EQUAL 1.8)
  target_compile_definitions(gblas_bench PRIVATE GBLAS_BENCH_TIME_HAS_UNIT)
endif()

add_executable(gblas_first_call first_call.cpp)
target_link_libraries(gblas_first_call PRIVATE gblas_strict)

add_executable(gblas_gemm_sweep gemm_sweep.cpp)
target_link_libraries(gblas_gemm_sweep PRIVATE gblas_bench_support)

# Each peer joins if it is found. -DCMAKE_DISABLE_FIND_PACKAGE_<name>=ON leaves one out.
function(gblas_add_peer name)
  string(TOUPPER ${name} macro)
  message(STATUS "Benchmark peer: ${name}")
  target_sources(gblas_bench PRIVATE peers/${name}.cpp)
  target_compile_definitions(gblas_bench PRIVATE GBLAS_BENCH_${macro})
  target_link_libraries(gblas_bench PRIVATE ${ARGN})
endfunction()

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cublas)
  gblas_add_peer(cublas CUDA::cublas CUDA::cusparse CUDA::cudart_static)
  target_sources(gblas_bench PRIVATE peers/cublas_routines.cpp peers/cusparse.cpp)
endif()

find_package(CLBlast QUIET)
if(TARGET clblast)
  gblas_add_peer(clblast clblast)
endif()

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(openblas QUIET IMPORTED_TARGET openblas)
endif()
if(TARGET PkgConfig::openblas)
  gblas_add_peer(openblas PkgConfig::openblas)
endif()
