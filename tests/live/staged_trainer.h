#pragma once

#include "tests/live/desk.h"

namespace signalbox::test {

/// Two trainers for one GPU. Each iteration of one spends 40 ms on storage, and each of the other on the network, until
/// the file "go" appears. `typed` is added to both. They have commands of their own, so they start from nothing that
/// an earlier run has learned.
class StagedDesk : public Desk {
public:
    StagedDesk(const QString& strategy, const QString& typed)
        : Desk(fmt::format("strategy: {}\nsettings: {{keep_awake: false}}\nendpoints: [{{name: n, cpus: 4, gpus: 1}}]",
                           strategy.toStdString()),
               {fmt::format("gpus: 1, command: python3 -B staged.py storage, {}", typed.toStdString()),
                fmt::format("gpus: 1, command: python3 -B staged.py network, {}", typed.toStdString())}) {
        std::filesystem::copy(sourcePath("resources/trainer/signalbox_trainer.py"), path());
        write("staged.py", R"(import os, sys, time, signalbox_trainer
with signalbox_trainer.Trainer() as trainer:
    trainer.register()
    saved = trainer.checkpoint / "step"
    step = int(saved.read_text()) if trainer.resume and saved.exists() else 0
    while not os.path.exists("go"):
        with trainer.stage(sys.argv[1]):
            time.sleep(0.04)
        trainer.finished_step(step := step + 1)
        if trainer.stop_requested:
            trainer.checkpoint.mkdir(exist_ok=True)
            saved.write_text(str(step))
            trainer.exit_checkpointed()
)");
    }
};

} // namespace signalbox::test
