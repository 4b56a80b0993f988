#pragma once

#include "core/model/catalog.h"
#include "core/model/reasons.h"

#include <QWidget>

namespace signalbox::ui {

/// The endpoints that a strategy considered for one attempt, each as a bar of its predicted cold start, queue, transfer
/// and run time. Hidden if the choice had no candidates.
class CandidateBars : public QWidget {
public:
    CandidateBars();

    void setChoice(const Choice& choice, const Catalog& catalog);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] int rowHeight() const { return fontMetrics().height() + 16; }

    std::vector<std::pair<QString, Candidate>> candidates_;
};

} // namespace signalbox::ui
