#include "ui/pages/welcome/welcome_page.h"

#include "core/formats/demos.h"
#include "core/store/session.h"
#include "ui/pages/common/recent_files.h"
#include "ui/pages/welcome/choice_card.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QDateTime>
#include <QFileInfo>

namespace signalbox::ui {
namespace {

constexpr int mostGridColumns = 4;

QLayout* titleBlock() {
    QLabel* name = plainLabel("Signalbox");
    name->setFont(scaled(name->font(), 1.8, QFont::DemiBold));
    QVBoxLayout* words =
        column(nullptr, 0, 0,
               {name, plainLabel("Simulate a schedule, run it for real, and know when it will end.", Tone::Muted)});
    return row(nullptr, 0, 12, {new IconLabel(48, "signalbox"), {words, 1}});
}

} // namespace

void WelcomePage::CardGrid::arrange(int columns) const {
    heading->setVisible(!cards.empty());
    for (int index = 0; ChoiceCard * card : cards) {
        grid->removeWidget(card);
        grid->addWidget(card, index / columns, index % columns);
        ++index;
    }
    for (int across = 0; across < mostGridColumns; ++across) {
        grid->setColumnStretch(across, across < columns ? 1 : 0);
    }
}

WelcomePage::WelcomePage(PageContext& context) : Page(context) {
    QVBoxLayout* layout = scrollingColumn(this, 0, 6);
    layout->setContentsMargins(20, 14, 20, 14);
    layout->addLayout(titleBlock());
    for (const auto& [group, title] :
         {std::pair{&own_, "Bring your own work"}, {&recent_, "Recent"}, {&demos_, "Watch a demo"}}) {
        group->heading = plainLabel(title, Tone::Heading);
        group->heading->setContentsMargins(0, 8, 0, 0);
        group->grid = new QGridLayout;
        group->grid->setSpacing(8);
        layout->addWidget(group->heading);
        layout->addLayout(group->grid);
    }
    layout->addStretch(1);

    const auto offer = [&](Command command, const char* iconName, const char* title, const char* detail) {
        ChoiceCard* card = own_.cards.emplace_back(new ChoiceCard(iconName, Ink::Accent, title, detail));
        card->setCompact();
        connect(card, &ChoiceCard::clicked, context.action(command), &QAction::trigger);
    };
    offer(Command::Open, "drop", "Drop files here, or open them", "A trace, endpoints, a scenario or a session");
    offer(Command::PasteTasks, "terminal", "Paste commands", "One a line, to run here or on your hosts");
    offer(Command::GenerateTasks, "generate", "Generate a workload", "Choose arrivals, a mix and sizes");

    for (const Demo& demo : allDemos()) {
        const char* iconName = demo.live ? "launch" : demo.race.empty() ? "play" : "compare";
        ChoiceCard* card = demos_.cards.emplace_back(new ChoiceCard(iconName,
                                                                    demo.live           ? Ink::Bad
                                                                    : demo.race.empty() ? Ink::Good
                                                                                        : Ink::Indigo,
                                                                    qs(demo.title), qs(demo.watchFor)));
        card->setObjectName("demo:" + qs(demo.name));
        connect(card, &ChoiceCard::clicked, this,
                [&context, name = qs(demo.name)] { Q_EMIT context.demoRequested(name); });
    }
    arrange();
}

void WelcomePage::listRecentFiles() {
    qDeleteAll(std::exchange(recent_.cards, {}));
    const std::vector<std::filesystem::path> files = recentFiles();
    for (const std::filesystem::path& file : files | std::views::take(3)) {
        const QFileInfo info(pathText(file));
        const bool session = file.extension() == sessionSuffix;
        ChoiceCard* card = recent_.cards.emplace_back(new ChoiceCard(
            session ? "overview" : "trace", Ink::Neutral, session ? info.completeBaseName() : info.fileName(),
            (session ? "Session, " : "File, ") + info.lastModified().toString("d MMM yyyy HH:mm")));
        card->setCompact();
        card->setObjectName("recent");
        card->setToolTip(literalRichText(info.filePath()));
        connect(card, &ChoiceCard::clicked, this,
                [this, path = info.filePath()] { Q_EMIT context().fileRequested(path); });
    }
}

void WelcomePage::arrange() {
    const int columns = std::clamp(width() / (fontMetrics().height() * 22), 1, mostGridColumns);
    for (const CardGrid* group : {&own_, &recent_, &demos_}) {
        group->arrange(columns);
    }
}

void WelcomePage::showEvent(QShowEvent* event) {
    listRecentFiles();
    arrange();
    Page::showEvent(event);
}

void WelcomePage::resizeEvent(QResizeEvent* event) {
    arrange();
    Page::resizeEvent(event);
}

} // namespace signalbox::ui
