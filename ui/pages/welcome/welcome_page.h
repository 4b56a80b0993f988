#pragma once

#include "ui/pages/common/page.h"

class QGridLayout;

namespace signalbox::ui {

class ChoiceCard;

/// Demos, ways to bring one's own work, and recent files.
class WelcomePage : public Page {
public:
    explicit WelcomePage(PageContext& context);

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    /// Cards that flow into as many columns as fit.
    struct CardGrid {
        QWidget* heading = nullptr;
        QGridLayout* grid = nullptr;
        std::vector<ChoiceCard*> cards;

        void arrange(int columns) const;
    };

    void listRecentFiles();
    void arrange();

    CardGrid demos_;
    CardGrid own_;
    CardGrid recent_;
};

} // namespace signalbox::ui
