#include "bench/data/safetensors.h"

#include "tests/bench/helpers.h"

namespace kiln::bench {
namespace {

std::string file_with(const std::string& header, size_t data_size) {
  const uint64_t size = header.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof size) + header +
         std::string(data_size, '\0');
}

std::string file_with_tensor(const std::string& dtype, const std::string& shape, const std::string& offsets) {
  return file_with(
      fmt::format(R"({{"t":{{"dtype":{},"shape":{},"data_offsets":{}}}}})", dtype, shape, offsets), 8);
}

TEST(Safetensors, ReadsBackEveryTypeThatItWrites) {
  const TemporaryFolder folder;
  Tensors tensors;
  for (const ElementType type : {kF16, kF32, kBF16, kU8, kI32}) {
    tensors[type_name(type)] = tensor_of(type, {1, 3}, {1, 2, 200});
  }
  write_safetensors(folder.path("a"), {{"key", "value"}}, tensors);

  const SafetensorsFile file(folder.path("a"));
  EXPECT_EQ(file.metadata(), (Metadata{{"key", "value"}}));
  for (const auto& [name, written] : tensors) {
    const Tensor read = file.read(name);
    EXPECT_EQ(read.type(), written.type());
    EXPECT_EQ(read.shape(), written.shape());
    EXPECT_EQ(read.at(2), 200);
  }
}

TEST(Safetensors, RefusesHeadersThatLie) {
  const std::string whole = R"({"dtype":"U8","shape":[8],"data_offsets":[0,8]})";
  const std::pair<std::string, const char*> broken[] = {
      {"", "only 0 bytes"},
      {std::string(16, '\xff'), "header claims"},
      {file_with("{\"t\":", 0), "not a JSON object"},
      {file_with("[]", 0), "not a JSON object"},
      {file_with("{\"t\":" + std::string(100000, '[') + std::string(100000, ']') + "}", 0), "dtype"},
      {file_with(R"({"__metadata__":{"bits":4}})", 0), "names to strings"},
      {file_with(R"({"a":)" + whole + R"(,"b":)" + whole + "}", 8), "overlap"},
      {file_with_tensor("7", "[2]", "[0,8]"), "dtype must be a string"},
      {file_with_tensor("\"F32\"", "[3]", "[0,8]"), "takes 12 bytes"},
      {file_with_tensor("\"F32\"", "[-2]", "[0,8]"), "whole numbers"},
      {file_with_tensor("\"F32\"", "[4]", "[0,16]"), "within the file's 8 bytes"},
      {file_with_tensor("\"F32\"", "[2]", "[8,0]"), "must be a range"},
      {file_with_tensor("\"U8\"", "[4294967296,4294967296]", "[0,0]"), "over 2^48"},
  };
  const TemporaryFolder folder;
  for (const auto& [contents, message] : broken) {
    const std::string path = folder.write("broken", contents);
    EXPECT_THAT(refusal_of([&] { return SafetensorsFile(path); }), HasSubstr(message));
  }
  EXPECT_THAT(refusal_of([&] { return SafetensorsFile(folder.path("")); }), HasSubstr("cannot open"));
}

TEST(Safetensors, RefusesAnUnknownTypeOnlyWhenItIsRead) {
  const TemporaryFolder folder;
  const SafetensorsFile file(folder.write("a", file_with_tensor("\"I64\"", "[1]", "[0,8]")));
  EXPECT_THAT(refusal_of([&] { file.read("t"); }), AllOf(HasSubstr("'t'"), HasSubstr("I64")));
}

}  // namespace
}  // namespace kiln::bench
