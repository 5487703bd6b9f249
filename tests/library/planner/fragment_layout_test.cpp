// From the probe's report to the maps that the matrix kernels take.
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "bench/support/random.h"
#include "tests/library/planner/devices.h"

namespace kiln::test {
namespace {

// As shaders/common/fragment_map.h reads a map.
uint32_t cell_of(uint32_t index, uint32_t map) {
  uint32_t cell = 0;
  for (; index != 0; index /= 2, map /= 16) cell |= index % 2 << map % 16;
  return cell;
}

// The numbers that the maps give to the true positions along one axis of the product.
struct Axis {
  void add(uint32_t position, uint32_t number) { numbers[position].insert(number); }

  // Then the kernel's sums are the true ones, in another order.
  bool is_permutation() const {
    std::set<uint32_t> taken;
    for (const auto& [position, given] : numbers) {
      if (given.size() != 1 || *given.begin() >= numbers.size()) return false;
      taken.insert(*given.begin());
    }
    return taken.size() == numbers.size();
  }

  std::map<uint32_t, std::set<uint32_t>> numbers;
};

TEST(FragmentLayout, AttentionsMapsGiveEachCellOfAnNvidiaSquare) {
  const shaders::SquarePart square = nvidia_report({16, 16, 16}).read().value().attention.value();
  EXPECT_EQ(square.lanes, 32);
  EXPECT_EQ(square.side, 16);
  EXPECT_EQ(square.lane_rows, 2);
  for (uint32_t l = 0; l < 32; ++l) {
    for (uint32_t e = 0; e < 8; ++e) {
      const uint32_t cell = cell_of(l, square.lane_map) | cell_of(e, square.element_map);
      EXPECT_EQ(cell / 16, l / 4 + 8 * (e / 4));
      EXPECT_EQ(cell % 16, 2 * (l % 4) + e % 2 + 8 * (e / 2 % 2));
    }
  }
  EXPECT_FALSE(nvidia_report({16, 8, 16}).read().value().attention.has_value());
}

TEST(FragmentLayout, Conv1x1sMapsKeepTheProductAndGiveALaneNeighbouringWeights) {
  for (const MatrixShape& shape : kNvidiaShapes) {
    SCOPED_TRACE(testing::Message() << shape.m << "x" << shape.n << "x" << shape.k);
    ProbeReport report = nvidia_report(shape);
    const shaders::FragmentPart maps = report.read().value().conv1x1.value();
    const auto visit = [&](Role matrix, uint32_t lane_map, uint32_t element_map, Axis& rows, Axis& columns) {
      for (uint32_t lane = 0; lane < report.lanes; ++lane) {
        for (uint32_t element = 0; element < report.count(matrix, lane); ++element) {
          const uint32_t mapped = cell_of(lane, lane_map) | cell_of(element, element_map);
          rows.add(report.cell(matrix, lane, element) / 16, mapped / 16);
          columns.add(report.cell(matrix, lane, element) % 16, mapped % 16);
        }
      }
    };
    Axis m;
    Axis n;
    Axis k;
    visit(kA, maps.a_lanes, maps.a_elements, m, k);
    visit(kB, maps.b_lanes, maps.b_elements, k, n);
    visit(kC, maps.c_lanes, maps.c_elements, m, n);
    EXPECT_TRUE(m.is_permutation());
    EXPECT_TRUE(n.is_permutation());
    EXPECT_TRUE(k.is_permutation());

    const uint32_t last_element = cell_of(report.count(kA, 0) - 1, maps.a_elements);
    EXPECT_EQ(last_element, (maps.lane_outputs - 1) << 4 | (maps.lane_depth - 1));
  }
}

TEST(FragmentLayout, GarbageGivesNone) {
  bench::Random random(1);
  for (const uint32_t limit : {1U, 9U, 256U, UINT32_MAX}) {
    for (const MatrixShape& shape : kNvidiaShapes) {
      ProbeReport report{shape, 32};
      for (uint32_t& word : report.words) word = static_cast<uint32_t>(random.below(limit));
      EXPECT_FALSE(report.read().has_value()) << "words below " << limit;
    }
  }
}

TEST(FragmentLayout, OneWrongWordRulesOutTheKernelsThatDependOnIt) {
  for (const Role matrix : {kA, kB, kC}) {
    for (uint32_t lane = 0; lane < 32; ++lane) {
      for (uint32_t word = 0; word <= 8; ++word) {
        ProbeReport report = nvidia_report({16, 16, 16});
        (word == 8 ? report.count(matrix, lane) : report.cell(matrix, lane, word)) ^= 1U
                                                                                      << (lane + word) % 10;
        const FragmentLayout layout = report.read().value_or(FragmentLayout{});
        EXPECT_FALSE(layout.conv1x1.has_value()) << matrix << " " << lane << " " << word;
        // Attention loads B from memory, whatever its layout.
        EXPECT_EQ(layout.attention.has_value(), matrix == kB) << matrix << " " << lane << " " << word;
      }
    }
  }
}

}  // namespace
}  // namespace kiln::test
