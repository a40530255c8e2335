#include "scheduler/task_graph.hpp"

#include <tbb/flow_graph.h>

#include <deque>

#include "scheduler/machine.hpp"
#include "scheduler/plan.hpp"

namespace talus {

namespace flow = tbb::flow;
using Signal = flow::continue_msg;

// The turns of the queue form a chain, so OpenCL is called by one thread at a time and in the planned
// order. A hand-over also starts an async node, which the event's callback completes: no thread blocks.
class TaskGraph::Flow {
public:
    Flow(Machine& machine, std::vector<Task> tasks)
        : machine_(machine), tasks_(std::move(tasks)), plan_(plan_tasks(tasks_)), items_(tasks_.size()) {
        list_needs();
        std::vector<flow::sender<Signal>*> handed_over(plan_.queue.size());
        for (std::size_t turn = 0; turn < plan_.queue.size(); ++turn) handed_over[turn] = add_turn(turn);
        std::vector<Node*> node_of(tasks_.size());
        for (std::size_t index = 0; index < tasks_.size(); ++index) {
            if (tasks_[index].place == Place::device) {
                machine_.enqueue(tasks_[index], 0);
                continue;
            }
            node_of[index] = &computes_.emplace_back(graph_, [this, index](Signal) { compute(index); });
            flow::make_edge(*handed_over[plan_.hand_over[index]], *node_of[index]);
            for (const std::size_t earlier : plan_.after_tasks[index])
                flow::make_edge(*node_of[earlier], *node_of[index]);
        }
        for (std::size_t turn = 0; turn < plan_.queue.size(); ++turn) {
            for (const std::size_t earlier : plan_.queue[turn].after) flow::make_edge(*node_of[earlier], turns_[turn]);
        }
    }

    void run() {
        if (tasks_.empty()) return;
        bool needs_threads = false;
        for (std::size_t index = 0; index < tasks_.size(); ++index) {
            items_[index] = tasks_[index].work.items();
            needs_threads = needs_threads || (tasks_[index].place == Place::threads && items_[index] > 0);
        }
        if (!needs_threads || machine_.arena.max_concurrency() == 1 || machine_.journal ||
            (machine_.device && machine_.device->wants_one_thread()))
            return run_in_turn();
        turns_.front().try_put({});
        try {
            graph_.wait_for_all();
        } catch (...) {
            graph_.reset();
            throw;
        }
        check_opencl(failure_.exchange(CL_SUCCESS), "finish its work");
    }

    void reclaim() {
        for (std::size_t index = 0; index < tasks_.size(); ++index) {
            for (const HostNeed& need : needs_[index]) {
                Storage& storage = *need.access.storage;
                if (!used_at(tasks_, Place::device, &storage, false)) storage.hand_to_host(need.use);
            }
        }
    }

private:
    using Node = flow::continue_node<Signal>;
    using WaitNode = flow::async_node<Signal, Signal>;

    // A buffer that the device never uses here is taken once, for all that the threads do with it.
    void list_needs() {
        needs_.resize(tasks_.size());
        for (std::size_t index = 0; index < tasks_.size(); ++index) {
            for (const Access& access : tasks_[index].accesses) {
                const Storage* storage = access.storage.get();
                HostUse use = HostUse::read;
                if (used_at(tasks_, Place::device, storage, false)) {
                    use = access.writes ? HostUse::write : HostUse::read_beside_device;
                } else if (used_at(tasks_, Place::threads, storage, true)) {
                    use = HostUse::write;
                }
                needs_[index].push_back({access, use, nullptr});
            }
        }
    }

