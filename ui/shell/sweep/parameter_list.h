#pragma once

#include "ui/shell/sweep/sweep_request.h"

#include <QWidget>

class QVBoxLayout;

namespace signalbox::ui {

/// A line for each parameter of a sweep: its name, where its values come from, and how many there are.
class ParameterList : public QWidget {
public:
    /// `folder` gives the one from which files are chosen.
    ParameterList(std::function<QString()> folder, std::function<void()> edited);

    /// Returns the box for its name. In the order of the Tab key, the first line comes after `before`.
    QWidget* addLine(QWidget* before);
    /// Lines on which nothing is typed are left out.
    [[nodiscard]] std::vector<ParameterRequest> parameters() const;
    /// One for each of parameters(); none clears them.
    void showCounts(std::span<const std::size_t> counts);

private:
    class Line;

    void renumber();

    std::function<QString()> folder_;
    std::function<void()> edited_;
    QVBoxLayout* layout_;
    std::vector<Line*> lines_;
};

} // namespace signalbox::ui
