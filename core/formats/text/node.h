#pragma once

#include "core/formats/text/source.h"

#include <algorithm>

namespace signalbox::formats {

/// A value of a YAML or JSON document. Both parsers give this, so that no reader needs to know which it was, and every
/// value has a line for messages.
struct Node {
    enum class Kind : std::uint8_t { Null, Scalar, List, Map };

    Kind kind = Kind::Null;
    bool quoted = false; ///< A scalar that is text even if it looks like a number.
    std::uint32_t line = 0;
    std::string key; ///< Within a map.
    std::string text;
    std::vector<Node> items; ///< Of a list or a map, in file order.

    static Node scalar(std::string text) { return {.kind = Kind::Scalar, .text = std::move(text)}; }
    static Node list() { return {.kind = Kind::List}; }
    static Node map() { return {.kind = Kind::Map}; }
    /// A list of the node that `write` makes of each value.
    static Node listOf(const auto& values, const auto& write) {
        Node node = list();
        std::ranges::transform(values, std::back_inserter(node.items), write);
        return node;
    }

    [[nodiscard]] bool isScalar() const { return kind == Kind::Scalar; }
    [[nodiscard]] bool isList() const { return kind == Kind::List; }
    [[nodiscard]] bool isMap() const { return kind == Kind::Map; }
    explicit operator bool() const { return kind != Kind::Null; }

    /// The value of a key, in any case and with or without its underscores; a null node if there is none.
    const Node& operator[](std::string_view name) const;
    /// Adds to a map, unless the value is null.
    void set(std::string name, Node value);
    /// The map under exactly this key, which is added if there is none.
    Node& submap(std::string_view name);
    /// Sets the line of this node and of all below it.
    void moveToLine(std::uint32_t number);
    /// None unless it is a finite number.
    [[nodiscard]] std::optional<double> number() const;

    /// Throws InputError at this line. The file is added by locateErrors().
    [[noreturn]] void refuse(std::string cause, std::string remedy) const;
    /// Refuses a key that is not among `known`, naming the near ones, and a node that is not a map.
    void allowKeys(std::string_view what, std::span<const std::string> known) const;
    /// The trimmed text. Refuses a list or a map.
    [[nodiscard]] std::string asText() const;
    /// The same, but untrimmed if it was quoted: for a command, a value or a path.
    [[nodiscard]] std::string asExactText() const;
};

/// True if the text begins like a JSON object or a list of objects.
bool looksLikeJson(const Source& source);

/// Reads JSON, JSON with a value a line, or YAML. Throws InputError.
Node parseDocument(const Source& source);

/// Runs `work`, and adds the place to any InputError from it that lacks one.
template <typename Work>
auto locateErrors(const Location& where, const Work& work) {
    try {
        return work();
    } catch (const InputError& error) {
        if (!error.where().file.empty()) {
            throw;
        }
        throw InputError(error.cause(), error.remedy(),
                         {where.file, error.where().line > 0 ? error.where().line : where.line});
    }
}

} // namespace signalbox::formats
