#include "bench/peers/peer.h"

namespace kiln::bench {

std::unique_ptr<Peer> open_ggml(const std::string& /*device_name*/) { return nullptr; }

}  // namespace kiln::bench
