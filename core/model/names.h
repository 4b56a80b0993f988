#pragma once

#include "core/model/ids.h"

#include <string>
#include <string_view>
#include <unordered_map>

namespace signalbox {

/// Gives each distinct name an id, in order of first appearance.
template <typename Key>
class NameTable {
public:
    Key intern(std::string_view name) {
        if (const Key known = find(name)) {
            return known;
        }
        const Key key = names_.add(std::string(name));
        keys_.emplace(name, key);
        return key;
    }

    /// None if the name is not here.
    [[nodiscard]] Key find(std::string_view name) const {
        const auto found = keys_.find(name);
        return found == keys_.end() ? Key() : found->second;
    }

    [[nodiscard]] const std::string& operator[](Key key) const { return names_[key]; }
    [[nodiscard]] const IdVector<Key, std::string>& all() const { return names_; }
    [[nodiscard]] std::size_t size() const { return names_.size(); }

private:
    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    IdVector<Key, std::string> names_;
    std::unordered_map<std::string, Key, Hash, std::equal_to<>> keys_;
};

} // namespace signalbox
