#pragma once

#include "ui/pages/common/page_context.h"

#include <QWidget>

#include <functional>
#include <memory>

namespace signalbox {
struct Snapshot;
}

namespace signalbox::ui {

/// One tab of the window. To add a page, derive from this, declare its maker below and add a row to page_table.cpp.
class Page : public QWidget {
public:
    explicit Page(PageContext& context, QWidget* parent = nullptr) : QWidget(parent), context_(context) {}

    /// Called only while the page is visible: when it comes to the front, when the cursor moves, and for each new
    /// snapshot, some ten times a second. The snapshot is never null. While the cursor is set, it is the run as it was
    /// then, unless followsCursor() says otherwise. While the time range is set, it is cut to that, unless
    /// takesWholeRun() says otherwise.
    virtual void present(const std::shared_ptr<const Snapshot>& /*snapshot*/) {}

    /// Another run, or none, is about to be shown: drop zoom, filters and whatever was derived from the old one.
    /// Called on hidden pages too.
    virtual void reset() {}

    /// False for a page that wants the run's latest snapshot always, and marks context().cursor() itself.
    [[nodiscard]] virtual bool followsCursor() const { return true; }

    /// True for a page that applies context().range() itself.
    [[nodiscard]] virtual bool takesWholeRun() const { return false; }

    /// True for a page that obeys context().taskFilter(), which the window then shows above it.
    [[nodiscard]] virtual bool followsTaskFilter() const { return false; }

    /// False for a page that always covers whole runs as they now are, and so has neither bar for choosing a time.
    [[nodiscard]] virtual bool showsTime() const { return true; }

    /// The page's tab is hidden while this is false. It is asked of every snapshot, so it must be cheap.
    [[nodiscard]] virtual bool appliesTo(const Snapshot& /*snapshot*/) const { return true; }

    /// True if closing the window would lose work. The page then asks the user, and calls `close` if they agree.
    virtual bool asksBeforeClosing(const std::function<void()>& /*close*/) { return false; }

protected:
    [[nodiscard]] PageContext& context() const { return context_; }

private:
    PageContext& context_;
};

Page* makeWelcomePage(PageContext& context);
Page* makeSetupPage(PageContext& context);
Page* makeOverviewPage(PageContext& context);
Page* makeTimelinePage(PageContext& context);
Page* makeTasksPage(PageContext& context);
Page* makeLogPage(PageContext& context);
Page* makeEndpointsPage(PageContext& context);
Page* makeUsagePage(PageContext& context);
Page* makeEtaPage(PageContext& context);
Page* makeComparePage(PageContext& context);
Page* makePolicyPage(PageContext& context);
Page* makeResultsPage(PageContext& context);

} // namespace signalbox::ui
