// The weight formats, for every op that reads packed weights.
#pragma once

#include <string>
#include <vector>

namespace kiln::test {

// They end with the levels of k, so a grid may add to those.
inline const std::string kWeightFactors =
    " bits=2|3|4|5|6|8|16|32 group=32|16|0 scale_type=f16|f32"
    " encoding=plain|plain,offsets=1|q4_1|q4_k|q5_k|q6_k|matmul_nbits,zero_points=packed k=512|301|276";

// `others`, and the formats that do not exist or that ignore a key.
inline std::vector<std::string> with_weight_exclusions(std::vector<std::string> others) {
  others.insert(
      others.end(),
      {"bits=16|32 group=16|0", "bits=16|32 scale_type=f32", "bits=16|32 encoding=plain,offsets=1",
       "encoding=q4_1|q4_k bits=2|3|5|6|8|16|32", "encoding=q5_k bits=2|3|4|6|8|16|32",
       "encoding=q6_k bits=2|3|4|5|8|16|32", "encoding=q4_1|q4_k|q5_k group=16|0", "encoding=q6_k group=32|0",
       "encoding=q4_1|q4_k|q5_k|q6_k scale_type=f32", "encoding=q4_1|q4_k|q5_k|q6_k k=301|276",
       "encoding=matmul_nbits,zero_points=packed bits=3|5|6|16|32",
       "encoding=matmul_nbits,zero_points=packed group=0"});
  return others;
}

}  // namespace kiln::test
