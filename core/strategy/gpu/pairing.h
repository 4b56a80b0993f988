#pragma once

// Built as C++17, which is as far as LEMON goes.

#include <cstddef>
#include <vector>

namespace signalbox {

/// So many pairs of an item of one kind with an item of another, or of the same.
struct KindPairs {
    std::size_t first = 0;
    std::size_t second = 0; ///< No less than `first`.
    int count = 0;
};

/// A maximum-weight matching of items that come in kinds, `counts[k]` of kind k. `weights[a * kinds + b]` is the
/// worth, from 0 to 1, of pairing an a with a b, and 0 forbids it. The cost follows the kinds, not the items.
std::vector<KindPairs> pairKinds(const std::vector<int>& counts, const std::vector<double>& weights);

} // namespace signalbox
