cmake_minimum_required(VERSION 3.20)
project(tabbyboost LANGUAGES CXX)

option(TABBYBOOST_PYTHON "Build the Python extension modules" OFF)
option(TABBYBOOST_TESTS "Build the C++ unit tests" OFF)
option(TABBYBOOST_OPENMP "Start threads through OpenMP where the compiler has it" ON)
option(TABBYBOOST_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_library(tabbyboost_settings INTERFACE)
target_include_directories(tabbyboost_settings INTERFACE cpp)
# A fused multiply-add rounds differently, so results would depend on the instruction set. The next
# two flags change no result, and let loops with comparisons and roots vectorise.
target_compile_options(tabbyboost_settings INTERFACE
  -ffp-contract=off -fno-math-errno -fno-trapping-math
  -Wall -Wextra -Wshadow $<$<BOOL:${TABBYBOOST_WERROR}>:-Werror>)

function(glob_sources result)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

glob_sources(core_sources
  cpp/support cpp/data cpp/model cpp/predict cpp/objective cpp/categorical cpp/tree cpp/boosting)
add_library(tabbyboost_core STATIC ${core_sources} cpp/simd/dispatch.cpp)
find_package(Threads REQUIRED)
target_link_libraries(tabbyboost_core PUBLIC tabbyboost_settings Threads::Threads)
if(TABBYBOOST_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(tabbyboost_core PRIVATE OpenMP::OpenMP_CXX)
  endif()
endif()

function(add_kernels isa)
  add_library(kernels_${isa} OBJECT cpp/simd/kernels.cpp)
  target_link_libraries(kernels_${isa} PRIVATE tabbyboost_settings)
  target_compile_definitions(kernels_${isa} PRIVATE TABBYBOOST_ISA=${isa} TABBYBOOST_ISA_NAME="${isa}")
  target_compile_options(kernels_${isa} PRIVATE ${ARGN})
  target_sources(tabbyboost_core PRIVATE $<TARGET_OBJECTS:kernels_${isa}>)
endfunction()

add_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  add_kernels(avx2 -mavx2 -mbmi2)
  add_kernels(avx512 -mavx512bw -mavx512dq -mavx512vl -mbmi2)
  target_compile_definitions(tabbyboost_core PRIVATE TABBYBOOST_X86_KERNELS)
endif()

if(TABBYBOOST_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  glob_sources(binding_sources cpp/bindings)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  target_link_libraries(_core PRIVATE tabbyboost_core)

  set(reader ${CMAKE_CURRENT_SOURCE_DIR}/src/tabbyboost/_input/_objects.pyx)
  add_custom_command(OUTPUT _objects.cpp DEPENDS ${reader}
    COMMAND Python::Interpreter -m cython --cplus ${reader} --output-file _objects.cpp VERBATIM)
  python_add_library(_objects MODULE WITH_SOABI _objects.cpp)

  install(TARGETS _core DESTINATION tabbyboost)
  install(TARGETS _objects DESTINATION tabbyboost/_input)
endif()

if(TABBYBOOST_TESTS)
  enable_testing()
  file(GLOB test_sources CONFIGURE_DEPENDS tests/cpp/test_*.cpp)
  foreach(source ${test_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE tabbyboost_core)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endif()
