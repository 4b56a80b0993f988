#pragma once

#include "core/model/units.h"

#include <charconv>
#include <ranges>
#include <string_view>

namespace signalbox {

/// Makes rsync print a line such as "<f+++++++++ 1024" for each file that it sends.
inline constexpr const char* rsyncListingOption = "--out-format=%i %l";

/// The total size of the files in such a listing. Other lines are passed over.
inline Bytes bytesSent(std::string_view listing) {
    Bytes total;
    for (const auto part : std::views::split(listing, '\n')) {
        const std::string_view line(part.begin(), part.end());
        if (line.starts_with("<f") || line.starts_with(">f")) {
            std::int64_t size = 0;
            std::from_chars(line.data() + (line.rfind(' ') + 1), line.data() + line.size(), size);
            total += std::clamp(Bytes(size), Bytes(), Bytes::unlimited());
        }
    }
    return total;
}

} // namespace signalbox
