float weight(uint index) {
  uint word = WIDE ? weights_u32x4[index].x : weights_u32[index];
  return float(int(word & ((1u << BITS) - 1u)) + p.offset) * p.scale;
}
