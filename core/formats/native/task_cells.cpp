#include "core/formats/native/task_cells.h"

#include "core/formats/text/json.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

std::string_view baseName(std::string_view word) {
    while (word.starts_with('"') || word.starts_with('\'') || word.starts_with('(')) {
        word.remove_prefix(1);
    }
    word = word.substr(0, word.find_first_of("\"';)"));
    return word.substr(word.rfind('/') + 1);
}

} // namespace

std::optional<Node> jsonListIn(std::string_view cell) {
    return cell.starts_with('[') && cell.ends_with(']') ? parseJson(std::string(cell)) : std::nullopt;
}

std::vector<std::string> listInCell(std::string_view cell) {
    const std::optional<Node> list = jsonListIn(cell);
    return list ? textsOf(list->items, &Node::asExactText) : textsOf(split(cell, ";"));
}

std::string parameterCell(std::string_view value) {
    if (!value.empty() && !(value.contains('\r') && isUtf8(value)) && parameterInCell(value) == value) {
        return std::string(value);
    }
    return toJson({.kind = Node::Kind::List,
                   .items = {{.kind = Node::Kind::Scalar, .quoted = true, .text = std::string(value)}}});
}

std::string parameterInCell(std::string_view cell) {
    const std::optional<Node> list = cell.starts_with("[\"") ? jsonListIn(cell) : std::nullopt;
    return list && list->items.size() == 1 ? list->items.front().text : std::string(cell);
}

std::string programOf(std::string_view command) {
    constexpr std::size_t enough = 1024;
    // In "cd run && ./simulate", the work is the second command.
    while (command.starts_with("cd ") && command.find_first_of("&;") < command.size() - 1) {
        command.remove_prefix(command.find_first_of("&;"));
        command = trim(command.substr(std::min(command.find_first_not_of("&;"), command.size())));
    }
    const std::vector<std::string_view> words = split(command.substr(0, enough), " \t\n");
    auto word = std::ranges::find_if(
        words, [](std::string_view w) { return !w.contains('=') && !isOneOf(w, "env exec time nice nohup ( {"); });
    if (word == words.end()) {
        return {};
    }
    const std::string_view program = baseName(*word);
    const std::string_view unversioned = program.substr(0, program.find_last_not_of("0123456789.") + 1);
    if (isOneOf(unversioned, "python pypy sh bash zsh dash perl ruby node Rscript julia php lua java octave")) {
        for (++word; word != words.end() && !isOneOf(*word, "-c -e"); ++word) {
            if (!word->starts_with('-') && !word->contains('{')) {
                return fmt::format("{} {}", program, baseName(*word));
            }
        }
    }
    return std::string(program);
}

} // namespace signalbox::formats
