find_package(benchmark REQUIRED)

add_library(gblas_bench_support STATIC)
gblas_compile_as_one(gblas_bench_support all common/data.cpp common/queue_backend.cpp common/options.cpp
                     common/contest.cpp convolution/case.cpp gemm/case.cpp blas/case.cpp mixed/draw.cpp)
target_include_directories(gblas_bench_support PUBLIC .)
target_link_libraries(gblas_bench_support PUBLIC gblas_strict)

# The peers, which join below, stay apart.
add_executable(gblas_bench)
gblas_compile_as_one(gblas_bench all main.cpp common/harness.cpp blas/check.cpp blas/suites.cpp
                     ours/library.cpp ours/level1.cpp ours/level2.cpp ours/level3.cpp sparse/case.cpp sparse/patterns.cpp
                     mixed/suite.cpp)
target_compile_definitions(gblas_bench PRIVATE GBLAS_VERSION="${PROJECT_VERSION}")
target_link_libraries(gblas_bench PRIVATE gblas_bench_support benchmark::benchmark)
if(benchmark_VERSION VERSION_GREATER_EQUAL 1.8)
  target_compile_definitions(gblas_bench PRIVATE GBLAS_BENCH_TIME_HAS_UNIT)
endif()

add_executable(gblas_first_call tools/first_call.cpp)
target_link_libraries(gblas_first_call PRIVATE gblas_strict)

add_library(gblas_narrow_cases STATIC)
gblas_compile_as_one(gblas_narrow_cases all narrow/case.cpp narrow/ours.cpp)
target_link_libraries(gblas_narrow_cases PUBLIC gblas_bench_support)

add_executable(gblas_gemm_sweep tools/gemm_sweep.cpp)
target_link_libraries(gblas_gemm_sweep PRIVATE gblas_narrow_cases)

add_executable(gblas_around_gemm)
gblas_compile_as_one(gblas_around_gemm all around/main.cpp around/products.cpp around/streams.cpp)
target_link_libraries(gblas_around_gemm PRIVATE gblas_bench_support)

add_executable(gblas_narrow)
gblas_compile_as_one(gblas_narrow all narrow/main.cpp narrow/referee.cpp narrow/tables.cpp narrow/suite.cpp)
target_link_libraries(gblas_narrow PRIVATE gblas_narrow_cases)

add_executable(gblas_factor lapack/main.cpp)
target_link_libraries(gblas_factor PRIVATE gblas_bench_support)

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
  gblas_add_peer(cublas CUDA::cublas CUDA::cublasLt CUDA::cusparse CUDA::cudart_static)
  target_sources(gblas_bench PRIVATE peers/cublas_routines.cpp peers/cublaslt.cpp peers/cusparse.cpp)
  target_sources(gblas_around_gemm PRIVATE around/nvidia.cpp)
  target_compile_definitions(gblas_around_gemm PRIVATE GBLAS_BENCH_CUBLAS)
  target_link_libraries(gblas_around_gemm PRIVATE CUDA::cublas CUDA::cudart_static)
  target_sources(gblas_narrow PRIVATE narrow/nvidia.cpp)
  target_compile_definitions(gblas_narrow PRIVATE GBLAS_BENCH_CUBLAS)
  target_link_libraries(gblas_narrow PRIVATE CUDA::cublas CUDA::cublasLt CUDA::cudart_static)
  add_executable(gblas_graph_step tools/graph_step.cpp)
  target_link_libraries(gblas_graph_step PRIVATE gblas_strict CUDA::cublas CUDA::cusparse CUDA::cudart_static)
endif()

if(TARGET CUDA::cusolver)
  target_sources(gblas_factor PRIVATE lapack/nvidia.cpp)
  target_compile_definitions(gblas_factor PRIVATE GBLAS_BENCH_CUSOLVER)
  target_link_libraries(gblas_factor PRIVATE CUDA::cusolver CUDA::cublas CUDA::cudart_static)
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
