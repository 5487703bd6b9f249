// A whole decoder in ggml, with the ops and the scheduler that llama.cpp uses.
#pragma once

#include <ggml-backend.h>

#include "bench/peers/peer.h"

namespace kiln::bench {

// `backend` outlives the decoder. Throws Error if ggml cannot hold this model as it is.
std::unique_ptr<PeerDecoder> load_ggml_decoder(ggml_backend_t backend, const Model& model, uint32_t capacity);

}  // namespace kiln::bench
