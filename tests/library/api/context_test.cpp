// kiln/context.h: devices, contexts and buffers.
#include <numeric>
#include <thread>

#include "bench/support/text.h"
#include "tests/library/support/call.h"
#include "tests/library/support/device.h"
#include "tests/library/support/refusal.h"

namespace kiln::test {
namespace {

using Context = OnDevice;

TEST_F(Context, NullArgumentsAreRefusedByName) {
  kiln_device_limits limits{};
  kiln_buffer* buffer = nullptr;
  kiln_program* program = nullptr;
  uint8_t byte = 0;
  EXPECT_THAT(kiln_device_count(KILN_BACKEND_DEFAULT, nullptr), is_invalid("count is NULL"));
  EXPECT_THAT(kiln_context_create(nullptr, nullptr), is_invalid("context is NULL"));
  EXPECT_THAT(kiln_measure_limits(nullptr, &limits), is_invalid("context is NULL"));
  EXPECT_THAT(kiln_measure_limits(context(), nullptr), is_invalid("limits is NULL"));
  EXPECT_THAT(kiln_buffer_create(nullptr, 4, &buffer), is_invalid("context is NULL"));
  EXPECT_THAT(kiln_buffer_create(context(), 4, nullptr), is_invalid("buffer is NULL"));
  EXPECT_THAT(kiln_buffer_write(nullptr, 0, &byte, 1), is_invalid("buffer is NULL"));
  EXPECT_THAT(kiln_buffer_write(make_buffer(context(), 4).get(), 0, nullptr, 1), is_invalid("data is NULL"));
  EXPECT_THAT(kiln_buffer_read(nullptr, 0, &byte, 1), is_invalid("buffer is NULL"));
  EXPECT_THAT(kiln_buffer_read(make_buffer(context(), 4).get(), 0, nullptr, 1), is_invalid("data is NULL"));
  EXPECT_THAT(kiln_program_create(nullptr, &program), is_invalid("context is NULL"));
  EXPECT_THAT(kiln_program_create(context(), nullptr), is_invalid("program is NULL"));
  EXPECT_THAT(kiln_program_run(nullptr), is_invalid("program is NULL"));
  EXPECT_EQ(kiln_context_device(nullptr), nullptr);
  EXPECT_EQ(kiln_plan_describe(nullptr), nullptr);

  kiln_context_destroy(nullptr);
  kiln_buffer_destroy(nullptr);
  kiln_plan_destroy(nullptr);
  kiln_program_destroy(nullptr);
}

TEST_F(Context, ADeviceIsFoundByIndexOrByPartOfItsName) {
  const std::string index = std::to_string(device().index);
  const std::string name = bench::lowercase(device().name).substr(1);
  for (const std::string& request : {index, name}) {
    EXPECT_STREQ(kiln_context_device(open_context({.device = request.c_str()}).get())->name, device().name);
  }
}

TEST_F(Context, AnUnknownDeviceOrBackendOpensNothing) {
  uint32_t count = 0;
  ASSERT_THAT(kiln_device_count(KILN_BACKEND_VULKAN, &count), is_ok());
  const std::string past_the_last = std::to_string(count);
  kiln_context* opened = nullptr;
  for (const char* request : {past_the_last.c_str(), "no such device"}) {
    const kiln_context_options options = {.device = request};
    EXPECT_THAT(kiln_context_create(&options, &opened), is_unsupported(device().name));
  }

  kiln_context_options options{};
  spoil(options.backend);
  EXPECT_THAT(kiln_context_create(&options, &opened), is_invalid("kiln_backend"));
  EXPECT_THAT(kiln_device_count(options.backend, &count), is_invalid("kiln_backend"));
  EXPECT_EQ(opened, nullptr);
}

TEST_F(Context, ABufferCopiesAnyRangeWithinItAndNoOther) {
  Bytes expected(11);
  std::iota(expected.begin(), expected.end(), 0);
  const BufferHandle buffer = make_buffer(context(), expected.size());
  ASSERT_THAT(kiln_buffer_write(buffer.get(), 0, expected.data(), expected.size()), is_ok());
  std::fill_n(&expected[5], 3, 77);
  ASSERT_THAT(kiln_buffer_write(buffer.get(), 5, &expected[5], 3), is_ok());
  EXPECT_THAT(kiln_buffer_write(buffer.get(), 11, nullptr, 0), is_ok());

  Bytes actual(expected.size());
  for (const uint64_t offset : {uint64_t{10}, uint64_t{12}, UINT64_MAX}) {
    EXPECT_THAT(kiln_buffer_write(buffer.get(), offset, actual.data(), 2), is_invalid("has 11"));
    EXPECT_THAT(kiln_buffer_read(buffer.get(), offset, actual.data(), 2), is_invalid("has 11"));
  }
  ASSERT_THAT(kiln_buffer_read(buffer.get(), 1, &actual[1], 10), is_ok());
  EXPECT_EQ(actual, expected);
}

TEST_F(Context, AnImpossibleBufferIsRefused) {
  kiln_buffer* buffer = nullptr;
  EXPECT_THAT(kiln_buffer_create(context(), 0, &buffer), is_invalid("must not be 0"));
  EXPECT_THAT(kiln_buffer_create(context(), UINT64_MAX, &buffer), is_invalid("larger than"));
  EXPECT_THAT(kiln_buffer_create(context(), uint64_t{1} << 50, &buffer),
              testing::AnyOf(KILN_OUT_OF_MEMORY, KILN_UNSUPPORTED));
  EXPECT_EQ(buffer, nullptr);
}

TEST(LastError, BelongsToItsThread) {
  ASSERT_EQ(kiln_program_run(nullptr), KILN_INVALID);
  std::thread([] {
    EXPECT_STREQ(kiln_last_error(), "");
    EXPECT_THAT(kiln_device_count(KILN_BACKEND_DEFAULT, nullptr), is_invalid("count"));
  }).join();
  EXPECT_STREQ(kiln_last_error(), "program is NULL");
}

TEST(PathName, IsNullForAValueThatIsNoPath) {
  EXPECT_STREQ(kiln_path_name(KILN_PATH_NOSUBGROUP), "nosubgroup");
  EXPECT_EQ(kiln_path_name(static_cast<kiln_path>(KILN_PATH_NOSUBGROUP + 1)), nullptr);
}

}  // namespace
}  // namespace kiln::test
