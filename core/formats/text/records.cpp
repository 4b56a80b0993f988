#include "core/formats/text/records.h"

#include "core/formats/input_limits.h"
#include "core/formats/text/strings.h"

namespace signalbox::formats {
namespace {

inline std::string_view trimmedCell(const char* begin, const char* end) {
    const auto plain = [](char c) { return static_cast<signed char>(c) > ' '; };
    const std::string_view cell(begin, end);
    return begin == end || (plain(*begin) && plain(end[-1])) ? cell : trim(cell);
}

} // namespace

bool Records::next() {
    const std::optional<std::string_view> line = lines_.next();
    if (!line) {
        return false;
    }
    raw_ = *line;
    line_ = lines_.number();
    unclosedQuote_ = false;
    padded_.clear();
    if ((dialect_.separator == ' ' && dialect_.longSeparator.empty()) || (quoted_ && raw_.contains('"'))) {
        splitQuoted();
    } else {
        splitPlain();
    }
    return true;
}

std::string_view Records::exactCell(std::size_t index) const {
    const auto found = std::ranges::find(padded_, index, [](const auto& entry) { return entry.first; });
    return found == padded_.end() ? cells_[index] : found->second;
}

void Records::extend() {
    takeLine();
    splitPlain();
}

void Records::takeLine() {
    if (const std::optional<std::string_view> line = lines_.next()) {
        raw_ = std::string_view(raw_.begin(), line->end());
    }
}

void Records::splitPlain() {
    cells_.clear();
    if (const std::string& mark = dialect_.longSeparator; !mark.empty()) {
        for (std::size_t from = 0, end = 0; from <= raw_.size(); from = end + mark.size()) {
            end = std::min(raw_.find(mark, from), raw_.size());
            cells_.push_back(trim(raw_.substr(from, end - from)));
        }
        return;
    }
    const char separator = dialect_.separator;
    const char* begin = raw_.begin();
    for (const char* at = begin; at != raw_.end(); ++at) {
        if (*at == separator) {
            cells_.push_back(trimmedCell(begin, at));
            begin = at + 1;
        }
    }
    cells_.push_back(trimmedCell(begin, raw_.end()));
}

void Records::splitQuoted() {
    cells_.clear();
    unescaped_.clear();
    const bool blanks = dialect_.separator == ' ';
    const std::string_view separators = blanks ? " \t" : std::string_view(&dialect_.separator, 1);
    for (std::size_t position = 0; position <= raw_.size(); ++position) {
        position = std::min(raw_.find_first_not_of(blanks ? " \t" : " ", position), raw_.size());
        if (blanks && position == raw_.size() && !cells_.empty()) {
            return;
        }
        if (position == raw_.size() || raw_[position] != '"' || !takeQuoted(position)) {
            const std::size_t end = std::min(raw_.find_first_of(separators, position), raw_.size());
            cells_.push_back(trim(raw_.substr(position, end - position)));
            position = end;
        }
    }
}

/// Leaves `position` on the separator after the cell. False if the quotes do not enclose the whole cell, as in the
/// command `"my program" -v`, which is then read as it stands.
bool Records::takeQuoted(std::size_t& position) {
    const std::string& text = lines_.source().text();
    const std::string_view rest =
        std::string_view(raw_.begin() + position + 1, text.data() + text.size()).substr(0, limits::lineBytes);
    std::size_t close = rest.find('"');
    bool escaped = false;
    while (close != std::string_view::npos && rest.substr(close).starts_with("\"\"")) {
        escaped = true;
        close = rest.find('"', close + 2);
    }
    if (close == std::string_view::npos) {
        unclosedQuote_ = true;
        return false;
    }
    const std::size_t end =
        dialect_.separator == ' ' ? close + 1 : std::min(rest.find_first_not_of(' ', close + 1), rest.size());
    std::string_view content = rest.substr(0, close);
    if (end < rest.size() && rest[end] != dialect_.separator && rest[end] != '\n') {
        unclosedQuote_ = unclosedQuote_ || content.contains('\n');
        return false;
    }
    position += end + 1;
    while (position > raw_.size() && lines_.peek()) {
        takeLine();
    }
    if (escaped) {
        replaceAll(unescaped_.emplace_back(content), "\"\"", "\"");
        content = unescaped_.back();
    }
    if (cells_.emplace_back(trim(content)).size() != content.size()) {
        padded_.emplace_back(cells_.size() - 1, content);
    }
    return true;
}

} // namespace signalbox::formats
