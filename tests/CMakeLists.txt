# kiln_add_test_program(<target> <source>...)
function(kiln_add_test_program target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE kiln_fmt kiln_options GTest::gmock GTest::gtest_main)
  # Optimising GoogleTest's macros would take longer than running them.
  list(FILTER ARGN INCLUDE REGEX "_test\\.cpp$")
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -O0)
endfunction()

add_subdirectory(bench)
add_subdirectory(library)
add_subdirectory(makeshader)
