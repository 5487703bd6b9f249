// One planned call of an op, for tests that make the C API's calls themselves.
#pragma once

#include "bench/check/judge.h"
#include "kiln/kiln.hpp"

namespace kiln::test {

using Bytes = std::vector<uint8_t>;

// These throw on failure.
BufferHandle make_buffer(kiln_context* context, uint64_t size);
ProgramHandle make_program(kiln_context* context);

// Its tensors share one buffer, as closely as the device's alignment allows.
class Call {
 public:
  Call(kiln_context* context, const bench::Case& data, kiln_path path = KILN_PATH_NOSUBGROUP);
  // `shape` is an op and its KEY=VALUE arguments.
  Call(kiln_context* context, const std::string& shape, kiln_path path = KILN_PATH_NOSUBGROUP);

  const bench::Problem& problem() const { return *problem_; }
  size_t size(const std::string& view) const { return contents_.at(view).size(); }
  bool writes(const std::string& view) const;

  kiln_status record(kiln_program* program) const { return record(program, views); }
  kiln_status record(kiln_program* program, const bench::Views& other_views) const;
  // A program of this call alone.
  ProgramHandle program() const;

  // Restores the inputs, and fills outputs and scratch with NaNs.
  void reset() const;
  void write(const std::string& view, std::span<const uint8_t> bytes) const;
  Bytes read(const std::string& view) const;
  // How the outputs differ from the golden's; empty if they are right.
  std::string fault();

  PlanHandle plan;
  BufferHandle buffer;
  bench::Views views;

 private:
  kiln_context* context_;
  std::unique_ptr<bench::Problem> problem_;
  bench::Judge judge_;
  std::map<std::string, Bytes> contents_;
};

}  // namespace kiln::test
