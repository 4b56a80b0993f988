#pragma once

// One table of fields for endpoints and one for functions serves files, tables, overrides, forms and saving alike.

#include "core/formats/native/values.h"
#include "core/formats/overrides.h"

namespace signalbox::formats {

/// How one type of value is read and written.
template <typename Value>
struct Codec {
    Value (*read)(const Node&);
    Node (*write)(const Value&);
};

template <typename Entry>
struct Field {
    FieldInfo info;
    /// A null node restores the default.
    std::function<void(Entry&, const Node&)> set;
    /// Null while it has its default. It is given a copy, in which it may create the part that holds the field.
    std::function<Node(Entry&)> get;
};

/// `access` gives the member of an entry.
template <typename Entry, typename Value>
Field<Entry> makeField(FieldInfo info, Value& (*access)(Entry&), Codec<Value> codec) {
    Entry blank;
    const Value fallback = access(blank);
    return {std::move(info),
            [=](Entry& entry, const Node& node) { access(entry) = node ? codec.read(node) : fallback; },
            [=](Entry& entry) { return access(entry) == fallback ? Node() : codec.write(access(entry)); }};
}

/// In the order in which they are applied and written.
const std::vector<Field<EndpointEntry>>& fieldsOf(const EndpointEntry& /*kind*/);
const std::vector<Field<FunctionEntry>>& fieldsOf(const FunctionEntry& /*kind*/);

namespace codecs {

extern const Codec<std::string> text;
extern const Codec<std::string> exactText;
extern const Codec<std::vector<std::string>> texts;
extern const Codec<bool> flag;
extern const Codec<double> positive;
extern const Codec<Duration> time;
extern const Codec<Duration> limit;
extern const Codec<Cpus> cpus;
extern const Codec<Gpus> gpus;
extern const Codec<Bytes> memory;
extern const Codec<BitRate> rate;

/// A map from names to values of another codec.
template <const auto& inner>
constexpr auto mapOf() {
    using Map = std::map<std::string, decltype(inner.read(Node()))>;
    return Codec<Map>{[](const Node& node) {
                          Map map;
                          for (const Node& member : membersFrom(node)) {
                              map[member.key] = inner.read(member);
                          }
                          return map;
                      },
                      [](const Map& map) {
                          Node node = Node::map();
                          for (const auto& [name, value] : map) {
                              node.set(name, inner.write(value));
                          }
                          return node;
                      }};
}

/// A value of another codec that may be left out.
template <const auto& inner>
constexpr auto optionalOf() {
    using Optional = std::optional<decltype(inner.read(Node()))>;
    return Codec<Optional>{[](const Node& node) { return Optional(inner.read(node)); },
                           [](const Optional& value) { return inner.write(*value); }};
}

} // namespace codecs
} // namespace signalbox::formats

/// The accessor that makeField() takes, for an expression in `e`.
#define SIGNALBOX_MEMBER(Entry, member) +[](Entry& e) -> auto& { return member; } // NOLINT(bugprone-macro-parentheses)
