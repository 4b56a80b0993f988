#include "core/compare/variant_words.h"

#include "core/compare/change.h"
#include "core/formats/text/strings.h"
#include "core/run/preparation.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

/// Of a key such as endpoints.lab.nodes. Both are empty for a key that names no endpoint or function.
struct FieldKey {
    std::string owner;
    std::string_view field;
};

FieldKey fieldKeyOf(std::string_view key) {
    const std::size_t first = key.find('.');
    const std::string_view kind = key.substr(0, first);
    // An endpoint's name may have dots, and so may a function's field.
    const std::size_t last = kind == "endpoints" ? key.rfind('.') : key.find('.', first + 1);
    if ((kind != "endpoints" && kind != "functions") || last == first || last == std::string_view::npos) {
        return {};
    }
    const std::string_view name = key.substr(first + 1, last - first - 1);
    return {name == "*" ? fmt::format("each {}", kind.substr(0, kind.size() - 1)) : std::string(name),
            key.substr(last + 1)};
}

std::string spacedOut(std::string_view key) {
    std::string words(key);
    std::ranges::replace_if(words, [](char letter) { return letter == '_' || letter == '.'; }, ' ');
    return words;
}

std::string variationInWords(std::string_view key, std::string_view value) {
    const auto [owner, field] = fieldKeyOf(key);
    if (key.starts_with("endpoints.") && field == "nodes") {
        return fmt::format("{} node{} in {}", value, value == "1" ? "" : "s", owner);
    }
    if (key.starts_with("endpoints.") && (field == "cpus" || field == "gpus")) {
        return fmt::format("{} {}{} in each node of {}", value, field == "cpus" ? "CPU" : "GPU",
                           value == "1" ? "" : "s", owner);
    }
    if (key == "rank") {
        return fmt::format("the order {}", value);
    }
    std::string words = keyInWords(key);
    if (words.size() > 1 && std::islower(static_cast<unsigned char>(words[1])) != 0) {
        words[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(words[0])));
    }
    return fmt::format("{} at {}", words, value);
}

} // namespace

bool hasOpenBracket(std::string_view text) {
    return std::ranges::count(text, '(') > std::ranges::count(text, ')');
}

std::string keyInWords(std::string_view key) {
    if (const auto [owner, field] = fieldKeyOf(key); !owner.empty()) {
        return fmt::format("{} of {}",
                           field == "cpus"   ? "CPUs"
                           : field == "gpus" ? "GPUs"
                                             : asSentenceStart(spacedOut(field)),
                           owner);
    }
    const auto spec = std::ranges::find(knownSettings(), key, &SettingSpec::name);
    return spec != knownSettings().end() && !spec->caption.title.empty() ? spec->caption.title
                                                                         : asSentenceStart(spacedOut(key));
}

std::string labelInWords(std::string_view label, std::string_view strategy) {
    // Runs of one name are told apart by their numbers.
    const std::string_view number = label.substr(std::min(label.rfind(" #"), label.size()));
    const std::string prefix = fmt::format("{}, ", strategy);
    if (!label.starts_with(prefix)) {
        return std::string(label);
    }
    std::vector<std::string> variations;
    for (const std::string_view part :
         formats::split(label.substr(prefix.size(), label.size() - prefix.size() - number.size()), ",")) {
        const std::size_t equals = part.find('=');
        if (!variations.empty() && hasOpenBracket(variations.back())) {
            variations.back().append(",").append(part);
            continue;
        }
        if (equals == std::string_view::npos) {
            return std::string(label);
        }
        variations.push_back(variationInWords(formats::trim(part.substr(0, equals)), part.substr(equals + 1)));
    }
    return fmt::format("{} with {}{}", strategy, listInWords(variations, variations.size()), number);
}

} // namespace signalbox
