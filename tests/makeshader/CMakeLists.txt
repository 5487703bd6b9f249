# These are the tests of the makeshader that this build makes.
if(KILN_MAKESHADER)
  return()
endif()

kiln_add_shaders(example_shaders shaders)

# The tests run makeshader as a program, so they link none of the shader compiler.
add_executable(makeshader_tests
  build_system_test.cpp
  command_test.cpp
  incremental_test.cpp
  manifest_test.cpp
  pack_test.cpp
  shader_test.cpp
  tables_test.cpp
  workspace.cpp)
target_link_libraries(makeshader_tests PRIVATE
  kiln_options kiln_pack_writer example_shaders
  fmt::fmt GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(makeshader_tests PRIVATE
  KILN_CMAKE="${CMAKE_COMMAND}"
  KILN_CMAKE_GENERATOR="${CMAKE_GENERATOR}"
  KILN_MAKESHADER="$<TARGET_FILE:makeshader>"
  KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
gtest_discover_tests(makeshader_tests TEST_PREFIX makeshader. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
