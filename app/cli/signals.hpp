// The signals that ask a run to stop: Ctrl-C, SIGTERM, a closed terminal, and the warnings of batch systems.
#pragma once

namespace talus {

// Before any thread starts. Until defer_stop_signals() they still end the program at once. A write to a pipe that has
// closed fails from here on, and no longer ends it.
void watch_stop_signals();

// From now on the program ends itself, once it has saved its work. Only a repeated SIGINT or SIGTERM ends it at once.
void defer_stop_signals();
bool stop_is_asked();

}  // namespace talus
