#include "core/formats/text/yaml.h"

#include "core/formats/input_limits.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <set>
#include <sstream>
#include <utility>

namespace signalbox::formats {
namespace {

/// The memory that a node takes with all below it, and how deep that goes.
struct Extent {
    std::size_t bytes = 0;
    std::size_t depth = 0;
};

Extent extentOf(const Node& node) {
    Extent extent{.bytes = sizeof node + node.key.size() + node.text.size()};
    for (const Node& item : node.items) {
        const Extent inner = extentOf(item);
        extent = {extent.bytes + inner.bytes, std::max(extent.depth, inner.depth + 1)};
    }
    return extent;
}

/// Builds Nodes from the parser's events. yaml-cpp's own tree has no bound on aliases and keeps duplicate keys.
class YamlBuilder final : public YAML::EventHandler {
public:
    YamlBuilder(std::size_t size, const Source* source) : size_(size), source_(source) {}

    Node take() { return std::move(root_); }

    void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(nodeAt(mark, Node::Kind::Null), anchor); }
    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& value) override {
        Node node = nodeAt(mark, Node::Kind::Scalar);
        node.text = value;
        node.quoted = tag != "?";
        add(std::move(node), anchor);
    }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const Node here = nodeAt(mark, Node::Kind::Null);
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) {
            here.refuse("an alias refers to a value that contains it", "Write the value out.");
        }
        checkDepth(here, countCopy(found->second, here).depth);
        add(found->second, YAML::NullAnchor);
    }
    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        open(nodeAt(mark, Node::Kind::List), anchor);
    }
    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        open(nodeAt(mark, Node::Kind::Map), anchor);
    }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    struct Open {
        Node node;
        YAML::anchor_t anchor = YAML::NullAnchor;
        std::optional<Node> key; ///< Read, and waiting for its value.
        std::set<std::string> keys;
        std::vector<Node> merged;
    };

    Node nodeAt(const YAML::Mark& mark, Node::Kind kind) {
        constexpr std::size_t reportEvery = 4096;
        Node node{.kind = kind, .line = static_cast<std::uint32_t>(mark.line + 1)};
        // Every value takes at least a byte. Some malformed input makes the parser give empty values without end.
        if (++values_ > 2 * size_ + 2) {
            node.refuse("the YAML is malformed", "Check the commas and brackets on this line.");
        }
        if (source_ != nullptr && values_ % reportEvery == 0) {
            source_->reportParsed(static_cast<double>(mark.pos) / static_cast<double>(size_));
        }
        return node;
    }

    Extent countCopy(const Node& copied, const Node& where) {
        const Extent extent = extentOf(copied);
        copiedBytes_ += extent.bytes;
        if (copiedBytes_ > limits::aliasBytes) {
            where.refuse(fmt::format("YAML aliases expand to more than the limit of {} MiB", limits::aliasBytes >> 20U),
                         "Use fewer aliases within aliases.");
        }
        return extent;
    }

    void checkDepth(const Node& where, std::size_t more) const {
        if (open_.size() + more > limits::nesting) {
            where.refuse(fmt::format("values are nested more than {} deep", limits::nesting), "Flatten them.");
        }
    }

    void open(Node node, YAML::anchor_t anchor) {
        checkDepth(node, 1);
        open_.push_back({.node = std::move(node), .anchor = anchor});
    }

    void close() {
        Open done = std::move(open_.back());
        open_.pop_back();
        for (Node& base : done.merged) {
            if (!base.isMap()) {
                base.refuse("'<<' merges maps only", "Give it an alias of a map.");
            }
            for (Node& item : base.items) {
                if (done.keys.insert(item.key).second) {
                    done.node.items.push_back(std::move(item));
                }
            }
        }
        add(std::move(done.node), done.anchor);
    }

    void add(Node node, YAML::anchor_t anchor) {
        if (anchor != YAML::NullAnchor) {
            countCopy(node, node);
            anchors_[anchor] = node;
        }
        if (open_.empty()) {
            root_ = std::move(node);
        } else if (Open& parent = open_.back(); parent.node.isList()) {
            node.key.clear();
            parent.node.items.push_back(std::move(node));
        } else if (!parent.key) {
            if (!node.isScalar()) {
                node.refuse("a key must be plain text", "If a value holds braces or a colon, put it in quotes.");
            }
            parent.key = std::move(node);
        } else {
            addMember(parent, *std::exchange(parent.key, std::nullopt), std::move(node));
        }
    }

    static void addMember(Open& parent, const Node& key, Node value) {
        if (key.text == "<<" && !key.quoted) {
            if (value.isList()) {
                std::ranges::move(value.items, std::back_inserter(parent.merged));
            } else {
                parent.merged.push_back(std::move(value));
            }
            return;
        }
        value.key = trim(key.text);
        value.line = key.line;
        if (!parent.keys.insert(value.key).second) {
            value.refuse(fmt::format("the key {} is given twice", shown(value.key)),
                         "Remove one, or put '- ' before it if it begins the next item of a list.");
        }
        parent.node.items.push_back(std::move(value));
    }

    std::size_t size_;
    const Source* source_;
    Node root_;
    std::vector<Open> open_;
    std::map<YAML::anchor_t, Node> anchors_;
    std::size_t copiedBytes_ = 0;
    std::size_t values_ = 0;
};

