#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace signalbox::formats {

/// The pieces of the text that each have the mark after them, untrimmed. What follows the last mark is left out.
std::vector<std::string_view> piecesEndedBy(std::string_view text, std::string_view mark);

/// The output of a program that was told to print a mark after each cell. With a random mark, a cell may hold anything
/// else, line breaks included. It points into the text.
class MarkedRows {
public:
    /// Throws InputError unless the text is whole rows of `width` cells, each of which ends its line.
    MarkedRows(std::string_view text, std::string_view mark, std::size_t width);

    /// One that no user can foresee. It has no comma, and does not begin as a number does.
    static std::string randomMark();

    [[nodiscard]] std::size_t size() const { return cells_.size() / width_; }
    /// Trimmed.
    [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const {
        return cells_[row * width_ + column];
    }
    /// The same as valid UTF-8, and tidied as a Source is.
    [[nodiscard]] std::string text(std::size_t row, std::size_t column) const;

private:
    std::vector<std::string_view> cells_;
    std::size_t width_;
};

} // namespace signalbox::formats
