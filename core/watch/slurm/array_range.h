#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace signalbox::polling {

/// Several tasks of an array in one id, such as "12_[0-99:3,120%4]".
class ArrayRange {
public:
    /// None for any other id.
    static std::optional<ArrayRange> of(std::string_view id);

    [[nodiscard]] std::size_t size() const;
    /// Gives `visit` the id of each task in turn, such as "12_3", for as long as it returns true.
    void forEach(const std::function<bool(const std::string& id)>& visit) const;

private:
    struct Run {
        std::size_t first = 0;
        std::size_t last = 0;
        std::size_t step = 1;
    };

    std::string array_;
    std::vector<Run> runs_;
};

/// The "12" of "12_3", "12_[1-5]" and "12+1": the id that stands for the whole array or heterogeneous job.
inline std::string_view wholeJobOf(std::string_view id) {
    return id.substr(0, id.find_first_of("_+"));
}

inline bool isArrayTask(std::string_view id) {
    return id.contains('_');
}

} // namespace signalbox::polling
