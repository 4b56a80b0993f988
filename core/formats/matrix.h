#pragma once

// The parameters of a sweep, and every combination of their values.

#include "core/model/task.h"

#include <optional>

namespace signalbox {

/// One parameter and the values that it takes.
struct MatrixAxis {
    std::string name; ///< Empty for one that goes by its position among those without a name, from 1.
    std::vector<std::string> values;
    /// It moves in step with the axis before it, and the shorter of the two decides how far.
    bool linked = false;
};

/// The last axis varies fastest.
class Matrix {
public:
    /// Throws InputError for a name that is repeated or could not stand in braces, or for too many combinations.
    explicit Matrix(std::vector<MatrixAxis> axes);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] Parameters operator[](std::size_t index) const;
    /// All have names by now.
    [[nodiscard]] const std::vector<MatrixAxis>& axes() const { return axes_; }

private:
    struct Stride {
        std::size_t length = 1; ///< How many of the axis's values are used.
        std::size_t every = 1;  ///< How many combinations in a row have the same one.
    };

    std::vector<MatrixAxis> axes_;
    std::vector<Stride> strides_;
    std::size_t size_ = 1;
};

/// Throws InputError past the limit on tasks, or on the bytes of all their values.
void checkSweepSize(double tasks, double bytes = 0);

/// Adds the item or, if it is FIRST..LAST or FIRST..LAST..STEP, the numbers of that range. Throws InputError.
void addValues(std::string_view item, std::vector<std::string>& values);
/// The values in "A,B,1..5", where `\,` is a comma. Throws InputError.
std::vector<std::string> valuesInList(std::string_view list);
/// From NAME=LIST. Throws InputError.
MatrixAxis namedAxis(std::string_view text);

/// What the text between a pair of braces stands for: a parameter's value or, after `.`, `/`, `//` or `/.`, a part of
/// it as a path. An empty name gives all the values that have no name, and -1 the last of them. None for other text.
std::optional<std::vector<std::string>> parameterWords(const Parameters& parameters, std::string_view braced);

/// A task table has a parameter's values under this and its name.
inline constexpr std::string_view parameterHeadingPrefix = "matrix.";
/// Empty if it is not the heading of a parameter.
std::string_view parameterInHeading(std::string_view heading);

} // namespace signalbox
