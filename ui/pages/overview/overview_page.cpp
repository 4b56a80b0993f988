#include "ui/figures/results/guess_note.h"
#include "ui/figures/results/mean_use.h"
#include "ui/figures/results/status_text.h"
#include "ui/figures/results/task_bar.h"
#include "ui/figures/results/watch_text.h"
#include "ui/pages/common/either_page.h"
#include "ui/pages/common/run_watcher.h"
#include "ui/pages/overview/card_grid.h"
#include "ui/pages/overview/cluster_overview.h"
#include "ui/pages/overview/endpoint_panel.h"
#include "ui/pages/overview/overview_cards.h"
#include "ui/pages/overview/tile_row.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {
namespace {

class OverviewPage : public Page {
public:
    explicit OverviewPage(PageContext& context) : Page(context), cards_(new CardGrid(context, endpoints_)) {
        column(this, 8, 8, {tiles_, bar_, scope_, {cards_, 1}, guesses_});
        connect(endpoints_, &EndpointPanel::picked, &context, &PageContext::selectEndpoint);
        connect(&context, &PageContext::selectionChanged, this,
                [this] { endpoints_->setSelected(this->context().selectedEndpoint()); });
    }

    void present(const SnapshotPtr& snapshot) override {
        const RunWatcher& run = context().run();
        const bool over = !run.active() && snapshot == run.latest();
        showHeadlines(snapshot, over);
        bar_->present(*snapshot);
        scope_->setText(QString("Counts and waits are of the %1 that waited or ran in this range, whenever they ended.")
                            .arg(qs(wordsOf(*snapshot).task.many)));
        scope_->setVisible(snapshot->range.has_value());
        guesses_->present(run.latest());
        endpoints_->present(snapshot, showsMeans(*snapshot) && (over || snapshot->range));
        // By the whole run, so that the cards stay in their places as the cursor moves.
        cards_->present(snapshot, cardsSuiting(*run.latest(), !run.active()));
    }

    void reset() override {
        counting_.cancel();
        tiles_->present({});
        guesses_->reset();
        endpoints_->present(nullptr);
        cards_->reset();
    }

private:
    void showHeadlines(const SnapshotPtr& snapshot, bool over) {
        if (headlinesAreQuick(*snapshot)) {
            counting_.cancel();
            tiles_->present(headlinesOf(*snapshot, over));
        } else {
            counting_.start([snapshot, over](Job::Control&) { return headlinesOf(*snapshot, over); },
                            [this](const std::array<Headline, headlineCount>& all) { tiles_->present(all); });
        }
    }

    TileRow* tiles_ = new TileRow(1);
    TaskBar* bar_ = new TaskBar;
    ElidedLabel* scope_ = new ElidedLabel(Ink::MutedText);
    GuessNote* guesses_ = new GuessNote;
    EndpointPanel* endpoints_ = new EndpointPanel;
    CardGrid* cards_;
    Job counting_;
};

} // namespace

Page* makeOverviewPage(PageContext& context) {
    return eitherPage(context, new OverviewPage(context), makeClusterOverview(context), looksAhead);
}

} // namespace signalbox::ui
