# Defines kiln_shader_compiler: glslang and SPIRV-Tools. Only makeshader links it.

find_package(SPIRV-Tools CONFIG QUIET)
find_package(SPIRV-Tools-opt CONFIG QUIET)
find_package(glslang CONFIG QUIET)
if(NOT glslang_FOUND OR glslang_VERSION VERSION_LESS 15 OR NOT SPIRV-Tools-opt_FOUND)
  message(FATAL_ERROR
    "makeshader needs SPIRV-Tools and glslang 15 or later (glslang found: '${glslang_VERSION}'). Add newer "
    "ones to CMAKE_PREFIX_PATH (./dev build in Kiln's checkout installs some in .deps/compiler), or set "
    "KILN_MAKESHADER to the makeshader of an installed Kiln.")
endif()
find_package(SPIRV-Headers CONFIG REQUIRED)

add_library(kiln_shader_compiler INTERFACE)
target_link_libraries(kiln_shader_compiler INTERFACE
  glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits
  SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)

# A conda environment's libraries need the newer C++ runtime that sits beside them.
get_target_property(glslang_library glslang::glslang LOCATION)
cmake_path(GET glslang_library PARENT_PATH glslang_folder)
if(EXISTS ${glslang_folder}/../conda-meta AND EXISTS ${glslang_folder}/libstdc++.so.6)
  target_link_libraries(kiln_shader_compiler INTERFACE ${glslang_folder}/libstdc++.so.6)
  cmake_path(GET glslang_folder PARENT_PATH conda_environment)
  set_target_properties(kiln_shader_compiler PROPERTIES KILN_CONDA_ENVIRONMENT ${conda_environment})
endif()
