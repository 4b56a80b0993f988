#include "ui/pages/common/either_page.h"

#include <QStackedLayout>

namespace signalbox::ui {
namespace {

class EitherPage : public Page {
public:
    EitherPage(PageContext& context, Page* usual, Page* special, bool (*suits)(const Snapshot&))
        : Page(context), usual_(usual), special_(special), suits_(suits) {
        stack_->addWidget(usual);
        stack_->addWidget(special);
    }

    void present(const std::shared_ptr<const Snapshot>& snapshot) override {
        Page* page = suits_(*snapshot) ? special_ : usual_;
        stack_->setCurrentWidget(page);
        page->present(snapshot);
    }

    void reset() override {
        usual_->reset();
        special_->reset();
    }

    [[nodiscard]] bool followsCursor() const override { return usual_->followsCursor(); }
    [[nodiscard]] bool takesWholeRun() const override { return usual_->takesWholeRun(); }
    [[nodiscard]] bool followsTaskFilter() const override { return usual_->followsTaskFilter(); }

private:
    Page* usual_;
    Page* special_;
    bool (*suits_)(const Snapshot&);
    QStackedLayout* stack_ = new QStackedLayout(this);
};

} // namespace

Page* eitherPage(PageContext& context, Page* usual, Page* special, bool (*suits)(const Snapshot&)) {
    return new EitherPage(context, usual, special, suits);
}

} // namespace signalbox::ui
