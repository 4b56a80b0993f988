#include "core/model/random.h"
#include "core/predict/hardware_model.h"
#include "tests/support/suite.h"

using namespace signalbox;
using namespace signalbox::test;

namespace {

Task taskOf(std::size_t function) {
    return {.function = FunctionId(function)};
}

double ratioOf(const HardwareModel& model, std::size_t function, std::size_t in, std::size_t over) {
    return model.slowness(taskOf(function), GroupId(in)).factor() /
           model.slowness(taskOf(function), GroupId(over)).factor();
}

} // namespace

class HardwareTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void groupsAreAlikeUntilMeasuredOtherwise() {
        HardwareModel model;
        QCOMPARE(ratioOf(model, 0, 0, 1), 1.0);
        Random random(1, Purpose::Workload);
        for (int i = 0; i < 4000; ++i) {
            model.learn(taskOf(random.below(10)), GroupId(random.below(8)), 100 * std::exp(random.normal()));
        }
        for (std::size_t group = 1; group < 8; ++group) {
            COMPARE_NEAR(ratioOf(model, 0, group, 0), 1, 0.25);
        }
    }

    void aGroupsSpeedCarriesOverToANewFunction() {
        HardwareModel model;
        for (std::size_t i = 0; i < 400; ++i) {
            const std::size_t function = i / 2 % 10;
            model.learn(taskOf(function), GroupId(i % 2),
                        (1.0 + static_cast<double>(function)) * (i % 2 == 0 ? 10 : 30));
        }
        COMPARE_NEAR(ratioOf(model, 99, 1, 0), 3, 0.2);
    }

    void longFunctionsDoNotMakeTheirGroupLookSlow() {
        HardwareModel model;
        for (std::size_t i = 0; i < 400; ++i) {
            // Nine in ten of the long function's tasks go to group 1, and of the short one's to group 0.
            const std::size_t function = i % 2;
            model.learn(taskOf(function), GroupId(i / 2 % 10 == 0 ? 1 - function : function), function == 0 ? 1 : 1000);
        }
        COMPARE_NEAR(ratioOf(model, 99, 1, 0), 1, 0.2);
    }

    void itFollowsHardwareThatChanges() {
        HardwareModel model;
        for (std::size_t i = 0; i < 1200; ++i) {
            model.learn(taskOf(0), GroupId(i % 2), i >= 1000 && i % 2 == 1 ? 40 : 10);
        }
        COMPARE_NEAR(ratioOf(model, 0, 1, 0), 4, 0.5);
    }
};

SIGNALBOX_SUITE(HardwareTest)
#include "hardware_test.moc"
