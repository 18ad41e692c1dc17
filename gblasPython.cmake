# The Python package, which pyproject.toml builds. Only gblas's own build uses this file.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The extension is the package's __init__, so there is no Python code to keep in step with it.
set(python_folder ${PROJECT_BINARY_DIR}/python)
file(CONFIGURE OUTPUT gblas_python.cpp CONTENT "#include <gblas/compat/python/module.hpp>\n")
nanobind_add_module(gblas_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN gblas ${PROJECT_BINARY_DIR}/gblas_python.cpp)
target_link_libraries(gblas_python PRIVATE gblas_strict ${CMAKE_DL_LIBS})
target_compile_definitions(gblas_python PRIVATE GBLAS_PYTHON_VERSION="${PROJECT_VERSION}")
set_target_properties(gblas_python PROPERTIES OUTPUT_NAME __init__ LIBRARY_OUTPUT_DIRECTORY $<1:${python_folder}/gblas>)
# nanobind's own sources compile four times as fast in one piece, and are not ours to lint.
get_target_property(nanobind_library gblas_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
set_target_properties(${nanobind_library} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                                     EXPORT_COMPILE_COMMANDS OFF)
if(SKBUILD)
  # The process may have another gblas of its own.
  set_target_properties(gblas_compiled PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endif()

# The names that the signatures use, which exist only for type checkers.
file(CONFIGURE OUTPUT stub_names.txt @ONLY CONTENT [=[
^gblas\.__prefix__$:
    \from typing import Any, Literal, Protocol, SupportsComplex, SupportsFloat, TypeAlias, TypeVar

    class _DLPackArray(Protocol):
        def __dlpack_device__(self) -> object: ...

    class _PyOpenCLArray(Protocol):
        @property
        def base_data(self) -> object: ...

    class _SparseMatrix(Protocol):
        @property
        def nnz(self) -> int: ...

    _Kind = TypeVar("_Kind", covariant=True)
    _Base = TypeVar("_Base", covariant=True)
    _Array: TypeAlias = _DLPackArray | _PyOpenCLArray
    _ArrayT = TypeVar("_ArrayT", bound=_Array)
    _BaseT = TypeVar("_BaseT", bound=_Array | _SparseMatrix | QuantizedMatrix)
    _Dense: TypeAlias = _Array | View[Literal["general"], _Array]
    _DenseOf: TypeAlias = _ArrayT | View[Literal["general"], _ArrayT]
    _FactorOf: TypeAlias = _ArrayT | View[Literal["general", "dequantized"], _ArrayT]
    _Quantized: TypeAlias = QuantizedMatrix | View[Literal["general"], QuantizedMatrix]
    _Factor: TypeAlias = _FactorOf[_Array] | _Quantized
    _Sparse: TypeAlias = (
        _SparseMatrix | View[Literal["general", "symmetric", "hermitian", "triangular"], _SparseMatrix]
    )
    _Coefficient: TypeAlias = complex | SupportsFloat | SupportsComplex | _Array
    _Activation: TypeAlias = Literal["none", "relu", "gelu", "silu", "gelu_tanh"]
    _Math: TypeAlias = Literal["standard", "split", "tf32"]
    _Uplo: TypeAlias = Literal["upper", "lower"]
    _Diag: TypeAlias = Literal["non_unit", "unit"]
    _Layout: TypeAlias = Literal["col_major", "row_major"]

    __version__: str

^gblas\.LinAlgError$:
    class LinAlgError(ValueError):
        \doc

        column: int
        item: tuple[int, ...]

^gblas\.sparse\.__prefix__$:
    \from gblas import _Coefficient, _Dense, _Sparse
]=])
set(package ${python_folder}/gblas)
set(stub_sources PYTHON_PATH ${python_folder} PATTERN_FILE ${PROJECT_BINARY_DIR}/stub_names.txt DEPENDS gblas_python)
nanobind_add_stub(gblas_stub MODULE gblas OUTPUT ${package}/__init__.pyi MARKER_FILE ${package}/py.typed ${stub_sources})
nanobind_add_stub(gblas_sparse_stub MODULE gblas.sparse OUTPUT ${package}/sparse.pyi ${stub_sources})

install(TARGETS gblas_python LIBRARY DESTINATION gblas COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${package}/__init__.pyi ${package}/sparse.pyi ${package}/py.typed DESTINATION gblas COMPONENT python
        EXCLUDE_FROM_ALL)
