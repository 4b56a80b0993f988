#pragma once

#include "core/formats/text/layout.h"

namespace signalbox::formats {

/// Repairs the rows of `sacct --parsable2`, which does not quote: a job's name, comment or command line can hold
/// the separator or a line break, and with --delimiter=, so can a list of nodes or resources. What each column may hold
/// shows where such a cell ends.
class SacctRowRepair {
public:
    explicit SacctRowRepair(const TableLayout& layout);

    void operator()(Records& records) const;

private:
    /// What a column holds. Free and Name are text that users write, which may contain anything.
    enum class Shape : std::uint8_t {
        Any,
        Free,
        Name,
        JobId,
        Date,
        Span,
        Count,
        State,
        ExitCode,
        Tres,
        Hosts,
        Flags,
        Partitions
    };

    static Shape shapeOf(std::string_view heading);
    static bool fits(Shape shape, std::string_view cell);
    static bool isFree(Shape shape) { return shape == Shape::Free || shape == Shape::Name; }
    /// Few texts fit it.
    static bool isStrict(Shape shape) { return shape >= Shape::JobId && shape <= Shape::Tres; }
    [[nodiscard]] bool mayHoldSeparator(Shape shape) const;
    [[nodiscard]] bool beginsRow(std::string_view line) const;
    void joinLines(Records& records) const;
    void mergeCells(std::vector<std::string_view>& cells) const;

    std::vector<Shape> shapes_;
    std::string firstHeading_;
    std::string separator_;
};

} // namespace signalbox::formats
