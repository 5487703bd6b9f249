# The host tests as one program, for a build with KILN_SANITIZE. Sanitizers see nothing of what a shader does,
# so the tests that sweep kernels are left out.

set(tests ${PROJECT_SOURCE_DIR}/tests)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${tests}/library/*.c ${tests}/library/*.cpp)
list(FILTER sources EXCLUDE REGEX "/conformance/.*_test\\.cpp$")
kiln_add_test_program(kiln_host_tests ${sources} ${tests}/makeshader/pack_test.cpp)
target_link_libraries(kiln_host_tests PRIVATE
  kiln_bench kiln_deps::vulkan kiln_dispatchers kiln_pack_writer nlohmann_json::nlohmann_json)

if(KILN_SANITIZE STREQUAL address)
  foreach(reader case_test llm_checkpoint_test llm_fixtures safetensors_test)
    target_sources(kiln_host_tests PRIVATE ${tests}/bench/${reader}.cpp)
  endforeach()
endif()

# Unoptimised files spend most of their time on headers.
set(headers
  <algorithm> <array> <cmath> <filesystem> <fmt/format.h> <functional> <map> <memory> <mutex> <optional> <span>
  <string> <vector>)
list(TRANSFORM headers REPLACE "<(.*)>" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
foreach(target kiln_bench kiln_dispatchers kiln_host kiln_host_tests)
  target_precompile_headers(${target} PRIVATE ${headers})
endforeach()
target_precompile_headers(kiln_host_tests PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<gmock/gmock.h$<ANGLE-R>>")

gtest_discover_tests(kiln_host_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  TEST_FILTER -*coopmat*
  PROPERTIES ENVIRONMENT KILN_TEST_VALIDATE=0)
