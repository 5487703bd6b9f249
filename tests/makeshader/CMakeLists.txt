# These are the tests of the makeshader that this build makes.
if(KILN_MAKESHADER)
  return()
endif()

kiln_add_shader_tables(example_shaders shaders)
target_link_libraries(example_shaders PUBLIC kiln_pack PRIVATE kiln_options)

# The tests run makeshader as a program, so they link none of the shader compiler.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
kiln_add_test_program(makeshader_tests ${sources})
target_link_libraries(makeshader_tests PRIVATE
  example_shaders kiln_pack_writer nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(makeshader_tests PRIVATE
  KILN_CMAKE="${CMAKE_COMMAND}"
  KILN_CMAKE_GENERATOR="${CMAKE_GENERATOR}"
  KILN_MAKESHADER="$<TARGET_FILE:makeshader>"
  KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
gtest_discover_tests(makeshader_tests TEST_PREFIX makeshader. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
