#include "app/session_argument.h"

#include "core/store/session.h"

namespace signalbox::app {

std::vector<std::string> withSessionAsDeclared(const Options& options, std::vector<std::string> words) {
    constexpr std::string_view named = "--session";
    constexpr std::string_view joined = "--session=";
    const auto declared = [&](std::string_view name) { return std::ranges::find(options, name, &Option::name); };
    auto argument = words.end();
    auto option = words.end();
    for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
        if (!word->starts_with('-')) {
            argument = std::min(argument, word);
            continue;
        }
        option = *word == named || word->starts_with(joined) ? word : option;
        const auto known = declared(*word);
        const bool takesValue = *word == named || (known != options.end() && known->kind != Option::Kind::Flag);
        word += takesValue && word + 1 != words.end() ? 1 : 0;
    }
    if (option == words.end() && argument != words.end() && std::ranges::any_of(options, &Option::isSession) &&
        (argument->ends_with(sessionSuffix) || looksLikeSession(*argument))) {
        argument->insert(0, joined);
    } else if (option != words.end() && declared("SESSION") != options.end() && declared(named) == options.end()) {
        if (*option == named) {
            words.erase(option);
        } else {
            option->erase(0, joined.size());
        }
    }
    return words;
}

} // namespace signalbox::app
