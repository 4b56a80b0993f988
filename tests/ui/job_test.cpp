#include "core/model/errors.h"
#include "tests/support/suite.h"
#include "ui/widgets/job.h"

#include <thread>

using signalbox::ui::Job;

class JobTest : public QObject {
    Q_OBJECT

    static void deliverResults() {
        signalbox::ui::finishBackgroundWork();
        QCoreApplication::sendPostedEvents();
    }

private Q_SLOTS:
    void worksElsewhereAndAnswersHereLater() {
        Job job;
        std::vector<std::thread::id> threads;
        job.start([](Job::Control&) { return std::this_thread::get_id(); },
                  [&](std::thread::id worker) { threads = {worker, std::this_thread::get_id()}; });
        signalbox::ui::finishBackgroundWork();
        QVERIFY(job.busy() && threads.empty());
        deliverResults();
        QVERIFY(!job.busy());
        QCOMPARE(threads.size(), 2U);
        QVERIFY(threads[0] != threads[1] && threads[1] == std::this_thread::get_id());
    }

    void onlyTheLatestWorkOfALivingJobAnswers() {
        std::vector<int> answers;
        const auto start = [&](Job& job, int value) {
            job.start([value](Job::Control&) { return value; }, [&](int answer) { answers.push_back(answer); });
        };
        Job restarted;
        Job cancelled;
        start(restarted, 1);
        start(restarted, 2);
        start(cancelled, 3);
        cancelled.cancel();
        start(*std::make_unique<Job>(), 4);
        deliverResults();
        QCOMPARE(answers, std::vector{2});
    }

    void reportsWhatTheWorkThrows() {
        Job job;
        QString said;
        job.start([](Job::Control&) -> int { throw signalbox::InputError("it is bad", "Mend it."); },
                  [&](int) { said = "done"; }, [&](const QString& problem) { said = problem; });
        deliverResults();
        QCOMPARE(said, "It is bad.\nMend it.");
    }

    void keepsNoResultOnceItIsDelivered() {
        Job job;
        std::weak_ptr<int> result;
        int value = 0;
        job.start([](Job::Control&) { return std::make_shared<int>(7); },
                  [&](const std::shared_ptr<int>& made) {
                      result = made;
                      value = *made;
                  });
        deliverResults();
        QCOMPARE(value, 7);
        QVERIFY(result.expired());
    }
};

SIGNALBOX_SUITE(JobTest)
#include "job_test.moc"
