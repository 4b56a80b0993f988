#include "core/formats/native/values.h"

#include "core/formats/text/strings.h"
#include "core/formats/text/yaml.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

#include <charconv>

namespace signalbox::formats {
namespace {

bool saysUnlimited(const Node& node) {
    return isOneOf(lower(node.asText()), "none unlimited never");
}

template <typename Value>
Value orRefuse(const std::optional<Value>& value, const Node& node, std::string_view kind, std::string remedy) {
    if (!value) {
        refuseNode(node, kind, std::move(remedy));
    }
    return *value;
}

/// A list or a map that is written in one cell or on the command line; any other node as it is.
Node unfolded(const Node& node) {
    const std::string_view text = trim(node.text);
    if (!text.starts_with('[') && !text.starts_with('{')) {
        return node;
    }
    try {
        Node parsed = parseYaml(std::string(text));
        parsed.key = node.key;
        parsed.moveToLine(node.line);
        return parsed;
    } catch (const InputError& error) {
        node.refuse(error.cause(), error.remedy());
    }
}

std::string inLargestUnit(std::int64_t count, std::initializer_list<std::pair<std::int64_t, std::string_view>> units) {
    const auto* unit = std::ranges::find_if(units, [&](const auto& entry) { return count % entry.first == 0; });
    return count == 0 ? "0" : fmt::format("{}{}", count / unit->first, unit->second);
}

} // namespace

void refuseNode(const Node& node, std::string_view kind, std::string remedy) {
    const std::string text = lower(trim(node.text));
    std::string complaint = fmt::format("is not {}", kind);
    if (isOneOf(text, "nan .nan")) {
        complaint = "is NaN, not a number";
    } else if (isOneOf(text, "inf .inf -inf -.inf infinity")) {
        complaint = "is infinite";
    } else if (text.size() > 1 && text[0] == '-' && isDigit(text[1])) {
        complaint = "is negative";
    }
    node.refuse(fmt::format("{}{} {}", node.key.empty() ? "" : node.key + ": ", shown(node.text), complaint),
                std::move(remedy));
}

double numberFrom(const Node& node) {
    return orRefuse(parseNumber(node.asText()), node, "a number", "Give a number such as 1.5.");
}

double positiveFrom(const Node& node) {
    constexpr double least = 1e-12;
    constexpr double most = 1e15;
    const double number = parseNumber(node.asText()).value_or(0);
    if (number < least || number > most) {
        refuseNode(node, "a positive number", "Give a number above 0, such as 1.5.");
    }
    return number;
}

std::uint64_t wholeFrom(const Node& node, std::uint64_t least, std::uint64_t most) {
    const std::string text = node.asText();
    std::uint64_t whole = 0;
    bool valid = allDigits(text) && std::from_chars(text.data(), text.data() + text.size(), whole).ec == std::errc();
    constexpr double largestExact = 0x1p53;
    if (const double number = parseNumber(text).value_or(-1); !valid && number >= 0 && number < largestExact) {
        whole = static_cast<std::uint64_t>(number);
        valid = number == std::floor(number);
    }
    if (!valid || whole < least || whole > most) {
        refuseNode(node, "a whole number within the limits", fmt::format("Give one from {} to {}.", least, most));
    }
    return whole;
}

bool flagFrom(const Node& node) {
    return orRefuse(parseFlag(node.asText()), node, "true or false", "Give true or false.");
}

Duration timeFrom(const Node& node) {
    return orRefuse(parseDuration(node.asText()), node, "a time", "Give seconds, or a time such as 90s, 5m or 1.5h.");
}

Duration limitFrom(const Node& node) {
    return saysUnlimited(node) ? forever : timeFrom(node);
}

Bytes memoryFrom(const Node& node) {
    return orRefuse(parseBytes(node.asText(), mebibytes(1)), node, "a size", "Give MiB, or a size such as 32GiB.");
}

BitRate rateFrom(const Node& node) {
    return saysUnlimited(node)
               ? BitRate::unlimited()
               : orRefuse(parseBitRate(node.asText()), node, "a bit rate", "Give one such as 10Gbit/s.");
}

std::size_t choiceFrom(const Node& node, std::span<const std::string_view> words) {
    const auto found = std::ranges::find(words, keyOf(node.asText()), keyOf);
    if (found == words.end()) {
        refuseNode(node, "one of the choices",
                   suggestNames(node.text, std::vector<std::string>(words.begin(), words.end())));
    }
    return static_cast<std::size_t>(found - words.begin());
}

std::vector<Node> itemsFrom(const Node& node) {
    Node value = unfolded(node);
    if (value.isMap()) {
        return {value};
    }
    // A comma between brackets belongs to a host list, as in n[1,3].
    const bool bracketed = value.text.contains('[');
    for (const std::string_view part : split(value.text, value.text.contains(';') || bracketed ? ";" : ",")) {
        value.items.push_back({.kind = Node::Kind::Scalar, .line = node.line, .text = std::string(part)});
    }
    for (Node& item : value.items) {
        item.key = node.key;
    }
    return std::move(value.items);
}

std::vector<std::string> textsFrom(const Node& node) {
    return textsOf(itemsFrom(node), &Node::asExactText);
}

std::vector<Node> membersFrom(const Node& node) {
    if (Node value = unfolded(node); value.isMap()) {
        return std::move(value.items);
    }
    std::vector<Node> members = itemsFrom(node);
    for (Node& member : members) {
        const std::size_t mark = member.text.find_first_of("=:");
        if (mark == std::string::npos || mark == 0) {
            refuseNode(member, "a name with a value", "Write {name: value}, or name=value.");
        }
        member.key = trim(std::string_view(member.text).substr(0, mark));
        member.text = std::string(trim(std::string_view(member.text).substr(mark + 1)));
    }
    return members;
}

std::string secondsText(Duration time) {
    constexpr std::int64_t perSecond = 1'000'000;
    const std::int64_t size = std::abs(time.count());
    std::string text = fmt::format("{}{}", time.count() < 0 ? "-" : "", size / perSecond);
    if (size % perSecond != 0) {
        text += fmt::format(".{:06}", size % perSecond);
        text.erase(text.find_last_not_of('0') + 1);
    }
    return text;
}

std::string timeText(Duration time) {
    if (time >= forever) {
        return "none";
    }
    using namespace std::chrono_literals;
    if (time % 1s != 0s) {
        return time < 1s && time % 1ms == 0s ? fmt::format("{}ms", time / 1ms) : secondsText(time) + "s";
    }
    return inLargestUnit(time / 1s, {{86400, "d"}, {3600, "h"}, {60, "m"}, {1, "s"}});
}

std::string bytesText(Bytes size) {
    return size.isUnlimited()
               ? "unlimited"
               : inLargestUnit(size.steps(),
                               {{1LL << 40, "TiB"}, {1 << 30, "GiB"}, {1 << 20, "MiB"}, {1 << 10, "KiB"}, {1, "B"}});
}

std::string rateText(BitRate rate) {
    return rate.isUnlimited()
               ? "unlimited"
               : inLargestUnit(rate.steps(),
                               {{1'000'000'000, "Gbit/s"}, {1'000'000, "Mbit/s"}, {1000, "kbit/s"}, {1, "bit/s"}});
}

Node numberNode(double number) {
    return Node::scalar(fmt::format("{}", number));
}

Node textsNode(const std::vector<std::string>& texts) {
    return Node::listOf(texts, Node::scalar);
}

} // namespace signalbox::formats
