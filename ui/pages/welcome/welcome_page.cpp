#include "core/formats/demos.h"
#include "core/model/vocabulary.h"
#include "core/store/session.h"
#include "ui/pages/common/page.h"
#include "ui/pages/common/recent_files.h"
#include "ui/pages/common/watch_demo.h"
#include "ui/theme/theme.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QAbstractButton>
#include <QAction>
#include <QDateTime>
#include <QFileInfo>
#include <QPainter>

namespace signalbox::ui {

namespace {

constexpr int cardPadding = 10;
constexpr int cardBadge = 30;
constexpr int cardIndent = cardBadge + 2 * cardPadding;

/// A large button with an icon, a title and some sentences, all plain text.
class ChoiceCard : public QAbstractButton {
public:
    ChoiceCard(const QString& iconName, Ink ink, const QString& title, const QString& detail)
        : iconName_(iconName), ink_(ink) {
        setAccessibleName(title);
        setAccessibleDescription(detail);
        setAttribute(Qt::WA_Hover);
        setCursor(Qt::PointingHandCursor);
        setFocusPolicy(Qt::TabFocus);
        QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        policy.setHeightForWidth(true);
        setSizePolicy(policy);
    }

    /// Keeps the detail to one line, shortened in the middle, as suits a path.
    void setCompact() { compact_ = true; }

    [[nodiscard]] bool hasHeightForWidth() const override { return true; }

    [[nodiscard]] int heightForWidth(int width) const override {
        const QRect room(0, 0, std::max(width - cardIndent - cardPadding, 40), 10'000);
        const int line = fontMetrics().height();
        const int detail =
            compact_ ? line : fontMetrics().boundingRect(room, Qt::TextWordWrap, accessibleDescription()).height();
        return 2 * cardPadding + line + 2 + detail - (compact_ ? 4 : 0);
    }

    [[nodiscard]] QSize sizeHint() const override { return {300, heightForWidth(300)}; }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        const bool lit = underMouse() || hasFocus();
        const QColor surface = color(Ink::Surface);
        paintCard(painter, rect(),
                  blend(color(Ink::Accent), surface,
                        isDown() ? 0.14
                        : lit    ? 0.05
                                 : 0),
                  color(lit ? Ink::Accent : Ink::Border));
        const QRect badge(cardPadding, cardPadding, cardBadge, cardBadge);
        const QColor background = blend(color(ink_), surface, 0.18);
        paintCard(painter, badge, background, background);
        ui::icon(iconName_, blend(color(ink_), color(Ink::Text), 0.85)).paint(&painter, badge.adjusted(5, 5, -5, -5));

        QRect text = rect().adjusted(cardIndent, cardPadding - (compact_ ? 2 : 0), -cardPadding, 0);
        painter.setFont(scaled(font(), 1, QFont::DemiBold));
        painter.setPen(color(isEnabled() ? Ink::Text : Ink::MutedText));
        drawElided(painter, text, accessibleName(), Qt::AlignLeft, compact_ ? Qt::ElideMiddle : Qt::ElideRight);
        text.setTop(text.top() + fontMetrics().height() + 2);
        painter.setFont(font());
        painter.setPen(color(Ink::MutedText));
        if (compact_) {
            drawElided(painter, text, accessibleDescription(), Qt::AlignLeft, Qt::ElideMiddle);
        } else {
            painter.drawText(text, Qt::TextWordWrap, accessibleDescription());
        }
    }

private:
    QString iconName_;
    Ink ink_;
    bool compact_ = false;
};

constexpr int mostGridColumns = 4;

QLayout* titleBlock() {
    QLabel* name = plainLabel("Signalbox");
    name->setFont(scaled(name->font(), 1.8, QFont::DemiBold));
    QVBoxLayout* words =
        column(nullptr, 0, 0,
               {name, plainLabel("Simulate a schedule, run it for real, and know when it will end.", Tone::Muted)});
    return row(nullptr, 0, 12, {new IconLabel(48, "signalbox"), {words, 1}});
}

/// Demos, ways to bring one's own work, and recent files.
class WelcomePage : public Page {
public:
    explicit WelcomePage(PageContext& context) : Page(context) {
        QVBoxLayout* layout = scrollingColumn(this, 0, 6);
        layout->setContentsMargins(20, 14, 20, 14);
        layout->addLayout(titleBlock());
        for (const auto& [group, title] : {std::pair{&log_, "The log that is open"},
                                           {&watch_, "Know when your jobs will start"},
                                           {&own_, "Bring your own work"},
                                           {&recent_, "Recent"},
                                           {&demos_, "Try a demo"}}) {
            group->heading = plainLabel(title, Tone::Heading);
            group->heading->setContentsMargins(0, 8, 0, 0);
            group->grid = new QGridLayout;
            group->grid->setSpacing(8);
            layout->addWidget(group->heading);
            layout->addLayout(group->grid);
        }
        layout->addStretch(1);

        const auto offer = [&](CardGrid& group, Command command, const char* iconName, const char* title,
                               const char* detail) {
            ChoiceCard* card = group.cards.emplace_back(new ChoiceCard(iconName, Ink::Accent, title, detail));
            card->setCompact();
            connect(card, &ChoiceCard::clicked, context.action(command), &QAction::trigger);
            connect(context.action(command), &QAction::enabledChanged, card, &QWidget::setEnabled);
        };
        offer(log_, Command::ShowRecorded, "timeline", "See what happened", "Who ran what, and who waited");
        offer(log_, Command::ComparePolicies, "compare", "Compare policies", "Replay it under other strategies");
        offer(log_, Command::AskQuestion, "what-if", "Try other hardware", "Or more work, a limit, a maintenance");
        connect(&context, &PageContext::scenarioChanged, this, &WelcomePage::arrange);
        ChoiceCard* watch = watch_.cards.emplace_back(
            new ChoiceCard("pulse", Ink::Accent, "Watch a cluster",
                           "Follow a Slurm cluster, here or through a login host. See when each job should start, and "
                           "why it waits. It only reads, and needs no administrator."));
        connect(watch, &ChoiceCard::clicked, context.action(Command::WatchCluster), &QAction::trigger);
        addDemo(watch_, watchDemoName,
                new ChoiceCard("play", Ink::Good, watchDemoTitle,
                               "A demo of the same on a made-up cluster, with no Slurm at hand. Follow the Timeline "
                               "past now, or ask when a job would start."));
        offer(own_, Command::Sweep, "launch", "Run a sweep", "One command, over many values or files");
        offer(own_, Command::Open, "drop", "Drop files here, or open them",
              "A trace, endpoints, a scenario or a session");
        offer(own_, Command::PasteTasks, "terminal", "Paste commands", "One a line, to run here or on your hosts");
        offer(own_, Command::GenerateTasks, "generate", "Generate a workload", "Choose arrivals, a mix and sizes");
        offer(own_, Command::CollectCluster, "endpoints", "Collect from a cluster",
              "Slurm's log, nodes and rules, read only");
        offer(own_, Command::ListSessions, "log", "All sessions", "Earlier runs, and those still going");

        for (const Demo& demo : allDemos()) {
            const char* iconName = demo.live ? "launch" : demo.race.empty() ? "play" : "compare";
            addDemo(demos_, qs(demo.name),
                    new ChoiceCard(iconName,
                                   demo.live           ? Ink::Bad
                                   : demo.race.empty() ? Ink::Good
                                                       : Ink::Indigo,
                                   qs(demo.title), qs(demo.watchFor)));
        }
        arrange();
    }

protected:
    void showEvent(QShowEvent* event) override {
        listRecentFiles();
        arrange();
        Page::showEvent(event);
    }

