#include "core/formats/reading.h"

#include "core/formats/overrides.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"
#include "core/model/advice.h"

#include <fmt/format.h>

#include <set>

namespace signalbox::formats {
namespace {

/// The YAML key that stands at the left edge of this line, else empty.
std::string_view topKey(std::string_view line) {
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos || line.starts_with(' ') ||
        (colon + 1 < line.size() && !trim(line.substr(colon + 1, 1)).empty())) {
        return {};
    }
    const std::string_view key = trim(line.substr(0, colon));
    return key.find_first_of(" ,;|\t") == std::string_view::npos ? key : "";
}

bool looksLikeDocument(Input& input) {
    constexpr std::size_t sampledLines = 400;
    const Source& source = input.source();
    const std::vector<std::string_view> lines = firstLines(source, sampledLines);
    if (lines.empty()) {
        return false;
    }
    if (looksLikeJson(source) || isOneOf(source.extension(), ".yaml .yml .json")) {
        return true;
    }
    const std::string_view first = trim(lines.front());
    if (first == "---" || first.starts_with("%YAML") || first.starts_with("- {") ||
        (first.starts_with("- ") && !topKey(first.substr(2)).empty())) {
        return true;
    }
    if (topKey(lines.front()).empty()) {
        return false;
    }
    // "Exported: today" can also stand above a table.
    const auto continuesYaml = [](std::string_view line) {
        return line.starts_with(' ') || line.starts_with('\t') || line.starts_with('-') || !topKey(line).empty();
    };
    return std::ranges::all_of(lines, continuesYaml) || input.layout() == nullptr;
}

bool isKnownHeading(std::string_view heading) {
    static const std::set<std::string, std::less<>> known = [] {
        std::set<std::string, std::less<>> keys;
        const auto add = [&](std::string_view words) {
            for (const std::string_view word : split(words, " |")) {
                keys.insert(keyOf(word));
            }
        };
        for (const Format& format : allFormats()) {
            add(format.headings);
        }
        for (const TaskFieldInfo& field : taskFields) {
            add(field.name);
            add(field.guesses);
        }
        for (const auto* fields : {&endpointFields(), &functionFields()}) {
            for (const FieldInfo& field : *fields) {
                add(field.name);
            }
        }
        add(sacctHeadings);
        return keys;
    }();
    constexpr std::size_t longest = 48;
    if (heading.size() > longest || heading.starts_with('-') || heading.starts_with("./") || heading.starts_with('/')) {
        return false;
    }
    const std::optional<HeadingWithUnit> parts = splitUnit(heading);
    return known.contains(keyOf(heading)) || (parts && known.contains(parts->key));
}

} // namespace

const TableLayout* Input::layout() {
    if (!layout_) {
        layout_ = findLayout(source_, isKnownHeading);
    }
    return *layout_ ? &**layout_ : nullptr;
}

Table Input::table(std::string_view required) {
    if (layout() == nullptr) {
        throw InputError("no table was found", "Begin with a row of column names, such as id,arrival,duration.",
                         source_.at());
    }
    for (const std::string_view key : split(required, " ")) {
        if (!layout()->has(key)) {
            throw InputError(fmt::format("the table has no column '{}'", key),
                             fmt::format("Export it with that column, {}.", advise(Advice::CheckFormat)),
                             source_.at(layout()->headerLine));
        }
    }
    return {source_, *layout()};
}

bool Input::isDocument() {
    if (!isDocument_) {
        isDocument_ = looksLikeDocument(*this);
    }
    return *isDocument_;
}

bool Input::isTable() {
    return !isDocument() && layout() != nullptr && !isOneOf(source_.extension(), ".sh .bash");
}

const Node& Input::root() {
    static const Node none;
    return isDocument() ? document() : none;
}

const Node& Input::document() {
    if (!document_) {
        readAsWritten();
        document_ = parseDocument(source_);
    }
    return *document_;
}

void Input::readAsWritten(bool allowNul) {
    if (!source_.restoreControls()) {
        return;
    }
    layout_.reset();
    const std::string_view text = source_.text();
    if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos && !allowNul) {
        throw InputError("the line holds a NUL character, which no command or value can",
                         R"(If NULs end the lines, convert them with tr '\0' '\n'.)",
                         source_.at(static_cast<std::size_t>(std::ranges::count(text.substr(0, nul), '\n')) + 1));
    }
}

void noteEncoding(const Source& source, LoadNotes& notes) {
    if (const std::size_t line = source.recoding().firstLine()) {
        notes.warn(source.at(line), "the text is not UTF-8, so it was read as Windows-1252. If names look wrong, save "
                                    "it as UTF-8.");
    }
}

Contents Format::readFrom(const Reading& reading) const {
    noteEncoding(reading.input.source(), reading.notes);
    return locateErrors(reading.input.source().at(), [&] { return read(reading); });
}

} // namespace signalbox::formats
