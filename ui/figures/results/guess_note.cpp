#include "ui/figures/results/guess_note.h"

#include "core/run/guesses.h"
#include "ui/figures/results/watch_text.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {

GuessNote::GuessNote() : text_(plainLabel({}, Tone::Muted)) {
    text_->setObjectName("guesses");
    row(this, 0, 6, {new IconLabel(16, "warning", Ink::Warning), {text_, 1}});
    hide();
}

void GuessNote::present(const SnapshotPtr& run) {
    if (run->depth < Depth::Full || (asked_ && (!isWatch(*run) || asked_ == run->now))) {
        return;
    }
    asked_ = run->now;
    finding_.start([run](Job::Control&) { return qsList(caveatsAbout(*run)); },
                   [this](const QStringList& guesses) {
                       text_->setText(messageText(guesses.join(' ').toStdString()));
                       setVisible(!guesses.empty());
                   });
}

void GuessNote::reset() {
    finding_.cancel();
    asked_.reset();
    hide();
}

} // namespace signalbox::ui
