#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <string>

namespace kiln::makeshader {

struct Outcome {
  int status = 0;
  std::string output;  // both streams
};

testing::AssertionResult succeeded(const Outcome& outcome);

// Exit status 2, with `message` somewhere in the output.
testing::AssertionResult refused(const Outcome& outcome, const std::string& message);

// A scratch folder to run makeshader in. It starts with the example shaders under shaders/; every path is
// relative to it.
class Workspace : public testing::Test {
 public:
  Workspace();
  ~Workspace() override;

 protected:
  std::filesystem::path path(const std::string& file) const { return folder_ / file; }
  std::string read(const std::string& file) const;
  void write(const std::string& file, const std::string& contents) const;

  // Replaces the first `from`, which must be there, and leaves the file's time as it was.
  void edit(const std::string& file, const std::string& from, const std::string& to) const;

  // Adds shaders/extra/, with one kernel `extra` that writes the buffer `y`. `body` starts on line 3 of its
  // source, and `settings` on line 4 of its manifest.
  void add_kernel(const std::string& body, const std::string& settings = "") const;

  Outcome shell(const std::string& command) const;
  Outcome makeshader(const std::string& arguments) const;

  // Builds shaders/ into out/shaders.pack and out/generated/, through the cache out/cache/.
  Outcome build() const;

  // Builds, which must succeed, and returns how many variants the cache did not supply.
  int compiled_by_build() const;

  // What `makeshader inspect --json` says of a variant in out/shaders.pack.
  nlohmann::json inspect(const std::string& variant) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace kiln::makeshader
