cmake_minimum_required(VERSION 3.25)
project(kiln VERSION 0.1.0 LANGUAGES C CXX)

option(KILN_WERROR "Treat compiler warnings as errors" OFF)
option(KILN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
set(KILN_MAKESHADER "" CACHE FILEPATH "A makeshader that runs on the build host; empty builds one")

include(cmake/options.cmake)
include(cmake/dependencies.cmake)
include(cmake/shaders.cmake)

add_subdirectory(makeshader/pack)
if(NOT KILN_MAKESHADER)
  add_subdirectory(makeshader)
endif()

kiln_add_shaders(kiln_shaders shaders)
add_subdirectory(dispatchers)
add_subdirectory(pipeline_cache)
add_subdirectory(host)
add_subdirectory(bench)

if(KILN_BUILD_TESTS)
  find_package(GTest 1.12 CONFIG REQUIRED)
  include(GoogleTest)
  enable_testing()
  add_subdirectory(tests)
endif()
