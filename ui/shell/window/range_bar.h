#pragma once

#include <QWidget>

#include <functional>

class QToolButton;

namespace signalbox::ui {

class ElidedLabel;
class PageContext;

/// Above the page: the time range, the zone of the dates, and the task filter, each with a way to change or clear it.
class RangeBar : public QWidget {
public:
    /// Gives the context its range actions.
    explicit RangeBar(PageContext& context);

    /// What the page in front shows. The bar hides where it would have nothing to say.
    void setPage(bool showsRun, bool followsTaskFilter);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QAction* addCommand(const QString& text, const char* iconName, const QKeySequence& key, std::function<void()> use);
    void step(int steps);
    void refresh();
    void showRange();
    void showFilter();
    void toggleMine();

    PageContext& context_;
    bool showsRun_ = false;
    bool followsTaskFilter_ = false;
    QAction* choose_;
    QAction* earlier_;
    QAction* later_;
    QAction* clear_;
    QAction* zone_;
    QAction* filter_;
    QAction* unfilter_;
    QAction* mine_;
    QToolButton* clearButton_;
    QToolButton* zoneButton_;
    QToolButton* filterButton_;
    QToolButton* unfilterButton_;
    QToolButton* mineButton_;
    ElidedLabel* range_;
    ElidedLabel* filterText_;
};

} // namespace signalbox::ui
