#include "core/formats/text/json.h"

#include "core/formats/input_limits.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>
#include <simdjson.h>

namespace signalbox::formats {
namespace {

namespace ondemand = simdjson::ondemand;

/// Copies a document into Nodes. The on-demand parser is used because only it tells where a value stands.
class JsonCopier {
public:
    JsonCopier(std::string_view text, const Source* source) : text_(text), counted_(text.begin()), source_(source) {}

    /// False if the JSON is malformed.
    bool copy(ondemand::value value, Node& node, std::size_t depth) {
        ondemand::json_type type = ondemand::json_type::null;
        if (value.type().get(type) != simdjson::SUCCESS) {
            return false;
        }
        const std::string_view token = value.raw_json_token();
        enter(node, token.begin(), depth);
        switch (type) {
        case ondemand::json_type::array:
            return copyArray(value, node, depth);
        case ondemand::json_type::object:
            return copyObject(value, node, depth);
        case ondemand::json_type::string: {
            std::string_view content;
            const bool valid = value.get_string().get(content) == simdjson::SUCCESS;
            node.kind = Node::Kind::Scalar;
            node.quoted = true;
            node.text = content;
            return valid;
        }
        default:
            node.text = trim(token);
            if (node.text == "null") {
                node.text.clear();
                return true;
            }
            node.kind = Node::Kind::Scalar;
            return type == ondemand::json_type::number || node.text == "true" || node.text == "false";
        }
    }

private:
    void enter(Node& node, const char* position, std::size_t depth) {
        constexpr std::size_t reportEvery = 1U << 16U;
        if (position > counted_) {
            line_ += static_cast<std::uint32_t>(std::count(counted_, position, '\n'));
            counted_ = position;
        }
        node.line = line_;
        if (depth > limits::nesting) {
            node.refuse(fmt::format("values are nested more than {} deep", limits::nesting), "Flatten them.");
        }
        if (++values_ > limits::documentValues) {
            node.refuse(fmt::format("the file has more than the limit of {} values", limits::documentValues),
                        "Give so many tasks as a table.");
        }
        if (source_ != nullptr && values_ % reportEvery == 0) {
            source_->reportParsed(static_cast<double>(counted_ - text_.data()) / static_cast<double>(text_.size()));
        }
    }

    bool copyArray(ondemand::value& value, Node& node, std::size_t depth) {
        node.kind = Node::Kind::List;
        for (auto element : value.get_array()) {
            ondemand::value item;
            if (std::move(element).get(item) != simdjson::SUCCESS ||
                !copy(item, node.items.emplace_back(), depth + 1)) {
                return false;
            }
        }
        return true;
    }

    bool copyObject(ondemand::value& value, Node& node, std::size_t depth) {
        node.kind = Node::Kind::Map;
        for (auto member : value.get_object()) {
            ondemand::field field;
            std::string_view key;
            if (std::move(member).get(field) != simdjson::SUCCESS ||
                field.unescaped_key().get(key) != simdjson::SUCCESS) {
                return false;
            }
            Node& item = node.items.emplace_back();
            item.key = key;
            if (!copy(field.value(), item, depth + 1)) {
                return false;
            }
        }
        return true;
    }

    std::string_view text_;
    const char* counted_;
    const Source* source_;
    std::uint32_t line_ = 1;
    std::size_t values_ = 0;
};

void appendJsonString(std::string& out, std::string_view text) {
    out += '"';
    for (const char c : text) {
        if (c == '"' || c == '\\') {
            out += {'\\', c};
        } else if (static_cast<unsigned char>(c) < ' ') {
            out += fmt::format("\\u{:04x}", static_cast<int>(c));
        } else {
            out += c;
        }
    }
    out += '"';
}

void appendJson(std::string& out, const Node& node) {
    if (!node) {
        out += "null";
    } else if (!node.isScalar()) {
        out += node.isMap() ? '{' : '[';
        for (const Node& item : node.items) {
            out += &item == node.items.data() ? "" : ", ";
            if (node.isMap()) {
                appendJsonString(out, item.key);
                out += ": ";
            }
            appendJson(out, item);
        }
        out += node.isMap() ? '}' : ']';
    } else if (!node.quoted && isOneOf(node.text, "true True TRUE false False FALSE")) {
        out += lower(node.text);
    } else if (!node.quoted && node.number() && isJson(node.text)) {
        out += node.text;
    } else {
        appendJsonString(out, node.text);
    }
}

} // namespace

std::optional<Node> parseJson(const std::string& text, const Source* source) {
    simdjson::padded_string copy;
    simdjson::padded_string_view padded(text);
    if (text.capacity() - text.size() < simdjson::SIMDJSON_PADDING) {
        copy = simdjson::padded_string(text);
        padded = copy;
    }
    ondemand::parser parser;
    ondemand::document document;
    ondemand::value root;
    Node node;
    const bool valid = parser.iterate(padded).get(document) == simdjson::SUCCESS &&
                       document.get_value().get(root) == simdjson::SUCCESS &&
                       JsonCopier({padded.data(), padded.size()}, source).copy(root, node, 0) &&
                       document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    return valid ? std::optional(std::move(node)) : std::nullopt;
}

Node parseJsonLines(const Source& source) {
    Node list = Node::list();
    for (Lines lines(source); const std::optional<std::string_view> line = lines.next();) {
        if (trim(*line).empty()) {
            continue;
        }
        std::optional<Node> item = parseJson(std::string(*line));
        if (!item) {
            throw InputError("the line is not a JSON object", "Give one whole object a line.",
                             source.at(lines.number()));
        }
        item->moveToLine(static_cast<std::uint32_t>(lines.number()));
        list.items.push_back(std::move(*item));
    }
    return list;
}

bool isJson(std::string_view text) {
    thread_local simdjson::dom::parser parser;
    const simdjson::error_code error = parser.parse(text.data(), text.size()).error();
    // JSON puts no bound on a whole number, but the parser does.
    return error == simdjson::SUCCESS || (allDigits(text) && text.front() != '0');
}

bool isUtf8(std::string_view text) {
    return simdjson::validate_utf8(text.data(), text.size());
}

std::string toJson(const Node& node) {
    std::string out;
    appendJson(out, node);
    return out;
}

} // namespace signalbox::formats
