#include "core/formats/text/node.h"

#include "core/formats/text/json.h"
#include "core/formats/text/strings.h"
#include "core/formats/text/yaml.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox::formats {

const Node& Node::operator[](std::string_view name) const {
    static const Node none;
    if (!isMap()) {
        return none;
    }
    auto found = std::ranges::find(items, name, &Node::key);
    if (found == items.end()) {
        found = std::ranges::find(items, keyOf(name), [](const Node& item) { return keyOf(item.key); });
    }
    return found == items.end() ? none : *found;
}

void Node::set(std::string name, Node value) {
    if (value) {
        value.key = std::move(name);
        items.push_back(std::move(value));
    }
}

Node& Node::submap(std::string_view name) {
    const auto found = std::ranges::find(items, name, &Node::key);
    return found != items.end() ? *found : items.emplace_back(Node{.kind = Kind::Map, .key = std::string(name)});
}

void Node::moveToLine(std::uint32_t number) {
    line = number;
    for (Node& item : items) {
        item.moveToLine(number);
    }
}

std::optional<double> Node::number() const {
    return isScalar() ? parseNumber(text) : std::nullopt;
}

void Node::refuse(std::string cause, std::string remedy) const {
    throw InputError(std::move(cause), std::move(remedy), {.line = line});
}

void Node::allowKeys(std::string_view what, std::span<const std::string> known) const {
    if (!isMap()) {
        refuse(fmt::format("{} must be a map of keys and values", what),
               fmt::format("Write it as {{{}: ...}}, with a space after each colon.", known.front()));
    }
    for (const Node& item : items) {
        if (std::ranges::find(known, keyOf(item.key), keyOf) == known.end()) {
            item.refuse(fmt::format("{} has no key {}", what, shown(item.key)), suggestNames(item.key, known));
        }
        if (&(*this)[keyOf(item.key)] != &item) {
            item.refuse(fmt::format("{} has the key {} twice", what, shown(item.key)), "Remove one of them.");
        }
    }
}

std::string Node::asText() const {
    if (isList() || isMap()) {
        refuse(
            fmt::format("{} must be one value, not a {}", key.empty() ? "this" : shown(key), isList() ? "list" : "map"),
            "If it is text that begins with a bracket or holds ': ', put it in quotes.");
    }
    return std::string(trim(text));
}

std::string Node::asExactText() const {
    return quoted && isScalar() ? text : asText();
}

bool looksLikeJson(const Source& source) {
    const std::vector<std::string_view> lines = firstLines(source, 2, "#/");
    if (lines.empty()) {
        return false;
    }
    const std::string start = std::string(trim(lines.front())) + std::string(lines.size() > 1 ? trim(lines[1]) : "");
    const std::string_view rest = trim(std::string_view(start).substr(std::min<std::size_t>(1, start.size())));
    // A shell command can begin with either bracket too.
    if (start.starts_with('[')) {
        return rest.starts_with('{') || rest.starts_with(']');
    }
    const std::size_t keyEnd = rest.find_first_of(": ");
    return start.starts_with('{') && (rest.starts_with('"') || rest.starts_with('}') ||
                                      (keyEnd != std::string_view::npos && rest[keyEnd] == ':'));
}

Node parseDocument(const Source& source) {
    return locateErrors(source.at(), [&] {
        if (looksLikeJson(source)) {
            if (std::optional<Node> node = parseJson(source.text(), &source)) {
                return std::move(*node);
            }
            const std::vector<std::string_view> lines = firstLines(source, 2);
            if (lines.size() == 2 && lines[0].starts_with('{') && lines[1].starts_with('{')) {
                return parseJsonLines(source);
            }
            // YAML takes the looser JSON that people type, and its parser can say where the fault is; but it is slow.
            constexpr std::size_t largestRetried = std::size_t{4} << 20U;
            if (source.text().size() > largestRetried) {
                throw InputError("the JSON is malformed or cut short", "Copy or export the file again.");
            }
        }
        return parseYaml(source.text(), &source);
    });
}

} // namespace signalbox::formats
