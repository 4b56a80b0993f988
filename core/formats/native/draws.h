#pragma once

#include "core/model/random.h"

#include <optional>
#include <string>
#include <vector>

namespace signalbox::formats {

/// A cell of a generated task: text with draws and task numbers in it, as TaskMix describes.
class CellPattern {
public:
    /// Throws InputError for a draw with the wrong arguments.
    CellPattern(std::string_view column, std::string_view pattern);

    /// Empty if it refers to a task before the first, so that `after: {n-1}` makes a chain.
    [[nodiscard]] std::string make(std::size_t number, Random& random) const;

private:
    enum class Kind : std::uint8_t {
        Uniform,
        LogUniform,
        Exponential,
        Normal,
        LogNormal,
        Pareto,
        Integer,
        Choice,
        Number
    };

    struct Draw {
        std::string before;
        Kind kind = Kind::Number;
        double first = 0;
        double second = 0;
        std::string unit;
        std::vector<std::string> choices;
    };

    static Draw parseDraw(Kind kind, std::string_view column, std::string_view whole, std::string_view arguments);
    static double sample(const Draw& draw, Random& random);

    std::vector<Draw> draws_;
    std::string tail_;
};

} // namespace signalbox::formats
