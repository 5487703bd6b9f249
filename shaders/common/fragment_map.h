// Which cell of a cooperative matrix each lane and element holds is the driver's choice, so the host probes
// it and passes it as maps. A cell is row << 4 | column. Nibble i of a map says which bit of the cell is
// bit i of the lane or element index; spare nibbles are 15. With constant arguments all of this folds away.

uint map_bit(uint map, uint bit) { return (map >> (4 * bit)) & 15; }

// The part of a cell that a lane or element index gives, as (row, column).
uvec2 cell_of(uint index, uint map) {
  uint cell = (index & 1) << map_bit(map, 0) | (index >> 1 & 1) << map_bit(map, 1) |
              (index >> 2 & 1) << map_bit(map, 2) | (index >> 3 & 1) << map_bit(map, 3) |
              (index >> 4 & 1) << map_bit(map, 4) | (index >> 5 & 1) << map_bit(map, 5);
  return uvec2(cell >> 4 & 15, cell & 15);
}

// The inverse of cell_of. Bits that the map does not hold are dropped.
uint index_of(uint row, uint column, uint map) {
  uint cell = row << 4 | column;
  return (cell >> map_bit(map, 0) & 1) | (cell >> map_bit(map, 1) & 1) << 1 |
         (cell >> map_bit(map, 2) & 1) << 2 | (cell >> map_bit(map, 3) & 1) << 3 |
         (cell >> map_bit(map, 4) & 1) << 4 | (cell >> map_bit(map, 5) & 1) << 5;
}
