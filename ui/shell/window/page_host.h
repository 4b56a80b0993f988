#pragma once

#include "ui/shell/window/page_table.h"

class QStackedWidget;
class QTabBar;

namespace signalbox::ui {

class Hint;
class Inspector;
class RangeBar;
class SpeedBox;

/// The tabs, the page in front with the inspector beside it, the range bar and the scrub bar. It alone gives pages
/// their snapshots.
class PageHost : public QWidget {
public:
    /// `banner` goes between the tabs and the page.
    PageHost(PageContext& context, SpeedBox& speed, QWidget* banner);

    /// One for each page, with its shortcut.
    [[nodiscard]] const QList<QAction*>& pageActions() const { return actions_; }
    [[nodiscard]] const PageRow& frontRow() const;
    /// See Page::asksBeforeClosing().
    bool asksBeforeClosing(const std::function<void()>& close);

private:
    struct Slot {
        const PageRow* row = nullptr;
        Page* page = nullptr;
        Hint* hint = nullptr; ///< Null unless the row asks for one.
    };

    void addPage(const PageRow& row);
    void showPage(PageId page);
    /// Brings the Overview forward, unless the page in front shows the run already.
    void showRun();
    void refresh();
    /// Gives the pages of tasks and of endpoints the words of the run, or else of the set-up.
    void nameTabs();

    PageContext& context_;
    std::vector<Slot> slots_;
    QList<QAction*> actions_;
    QTabBar* tabs_;
    QStackedWidget* stack_;
    Inspector* inspector_;
    RangeBar* range_;
    QWidget* scrub_;
};

} // namespace signalbox::ui
