cmake_minimum_required(VERSION 3.25)
set(parent_version "${CMAKE_PROJECT_VERSION}")
project(kiln VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "GPU kernels for on-device inference, behind a C API")

# project() gives its version to a parent that has none.
if(NOT PROJECT_IS_TOP_LEVEL AND parent_version STREQUAL "")
  foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()

option(KILN_WERROR "Treat compiler warnings as errors" OFF)
option(KILN_BUILD_CLI "Build the kiln program" ${PROJECT_IS_TOP_LEVEL})
option(KILN_BUILD_TESTS "Build the tests, and with them the kiln program" ${PROJECT_IS_TOP_LEVEL})
option(KILN_INSTALL "Add Kiln's files to the install" ${PROJECT_IS_TOP_LEVEL})
set(KILN_SANITIZE "" CACHE STRING "address (with undefined) or thread: builds the host tests for that sanitizer")
set(KILN_MAKESHADER "" CACHE FILEPATH "A makeshader that runs on the build host; empty builds one")

include(cmake/toolchain_checks.cmake)
include(cmake/options.cmake)
include(cmake/dependencies.cmake)
include(cmake/shaders.cmake)

add_subdirectory(makeshader/pack)
if(NOT KILN_MAKESHADER)
  add_subdirectory(makeshader)
endif()

kiln_add_shader_tables(kiln_shaders shaders)
target_link_libraries(kiln_shaders PUBLIC kiln_pack PRIVATE kiln_options)
add_subdirectory(dispatchers)
add_subdirectory(pipeline_cache)
add_subdirectory(host)
include(cmake/libraries.cmake)

if(KILN_BUILD_CLI OR KILN_BUILD_TESTS)
  kiln_find_package(nlohmann_json 3.10 nlohmann_json::nlohmann_json nlohmann-json3-dev)
  add_subdirectory(bench)
endif()

if(KILN_BUILD_TESTS)
  kiln_find_package(GTest 1.12 GTest::gmock "libgtest-dev libgmock-dev")
  include(GoogleTest)
  enable_testing()
  add_subdirectory(tests)
endif()

if(KILN_INSTALL)
  include(cmake/install.cmake)
endif()
if(KILN_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/packages.cmake)
endif()
