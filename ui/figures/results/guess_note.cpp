#include "ui/figures/results/guess_note.h"

#include "core/run/guesses.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

namespace signalbox::ui {

GuessNote::GuessNote() : text_(plainLabel({}, Tone::Muted)) {
    text_->setObjectName("guesses");
    row(this, 0, 6, {new IconLabel(16, "warning", Ink::Warning), {text_, 1}});
    hide();
}

void GuessNote::present(const SnapshotPtr& run) {
    if (run->depth < Depth::Full || std::exchange(asked_, true)) {
        return;
    }
    finding_.start([run](Job::Control&) { return caveatsAbout(*run); },
                   [this](const std::vector<std::string>& guesses) {
                       text_->setText(qsList(guesses).join(' '));
                       setVisible(!guesses.empty());
                   });
}

void GuessNote::reset() {
    finding_.cancel();
    asked_ = false;
    hide();
}

} // namespace signalbox::ui
