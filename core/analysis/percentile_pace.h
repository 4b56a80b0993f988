#pragma once

#include <cstddef>

namespace signalbox {

/// Whether percentiles that were last computed over `computedOver` values are worth another pass. See
/// Analysis::frame().
constexpr bool percentilesAreDue(std::size_t count, std::size_t computedOver, bool exact) {
    constexpr std::size_t exactUpTo = 10'000;
    return count != computedOver && (exact || count <= exactUpTo || count > computedOver + computedOver / 20);
}

} // namespace signalbox
