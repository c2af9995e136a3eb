// Look-back: how a tile learns the sum of all earlier tiles, within one kernel. Tile i is block i.
//
// The tiles are the leaves of a tree with 32 children to a node, and each node holds the sum of the tiles under it.
// Written in base 32, a tile's number says how many nodes of each level cover the tiles before it. So no tile waits for
// another's prefix, which would chain them all. A tile waits only for earlier blocks, which a GPU starts first.
//
// grid/sum_tree.cuh has such a tree for any operator, and grid/count_tree.cuh a faster one for counts.
#pragma once

#include "warp/lanes.cuh"

namespace warpvec {

constexpr int kLevelBits = 5;  // A level of the tree takes this many bits of a tile's number.
static_assert(1 << kLevelBits == kWarpSize, "a warp reads the children of one node");

}  // namespace warpvec
