#pragma once

// The tables and the curve that go with an answer, for the Compare page and for reports.

#include "core/compare/answer.h"
#include "ui/figures/charts/table.h"

namespace signalbox::ui {

/// A row for each alternative: by the size of its change if they have one, else the best first.
Table alternativesTable(const Answer& answer, const Comparison& comparison);
/// `noun` is the first column's title.
Table groupsTable(const std::vector<GroupChange>& groups, const QString& noun, const Comparison& comparison);

/// The answer's figure against the size of the change. It is empty unless the alternatives vary one size.
Chart sizeCurve(const Answer& answer, const Comparison& comparison);

} // namespace signalbox::ui
