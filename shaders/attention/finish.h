// Where a workgroup's results go: into y, or into `partials` if other splits have more of them.

// A short cache needs fewer splits than the plan has. Only a separate merge reads them all.
bool is_partial() { return SPLIT && (!MERGES || working_splits > 1); }

// Call with the row's final state, before store_values; the result goes into that call.
float finish_row(uint tile_row, vec2 state, bool writes_state) {
  uvec2 row = tensor_row(clamp_row(tile_row));
  if (!is_partial()) return normaliser(row, state);
  if (writes_state && first_row + tile_row <= last_row) {
    WORDS2(partials, (first_partial_quad(row, split) + VALUE_QUADS) * 2) = floatBitsToUint(state);
  }
  return 1;
}

void store_values(uint tile_row, uint column, vec2 values, float factor) {
  if (first_row + tile_row > last_row || column >= VALUE_QUADS * 4) return;
  uvec2 row = tensor_row(first_row + tile_row);
  if (is_partial()) {
    WORDS2(partials, first_partial_quad(row, split) * 2 + column / 2) = floatBitsToUint(values);
  } else {
    store_y_pair(y_start(row) + column, int(VALUE_SIZE) - int(column), VALUE_SIZE % 2 == 0, values * factor);
  }
}
