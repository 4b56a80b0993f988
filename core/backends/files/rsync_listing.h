#pragma once

#include "core/model/units.h"

#include <charconv>
#include <ranges>
#include <string>
#include <string_view>

namespace signalbox {

/// Makes rsync print a line such as "<f+++++++++ in/data 1024" for each file that it sends.
inline constexpr const char* rsyncListingOption = "--out-format=%i %n %l";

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

/// The names of those files, each ended by NUL.
inline std::string namesSent(std::string_view listing) {
    std::string names;
    for (const auto part : std::views::split(listing, '\n')) {
        const std::string_view line(part.begin(), part.end());
        const std::size_t begin = line.find(' ') + 1;
        if ((!line.starts_with("<f") && !line.starts_with(">f")) || begin == 0 || line.rfind(' ') < begin) {
            continue;
        }
        names += "./";
        for (std::string_view name = line.substr(begin, line.rfind(' ') - begin); !name.empty();) {
            // rsync writes an unprintable byte as \#ooo.
            const std::string_view escape = name.substr(0, 5);
            unsigned code = 0;
            const bool escaped = escape.size() == 5 && escape.starts_with("\\#") &&
                                 std::from_chars(escape.begin() + 2, escape.end(), code, 8).ptr == escape.end();
            names += escaped ? static_cast<char>(code) : name.front();
            name.remove_prefix(escaped ? escape.size() : 1);
        }
        names += '\0';
    }
    return names;
}

/// The first file that --delete would remove, as rsync shows it; else empty.
inline std::string_view firstExtra(std::string_view listing) {
    constexpr std::string_view mark = "*deleting   ";
    for (const auto part : std::views::split(listing, '\n')) {
        if (std::string_view line(part.begin(), part.end()); line.starts_with(mark)) {
            line.remove_prefix(mark.size());
            return line.substr(0, line.rfind(' '));
        }
    }
    return {};
}

} // namespace signalbox