/// The first line that is indented with a tab, or 0.
std::size_t tabIndentedLine(std::string_view text) {
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        const std::size_t content = line.find_first_not_of(" \t");
        if (content != std::string_view::npos && line[content] != '#' && line.substr(0, content).contains('\t')) {
            return number;
        }
        text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
    return 0;
}

/// Text from a web page may have a no-break space after a key. One within a value is kept.
void replaceNoBreakSpaces(std::string& text) {
    constexpr std::string_view pasted = ":\u00a0";
    if (!text.contains(": ")) {
        replaceAll(text, pasted, ": ");
    }
    for (std::size_t at = text.find(pasted); at != std::string::npos; at = text.find(pasted, at + 1)) {
        const std::size_t before = at == 0 ? std::string::npos : text.find_last_of("\n:", at - 1);
        const std::string_view key = std::string_view(text).substr(before + 1, at - before - 1);
        const std::size_t begin = key.find_first_not_of(" -{");
        if ((before == std::string::npos || text[before] == '\n') && begin != std::string_view::npos &&
            key.find_first_of(" '\"", begin) == std::string_view::npos) {
            text.replace(at, pasted.size(), ":  ");
        }
    }
}

void emitYaml(YAML::Emitter& out, const Node& node, std::size_t depth) {
    if (!node) {
        out << YAML::Null;
        return;
    }
    if (node.isScalar()) {
        out << node.text;
        return;
    }
    constexpr std::size_t mostOnOneLine = 5;
    const bool flat = std::ranges::all_of(node.items, &Node::isScalar);
    if (depth > 0 && flat && (node.isList() || node.items.size() <= mostOnOneLine)) {
        out << YAML::Flow;
    }
    out << (node.isMap() ? YAML::BeginMap : YAML::BeginSeq);
    for (const Node& item : node.items) {
        if (node.isMap()) {
            out << YAML::Key << item.key << YAML::Value;
        }
        emitYaml(out, item, depth + 1);
    }
    out << (node.isMap() ? YAML::EndMap : YAML::EndSeq);
}

} // namespace

Node parseYaml(std::string text, const Source* source) {
    if (text.size() > limits::yamlBytes) {
        throw InputError(fmt::format("the YAML is larger than the limit of {} MiB", limits::yamlBytes >> 20U),
                         "Put the tasks in a table, and name it with `trace`.");
    }
    replaceNoBreakSpaces(text);
    if (text.starts_with("//")) { // A comment, as editors allow at the top of JSON.
        text[0] = '#';
    }
    std::istringstream stream(text);
    YamlBuilder builder(text.size(), source);
    try {
        YAML::Parser parser(stream);
        parser.HandleNextDocument(builder);
        Node root = builder.take();
        if (parser.HandleNextDocument(builder)) {
            if (const Node second = builder.take()) {
                second.refuse("the file goes on after the end of its YAML document",
                              "Check the indentation here, and remove any '---' between the parts.");
            }
        }
        return root;
    } catch (const YAML::Exception& error) {
        const auto line = static_cast<std::size_t>(std::max(error.mark.line + 1, 0));
        if (const std::size_t tab = tabIndentedLine(text); tab > 0 && tab <= line && !trim(text).starts_with('{')) {
            throw InputError("the line is indented with a tab, which YAML forbids", "Use spaces.", {.line = tab});
        }
        throw InputError("the YAML or JSON is malformed: " + error.msg,
                         "Check the indentation, brackets and quotes here; text that holds ': ' needs quotes.",
                         {.line = line});
    }
}

std::string toYaml(const Node& node, bool oneLine) {
    YAML::Emitter out;
    if (oneLine) {
        out.SetSeqFormat(YAML::Flow);
        out.SetMapFormat(YAML::Flow);
    }
    emitYaml(out, node, 0);
    return out.c_str();
}

} // namespace signalbox::formats
