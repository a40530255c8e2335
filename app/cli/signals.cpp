// The signals are blocked in every thread, and one thread waits for them. Handlers would not do: OpenCL drivers put
// their own in place whenever they first compile.
#include "app/cli/signals.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <map>
#include <thread>

namespace talus {
namespace {

// `timeout` sends its signal twice, to the process and to its group. That is one request.
constexpr std::chrono::milliseconds same_request{100};

std::atomic<bool> stops_are_deferred = false;
std::atomic<bool> stop_asked = false;

void die_of(int signal) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal);
    static_cast<void>(std::signal(signal, SIG_DFL));
    pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
    static_cast<void>(std::raise(signal));
}

void wait_for_signals(const sigset_t& watched, const sigset_t& ignored) {
    std::map<int, std::chrono::steady_clock::time_point> first_seen;
    for (int signal = 0; sigwait(&watched, &signal) == 0;) {
        // The others repeat by themselves: the shell hands on SIGHUP, and SIGXCPU comes every second.
        const bool by_user = signal == SIGINT || signal == SIGTERM;
        // As under nohup. A script's background job ignores SIGINT without having asked to.
        if (sigismember(&ignored, signal) == 1 && !(by_user && stops_are_deferred)) continue;
        const auto now = std::chrono::steady_clock::now();
        const bool repeated = now - first_seen.try_emplace(signal, now).first->second > same_request;
        if (!stops_are_deferred || (by_user && repeated)) die_of(signal);
        stop_asked = true;
    }
}

}  // namespace

void watch_stop_signals() {
    sigset_t watched;
    sigset_t ignored;
    sigemptyset(&watched);
    sigemptyset(&ignored);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU}) {
        struct sigaction before {};
        sigaction(signal, nullptr, &before);
        if (before.sa_handler == SIG_IGN) sigaddset(&ignored, signal);
        sigaddset(&watched, signal);
    }
    pthread_sigmask(SIG_BLOCK, &watched, nullptr);
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    std::thread(wait_for_signals, watched, ignored).detach();
}

void defer_stop_signals() { stops_are_deferred = true; }

bool stop_is_asked() { return stop_asked; }

}  // namespace talus
