// The modules in cmake/, each driven from a small project of its own.
#include <fmt/format.h>

#include "tests/makeshader/workspace.h"

namespace kiln::makeshader {
namespace {

using testing::HasSubstr;

class BuildSystem : public Workspace {
 protected:
  Outcome configure(const std::string& languages, const std::string& commands,
                    const std::string& options) const {
    write("CMakeLists.txt",
          fmt::format("cmake_minimum_required(VERSION 3.25)\nproject(user {})\nset(kiln \"{}\")\n{}",
                      languages, KILN_SOURCE_DIR, commands));
    return shell("'" KILN_CMAKE "' -G '" KILN_CMAKE_GENERATOR "' -B build " + options);
  }

  Outcome make() const { return shell("'" KILN_CMAKE "' --build build"); }

  // Builds the project; its program must then hold the pack of the shaders as they are now.
  void expect_program_is_current() const {
    ASSERT_TRUE(succeeded(make()));
    ASSERT_TRUE(succeeded(makeshader("build -o expected.pack")));
    EXPECT_TRUE(shell("build/print_pack").output == read("expected.pack"));
  }
};

TEST_F(BuildSystem, AnEditedShaderReachesTheProgramWhateverItsFileTime) {
  write("main.cpp", R"(#include <cstdio>
    #include "generated/shaders.h"
    int main() { for (std::byte b : kiln::shaders::embedded_pack()) std::putchar(static_cast<int>(b)); })");
  ASSERT_TRUE(succeeded(configure("CXX", R"(
    set(CMAKE_CXX_STANDARD 20)
    include_directories("${kiln}")
    add_library(kiln_options INTERFACE)
    add_library(kiln_pack INTERFACE)
    include("${kiln}/cmake/shaders.cmake")
    kiln_add_shaders(user_shaders shaders)
    add_executable(print_pack main.cpp)
    target_link_libraries(print_pack user_shaders))",
                                  "-DKILN_MAKESHADER='" KILN_MAKESHADER "'")));
  expect_program_is_current();

  edit("shaders/common/weights.h", "+ p.offset", "- p.offset");
  expect_program_is_current();

  edit("shaders/common/weights.h", "- p.offset", "- p.broken");
  const Outcome broken = make();
  EXPECT_NE(broken.status, 0);
  EXPECT_THAT(broken.output, HasSubstr("shaders/common/weights.h:3: error"));

  edit("shaders/common/weights.h", "- p.broken", "* p.offset");
  add_kernel("void main() {}");
  expect_program_is_current();
}

TEST_F(BuildSystem, AnOldGlslangFailsTheConfigure) {
  write("old/glslang-config.cmake", "");
  write("old/glslang-config-version.cmake", "set(PACKAGE_VERSION 12.0.0)");
  const Outcome outcome =
      configure("NONE", R"(include("${kiln}/cmake/shader_compiler.cmake"))", "-Dglslang_DIR=\"$PWD/old\"");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.output, HasSubstr("glslang 15 or later"));
  EXPECT_THAT(outcome.output, HasSubstr("12.0.0"));
}

TEST_F(BuildSystem, ACrossBuildAsksForTheHostsMakeshader) {
  const Outcome outcome =
      configure("NONE", R"(include("${kiln}/cmake/shaders.cmake"))", "-DCMAKE_SYSTEM_NAME=Generic");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.output, HasSubstr("-DKILN_MAKESHADER="));
}

}  // namespace
}  // namespace kiln::makeshader
