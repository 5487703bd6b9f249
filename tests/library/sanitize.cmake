# Makes kiln_library_tests the host tests, for a build with KILN_SANITIZE.

target_sources(kiln_library_tests PRIVATE ../makeshader/pack_test.cpp)
if(KILN_SANITIZE STREQUAL address)
  foreach(reader case_test llm_checkpoint_test llm_fixtures safetensors_test)
    target_sources(kiln_library_tests PRIVATE ../bench/${reader}.cpp)
  endforeach()
endif()

# Unoptimised files spend most of their time on headers.
function(precompile target)
  foreach(header IN ITEMS algorithm array cmath fmt/core.h functional map memory optional span vector ${ARGN})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()
precompile(kiln_dispatchers)
precompile(kiln_host mutex)
precompile(kiln_bench filesystem fmt/format.h)
precompile(kiln_library_tests filesystem fmt/format.h gmock/gmock.h)

# A sanitizer sees nothing of what a shader does, so sweeps of kernels would add only time.
set(left_out Conformance/* DeviceKernels.* *oopmat* *.MatrixKernels* *.AVocabularyOf*)
list(JOIN left_out : left_out)
gtest_discover_tests(kiln_library_tests TEST_FILTER -${left_out} NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES ENVIRONMENT KILN_TEST_VALIDATE=0)
