#pragma once

#include <initializer_list>
#include <string_view>

namespace signalbox {

/// The word at an enumerator's position. A value from a later version's session is "unknown".
template <typename Enum>
std::string_view wordFor(Enum value, std::initializer_list<std::string_view> words) {
    const auto index = static_cast<std::size_t>(value);
    return index < words.size() ? words.begin()[index] : "unknown";
}

} // namespace signalbox
