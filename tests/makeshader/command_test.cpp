// The command line: help, exit statuses and `inspect`.
#include "tests/makeshader/workspace.h"

namespace kiln::makeshader {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

using Command = Workspace;

TEST_F(Command, EachHasHelp) {
  for (const std::string command : {"", "build", "inspect"}) {
    const Outcome outcome = makeshader(command + " --help");
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.output, HasSubstr("makeshader " + command));
  }
}

TEST_F(Command, BadUsageIsStatus2) {
  EXPECT_TRUE(refused(makeshader(""), "subcommand is required"));
  EXPECT_TRUE(refused(makeshader("build"), "--output is required"));
  EXPECT_TRUE(refused(makeshader("build -o x.pack -j 0"), "--jobs"));
  EXPECT_TRUE(refused(makeshader("build nowhere -o x.pack"), "nowhere: error: there is no such folder"));
  EXPECT_TRUE(refused(makeshader("build shaders/example -o x.pack"), "no */manifest.toml here"));
}

TEST_F(Command, AnOutputThatCannotBeWrittenIsStatus1) {
  const Outcome outcome = makeshader("build -o shaders");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, HasSubstr("cannot write shaders"));
  EXPECT_TRUE(std::filesystem::exists(path("shaders/example/sum.comp")));
}

TEST_F(Command, AFailedBuildRemovesOnlyPacks) {
  write("notes.txt", "not a pack");
  EXPECT_TRUE(refused(makeshader("build nowhere -o notes.txt"), "no such folder"));
  EXPECT_EQ(read("notes.txt"), "not a pack");
}

TEST_F(Command, InspectListsVariantsAndCountsSharedModules) {
  add_kernel("void main() { y_u32[0] = 1; }", "variants = { one = {}, same = {} }");
  ASSERT_TRUE(succeeded(build()));
  const Outcome outcome = makeshader("inspect out/shaders.pack");
  EXPECT_THAT(outcome.output,
              ContainsRegex("sum_weights.subgroup +spirv +[0-9]+ +[0-9]+  subgroup_arithmetic"));
  EXPECT_THAT(outcome.output, HasSubstr("5 variants, 4 distinct modules"));
}

TEST_F(Command, InspectSaysWhatIsWrongWithAFile) {
  ASSERT_TRUE(succeeded(build()));
  write("cut.pack", read("out/shaders.pack").substr(0, 100));
  EXPECT_TRUE(refused(makeshader("inspect cut.pack"), "cut.pack: error: shader pack is cut short"));
  EXPECT_TRUE(refused(makeshader("inspect shaders/example/sum.comp"), "not a shader pack"));
  EXPECT_TRUE(refused(makeshader("inspect gone.pack"), "gone.pack: error: cannot read"));
  EXPECT_TRUE(refused(makeshader("inspect shaders"), "shaders: error: cannot read"));
}

}  // namespace
}  // namespace kiln::makeshader
