include(${PROJECT_SOURCE_DIR}/cmake/shader_compiler.cmake)
find_package(tomlplusplus 3.3 CONFIG REQUIRED)

add_executable(makeshader
  build.cpp
  compile/cache.cpp
  compile/compile.cpp
  compile/contract.cpp
  compile/glsl.cpp
  compile/interface_header.cpp
  compile/optimise.cpp
  compile/reflect.cpp
  feature_rules.cpp
  files.cpp
  generate/embedded_pack.cpp
  generate/tables.cpp
  inspect.cpp
  main.cpp
  manifest/declarations.cpp
  manifest/model.cpp
  manifest/names.cpp
  manifest/read.cpp
  manifest/section.cpp)
target_link_libraries(makeshader PRIVATE
  kiln_options kiln_pack_writer kiln_shader_compiler
  CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads tomlplusplus::tomlplusplus)