    void resizeEvent(QResizeEvent* event) override {
        arrange();
        Page::resizeEvent(event);
    }

private:
    /// Cards that flow into as many columns as fit.
    struct CardGrid {
        QWidget* heading = nullptr;
        QGridLayout* grid = nullptr;
        std::vector<ChoiceCard*> cards;

        void arrange(int columns, bool shown) const {
            heading->setVisible(shown && !cards.empty());
            for (int index = 0; ChoiceCard * card : cards) {
                grid->removeWidget(card);
                grid->addWidget(card, index / columns, index % columns);
                card->setVisible(shown);
                ++index;
            }
            for (int across = 0; across < mostGridColumns; ++across) {
                grid->setColumnStretch(across, across < columns ? 1 : 0);
            }
        }
    };

    void addDemo(CardGrid& group, const QString& name, ChoiceCard* card) {
        group.cards.push_back(card);
        card->setObjectName("demo:" + name);
        connect(card, &ChoiceCard::clicked, this, [this, name] { Q_EMIT context().demoRequested(name); });
    }

    void listRecentFiles() {
        qDeleteAll(std::exchange(recent_.cards, {}));
        const std::vector<std::filesystem::path> files = recentFiles();
        for (const std::filesystem::path& file : files | std::views::take(3)) {
            const QFileInfo info(pathText(file));
            const bool session = file.extension() == sessionSuffix;
            ChoiceCard* card = recent_.cards.emplace_back(new ChoiceCard(
                session ? "overview" : "trace", Ink::Neutral, session ? info.completeBaseName() : info.fileName(),
                (session        ? "Session, "
                 : info.isDir() ? "Folder, "
                                : "File, ") +
                    info.lastModified().toString("d MMM yyyy HH:mm")));
            card->setCompact();
            card->setObjectName("recent");
            card->setToolTip(literalRichText(info.filePath()));
            connect(card, &ChoiceCard::clicked, this,
                    [this, path = info.filePath()] { Q_EMIT context().fileRequested(path); });
        }
    }

    void arrange() {
        const int columns = std::clamp(width() / (fontMetrics().height() * 22), 1, mostGridColumns);
        watch_.arrange(std::min(columns, 2), true);
        for (const CardGrid* group : {&log_, &own_, &recent_, &demos_}) {
            group->arrange(columns, group != &log_ || isClusterLog(context().scenario()));
        }
    }

    CardGrid demos_;
    CardGrid log_;
    CardGrid watch_;
    CardGrid own_;
    CardGrid recent_;
};

} // namespace

Page* makeWelcomePage(PageContext& context) {
    return new WelcomePage(context);
}

} // namespace signalbox::ui
