# Kiln as its users get it. These tests build whole projects, so ctest runs them only with -C Package, as
# `./dev test-package` does.
if(NOT KILN_INSTALL OR NOT PROJECT_IS_TOP_LEVEL OR KILN_MAKESHADER)
  return()
endif()

function(add_package_test script name)
  add_test(NAME package.${name} CONFIGURATIONS Package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${name})
  set_tests_properties(package.${name} PROPERTIES ${ARGN} LABELS package
    ENVIRONMENT "KILN_BUILD_DIR=${PROJECT_BINARY_DIR};KILN_VERSION=${PROJECT_VERSION}")
endfunction()

add_package_test(installed.sh make_archives FIXTURES_SETUP archives)
foreach(name IN ITEMS
    libraries_are_small_and_sealed
    deb_names_its_dependencies
    examples_build_with_cmake
    examples_build_with_pkg_config
    programs_run_from_the_install
    a_backend_builds_its_own_shaders
    the_library_can_be_unloaded)
  add_package_test(installed.sh ${name} FIXTURES_REQUIRED archives)
endforeach()

# These compile the library again, so they start first.
add_package_test(subproject.sh examples_build_from_a_git_url COST 200)
add_package_test(subproject.sh a_subdirectory_cross_compiles COST 100)

# The scripts' own builds are the ones that run. This one is for the warnings and for clang-tidy.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp ${PROJECT_SOURCE_DIR}/examples/*.c ${PROJECT_SOURCE_DIR}/examples/*.cpp)
list(FILTER sources EXCLUDE REGEX /CMakeFiles/)
add_library(kiln_package_programs OBJECT ${sources})
target_include_directories(kiln_package_programs SYSTEM PRIVATE ${KILN_VULKAN_INCLUDE_DIR})
target_link_libraries(kiln_package_programs PRIVATE example_shaders kiln_options)
