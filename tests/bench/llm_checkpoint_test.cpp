#include <cmath>

#include "bench/llm/model.h"
#include "tests/bench/llm_fixtures.h"

namespace kiln::bench {
namespace {

using nlohmann::json;

class LlmCheckpoint : public testing::Test {
 protected:
  std::unique_ptr<Model> open(uint32_t bits = 4) { return open_checkpoint(folder_.path(""), {bits}, notes_); }
  std::string refusal() {
    return refusal_of([&] { open(); });
  }
  void save_patched(SmallModel model, const char* patch) const {
    model.config_file.update(json::parse(patch));
    model.save(folder_);
  }

  TemporaryFolder folder_;
  std::vector<std::string> notes_;
};

TEST_F(LlmCheckpoint, RefusesConfigValuesByName) {
  const std::pair<const char*, const char*> patches[] = {
      {R"({"model_type": "gemma2"})", "gemma2"},
      {R"({"model_type": null})", "model_type is missing"},
      {R"({"architectures": ["LlamaForSequenceClassification"]})", "LlamaForSequenceClassification"},
      {R"({"hidden_act": "gelu"})", "hidden_act"},
      {R"({"quantization_config": {"bits": 4}})", "quantization_config"},
      {R"({"final_logit_softcapping": 30.0})", "final_logit_softcapping"},
      {R"({"partial_rotary_factor": 0.5})", "partial_rotary_factor"},
      {R"({"rope_interleaved": true})", "rope_interleaved"},
      {R"({"sliding_window": 4})", "sliding_window"},
      {R"({"layer_types": ["full_attention", "sliding_attention"]})", "sliding_attention"},
      {R"({"layer_types": ["full_attention"]})", "layer_types"},
      {R"({"rope_parameters": {"rope_type": "yarn", "factor": 4.0}})", "yarn"},
      {R"({"rope_parameters": {"mrope_section": [2, 3, 3]}})", "mrope_section"},
      {R"({"rope_parameters": {"rope_type": "linear"}})", "rope_parameters.factor is missing"},
      {R"({"rope_scaling": {"type": "linear", "factor": 2.0}})", "contradict"},
      {R"({"rope_theta": 9.0})", "rope_theta"},
      {R"({"rms_norm_eps": "small"})", "rms_norm_eps"},
      {R"({"tie_word_embeddings": 1})", "tie_word_embeddings"},
      {R"({"num_hidden_layers": 4000000000})", "num_hidden_layers"},
      {R"({"hidden_size": -64})", "hidden_size"},
      {R"({"num_key_value_heads": 3})", "num_key_value_heads"},
      {R"({"head_dim": 20})", "head_dim"}};
  for (const auto& [patch, cause] : patches) {
    save_patched(small_llama(), patch);
    EXPECT_THAT(refusal(), AllOf(HasSubstr("config.json"), HasSubstr(cause))) << patch;
  }
}

TEST_F(LlmCheckpoint, RefusesTensorsThatContradictTheConfig) {
  const std::pair<const char*, const char*> patches[] = {
      {R"({"num_hidden_layers": 3})", "model.layers.2.input_layernorm.weight is missing"},
      {R"({"num_hidden_layers": 1})", "model.layers.1."},
      {R"({"mlp_bias": false})", "down_proj.bias"},
      {R"({"vocab_size": 200})", "[211, 64], but config.json implies [200, 64]"},
      {R"({"tie_word_embeddings": true})", "lm_head.weight differs"}};
  for (const auto& [patch, cause] : patches) {
    save_patched(small_llama(), patch);
    EXPECT_THAT(refusal(), HasSubstr(cause)) << patch;
  }
}

TEST_F(LlmCheckpoint, RefusesBrokenFolders) {
  EXPECT_THAT(refusal(), HasSubstr("config.json: cannot open"));
  folder_.write("config.json", R"({"model_type": )");
  EXPECT_THAT(refusal(), HasSubstr("not JSON"));
  folder_.write("config.json",
                R"({"model_type": )" + std::string(500'000, '[') + std::string(500'000, ']') + "}");
  EXPECT_THAT(refusal(), HasSubstr("model_type is a list"));
  folder_.write("config.json", small_llama().config_file.dump());
  EXPECT_THAT(refusal(), HasSubstr("has neither model.safetensors"));

  small_llama().save(folder_, 2);
  std::filesystem::remove(folder_.path("model-1.safetensors"));
  EXPECT_THAT(refusal(), HasSubstr("model-1.safetensors: cannot open"));
  folder_.write("model.safetensors.index.json", R"({"weight_map": {"a": "../model.safetensors"}})");
  EXPECT_THAT(refusal(), HasSubstr("not the name of a file in this folder"));
}

TEST_F(LlmCheckpoint, RefusesWeightsThatAreNotFiniteOnceStored) {
  for (const double value : {std::nan(""), 1e9}) {
    SmallModel model = small_llama();
    model.tensors.at(kOutputName).set(70, value);
    model.save(folder_);
    for (const uint32_t bits : {4U, 16U}) {
      EXPECT_THAT(refusal_of([&] { open(bits)->matrix(outer_parameters(model.config).output); }),
                  AllOf(HasSubstr(kOutputName), HasSubstr("not finite")));
    }
  }
}

TEST_F(LlmCheckpoint, ReadsAConfigWithABomAndCrlf) {
  const SmallModel model = small_llama();
  model.save(folder_);
  std::string text = "\xef\xbb\xbf";
  for (const char letter : model.config_file.dump(2))
    text += letter == '\n' ? "\r\n" : std::string(1, letter);
  folder_.write("config.json", text);
  EXPECT_EQ(open()->config().rope_scaling, model.config.rope_scaling);
  EXPECT_THAT(notes_, testing::IsEmpty());
}

TEST_F(LlmCheckpoint, NotesKeysThatItDoesNotKnow) {
  save_patched(small_qwen3(), R"({"trained_by": "someone"})");
  open();
  EXPECT_THAT(notes_, testing::ElementsAre(HasSubstr("trained_by")));
}

TEST_F(LlmCheckpoint, WindowsFollowQwensSwitchAndLayerTypes) {
  const std::pair<const char*, std::vector<uint32_t>> patches[] = {
      {"{}", {0, 7}},
      {R"({"use_sliding_window": false})", {0, 0}},
      {R"({"sliding_window": null})", {0, 0}},
      {R"({"layer_types": ["sliding_attention", "full_attention"]})", {7, 0}}};
  for (const auto& [patch, windows] : patches) {
    save_patched(small_qwen2(), patch);
    EXPECT_EQ(open()->config().windows, windows) << patch;
  }
}

TEST_F(LlmCheckpoint, FindsATiedMatrixUnderEitherNameOrBoth) {
  SmallModel model = small_qwen3();
  const Tensor tied = model.tensors[kOutputName] = model.tensors.at(kEmbeddingName);
  for (const char* dropped : {"", kEmbeddingName}) {
    model.tensors.erase(dropped);
    model.save(folder_);
    EXPECT_EQ(relative_l2(open(16)->matrix(outer_parameters(model.config).embedding).values, tied), 0);
  }
}

}  // namespace
}  // namespace kiln::bench
