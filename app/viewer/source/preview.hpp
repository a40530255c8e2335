// The start of a scene that is being edited. It follows the newest text, and passes over those that came meanwhile.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "app/viewer/source/source.hpp"

namespace talus {

class Preview final : public Source {
public:
    Preview();

    // Paths in the text count from the folder of `file`.
    void show(std::string text, std::filesystem::path file);
    // As of the last poll(), like the problem.
    const Notes& notes() const { return shown_.notes; }

    // A scene that cannot be read leaves the last one on show. One that cannot be filled shows its walls.
    SnapshotPtr poll() override;
    bool settled() const override { return shown_.is_final; }
    Problem problem() const override { return shown_.problem; }
    std::shared_ptr<const ProbeSeries> probes() const override { return no_probes_; }
    bool playing() const override { return false; }
    void set_playing(bool /*playing*/) override {}
    void step(int /*direction*/) override {}
    void reset() override {}
    bool next_frame() override { return false; }

private:
    struct Request {
        std::string text;
        std::filesystem::path file;
    };
    struct Result {
        SnapshotPtr snapshot;
        Problem problem;
        Notes notes;
        bool is_final = false;
    };

    void work(const std::stop_token& stop);
    void build(const Request& request);
    // False if a newer text is waiting.
    bool publish(Result result);

    std::shared_ptr<const ProbeSeries> no_probes_ = std::make_shared<ProbeSeries>();
    Result shown_;
    std::mutex mutex_;
    std::condition_variable_any wake_;
    std::optional<Request> request_;
    Result newest_;
    std::jthread thread_;
};

}  // namespace talus
