#include "ui/pages/common/run_watcher.h"
#include "ui/shell/dialogs/run_dialogs.h"
#include "ui/widgets/forms/field_form.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"
#include "ui/widgets/work_dialog.h"

#include <QListWidget>

namespace signalbox::ui {
namespace {

QString endpointTitle(const RunWatcher& run, EndpointId endpoint) {
    return firstLine(qs(run.latest()->inputs.catalog()[endpoint].name), 60);
}

class BlocksDialog : public WorkDialog {
public:
    BlocksDialog(QWidget* parent, RunWatcher& run, EndpointId endpoint)
        : WorkDialog(parent, "Block Functions",
                     "Tasks of the ticked functions are not sent to " + endpointTitle(run, endpoint) + '.', "Apply"),
          run_(run), endpoint_(endpoint), blocked_((*run.latest())[endpoint].blocked) {
        list_->setAccessibleName("Blocked functions");
        list_->setUniformItemSizes(true);
        const auto& functions = run.latest()->inputs.catalog().functions();
        for (const FunctionId function : functions.ids()) {
            auto* item = new QListWidgetItem(swatchOf(functionInk(function)), qs(functions[function].name), list_);
            item->setCheckState(wasBlocked(function) ? Qt::Checked : Qt::Unchecked);
        }
        body().addWidget(list_);
    }

private:
    [[nodiscard]] bool wasBlocked(FunctionId function) const {
        return std::ranges::find(blocked_, function) != blocked_.end();
    }

    void submit() override {
        for (int line = 0; line < list_->count(); ++line) {
            const FunctionId function(static_cast<std::size_t>(line));
            if (const bool blocked = list_->item(line)->checkState() == Qt::Checked; blocked != wasBlocked(function)) {
                run_.send(request::SetBlocked{endpoint_, function, blocked});
            }
        }
        finish();
    }

    RunWatcher& run_;
    EndpointId endpoint_;
    std::vector<FunctionId> blocked_;
    QListWidget* list_ = new QListWidget;
};

class OutageDialog : public WorkDialog {
public:
    OutageDialog(QWidget* parent, RunWatcher& run, EndpointId endpoint)
        : WorkDialog(parent, "Break Endpoint",
                     endpointTitle(run, endpoint) + " stops responding now. The scheduler finds out only when it "
                                                    "misses the heartbeats, as it would in a live run.",
                     "Break It"),
          run_(run), endpoint_(endpoint) {
        body().addWidget(form_);
        resize(560, 0);
    }

private:
    void submit() override {
        if (form_->commit()) {
            const Settings& values = form_->values();
            run_.send(request::BreakEndpoint{endpoint_, length_.given(values) ? length_.time(values) : forever});
            finish();
        }
    }

    RunWatcher& run_;
    EndpointId endpoint_;
    SettingSpec length_ = captioned(
        {"Down for"}, {"for", SettingKind::Time, "", "Such as 10m. Leave it empty for an outage that never ends."});
    ValuesForm* form_ = new ValuesForm({length_}, {{"for", "5m"}});
};

} // namespace

void chooseBlocks(QWidget* parent, RunWatcher& run, EndpointId endpoint) {
    showModal(new BlocksDialog(parent, run, endpoint));
}

void chooseOutage(QWidget* parent, RunWatcher& run, EndpointId endpoint) {
    showModal(new OutageDialog(parent, run, endpoint));
}

} // namespace signalbox::ui
