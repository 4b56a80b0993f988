#pragma once

#include "core/compare/comparison.h"

#include <QWidget>

#include <functional>

class QCheckBox;
class QLabel;
class QPushButton;

namespace signalbox::ui {

class PageContext;

/// The tasks that arrive in the range, and in a log's period also those that were there as it began. Throws InputError
/// if there are none.
Scenario withinRange(Scenario scenario, const TimeRange& range);

/// Below the Compare page's tabs: which period the next comparison covers, or what the results were made from.
class SubjectBar : public QWidget {
public:
    SubjectBar(PageContext& context, std::function<void()> save);

    enum class About : std::uint8_t { NextComparison, Results, Race };
    void setAbout(About about);

    /// The time range, if it is one of the set-up's tasks and the user wants to keep to it.
    [[nodiscard]] std::optional<TimeRange> period() const;
    /// A line on what a comparison of the set-up, begun now, is made from.
    [[nodiscard]] QString describeSetup() const;

    /// `source` is the set-up that they came from; nothing for results that were read from a session.
    void setResults(const QString& description, std::optional<Scenario> source, bool saved);

private:
    [[nodiscard]] bool rangeApplies() const;
    [[nodiscard]] QString rangeName() const;
    void refresh();

    PageContext& context_;
    About about_ = About::NextComparison;
    std::optional<Scenario> source_;
    bool saved_ = false;
    QCheckBox* inRange_;
    QLabel* description_;
    QLabel* outdated_;
    QPushButton* save_;
};

} // namespace signalbox::ui
