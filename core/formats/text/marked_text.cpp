#include "core/formats/text/marked_text.h"

#include "core/formats/text/encoding.h"
#include "core/formats/text/strings.h"
#include "core/posix/posix.h"

#include <fmt/format.h>

#include <cstring>

namespace signalbox::formats {

std::vector<std::string_view> piecesEndedBy(std::string_view text, std::string_view mark) {
    std::vector<std::string_view> pieces;
    // memmem() is several times as fast as find() where the mark's first character is common.
    while (const void* found = text.empty() ? nullptr : ::memmem(text.data(), text.size(), mark.data(), mark.size())) {
        text.remove_prefix(pieces.emplace_back(text.data(), static_cast<const char*>(found)).size() + mark.size());
    }
    return pieces;
}

MarkedRows::MarkedRows(std::string_view text, std::string_view mark, std::size_t width)
    : cells_(piecesEndedBy(text, mark)), width_(width) {
    const std::string_view rest =
        cells_.empty() ? text : std::string_view(cells_.back().end() + mark.size(), text.end());
    bool whole = width > 0 && cells_.size() % width == 0 && trim(rest).empty();
    for (std::size_t first = width; whole && first < cells_.size(); first += width) {
        whole = cells_[first].starts_with('\n');
    }
    if (!whole) {
        throw InputError(fmt::format("it is not whole rows of {}", counted(width, "cell")), "Ask again.");
    }
    std::ranges::transform(cells_, cells_.begin(), trim);
}

std::string MarkedRows::randomMark() {
    // It is sent once for each cell, so it is short.
    constexpr std::size_t digits = 6;
    return fmt::format("|{}", posix::randomToken().substr(0, digits));
}

std::string MarkedRows::text(std::size_t row, std::size_t column) const {
    const std::string_view bytes = cell(row, column);
    if (std::ranges::all_of(bytes, [](char c) { return c >= ' ' && c <= '~'; })) {
        return std::string(bytes);
    }
    // The blank keeps the first bytes from being taken for a byte-order mark.
    std::string decoded = fmt::format(" {}", bytes);
    convertToUtf8(decoded, true, {});
    tidyText(decoded, Controls::Drop);
    return std::string(trim(decoded));
}

} // namespace signalbox::formats