    // Returns what signals that a hand-over is complete.
    flow::sender<Signal>* add_turn(std::size_t turn) {
        // Feeding the device comes before the threads' own work.
        const flow::node_priority_t priority = machine_.device ? 1 : flow::no_priority;
        Node& node = turns_.emplace_back(
            graph_, [this, turn](Signal) { take_turn(turn); }, priority);
        if (turn > 0) flow::make_edge(turns_[turn - 1], node);
        gateways_.push_back(nullptr);
        if (!plan_.queue[turn].hands_over || !machine_.device) return &node;
        WaitNode& wait = waits_.emplace_back(graph_, flow::unlimited, [](Signal, WaitNode::gateway_type&) {});
        gateways_.back() = &wait.gateway();
        return &flow::output_port<0>(wait);
    }

    void take_turn(std::size_t turn) {
        const QueueTurn& planned = plan_.queue[turn];
        if (!machine_.device) return;
        if (planned.hands_over) {
            hand_over(planned, *gateways_[turn]);
        } else {
            machine_.enqueue(tasks_[planned.tasks[0]], items_[planned.tasks[0]]);
        }
        const bool pauses = turn + 1 == plan_.queue.size() || !plan_.queue[turn + 1].after.empty();
        if (planned.hands_over || pauses) machine_.device->flush();
    }

    // The same plan, with the calling thread feeding the device and waiting for it. The tasks on threads follow each
    // other, and still overlap the device's.
    void run_in_turn() {
        std::vector<Ticket> tickets(plan_.queue.size());
        std::size_t next = 0;
        const auto compute_before = [&](std::size_t end) {
            if (machine_.device) machine_.device->flush();
            for (; next < end; ++next) {
                if (tasks_[next].place == Place::device) continue;
                if (machine_.device) machine_.device->wait(tickets[plan_.hand_over[next]]);
                compute(next);
            }
        };
        for (std::size_t turn = 0; turn < plan_.queue.size(); ++turn) {
            const QueueTurn& planned = plan_.queue[turn];
            if (!planned.after.empty()) compute_before(planned.after.back() + 1);
            if (planned.hands_over) {
                tickets[turn] = request_needs(planned);
            } else {
                machine_.enqueue(tasks_[planned.tasks[0]], items_[planned.tasks[0]]);
            }
        }
        compute_before(tasks_.size());
    }

    Ticket request_needs(const QueueTurn& planned) {
        Ticket last;
        for (const std::size_t index : planned.tasks) {
            if (items_[index] == 0) continue;
            for (HostNeed& need : needs_[index]) machine_.request(need, last);
        }
        return last;
    }

    void hand_over(const QueueTurn& planned, WaitNode::gateway_type& gateway) {
        Ticket last = request_needs(planned);
        if (machine_.device->is_done(last)) {
            gateway.try_put({});
            return;
        }
        gateway.reserve_wait();
        try {
            machine_.device->when_done(std::move(last), [this, &gateway](cl_int status) {
                if (status != CL_SUCCESS) failure_ = status;
                gateway.try_put({});
                gateway.release_wait();
            });
        } catch (...) {
            gateway.release_wait();
            throw;
        }
    }

    void compute(std::size_t index) {
        if (items_[index] > 0 && failure_ == CL_SUCCESS) machine_.compute(tasks_[index], items_[index], needs_[index]);
    }

    Machine& machine_;
    std::vector<Task> tasks_;
    Plan plan_;
    std::vector<std::size_t> items_;
    std::vector<std::vector<HostNeed>> needs_;
    std::atomic<cl_int> failure_ = CL_SUCCESS;
    flow::graph graph_;
    std::deque<Node> turns_;
    std::deque<Node> computes_;
    std::deque<WaitNode> waits_;
    std::vector<WaitNode::gateway_type*> gateways_;
};

TaskGraph::TaskGraph(Executor& executor, std::vector<Task> tasks) : machine_(*executor.machine_) {
    // A flow graph belongs to the arena that it is made in.
    machine_.arena.execute([&] { flow_ = std::make_unique<Flow>(machine_, std::move(tasks)); });
}

TaskGraph::~TaskGraph() = default;

void TaskGraph::reclaim() { flow_->reclaim(); }

void TaskGraph::run() {
    machine_.arena.execute([&] { flow_->run(); });
}

}  // namespace talus
