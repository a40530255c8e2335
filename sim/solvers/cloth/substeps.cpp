#include "sim/solvers/cloth/substeps.hpp"

#include "scheduler/parallel.hpp"
#include "sim/geometry/collide/common.hpp"

namespace talus {
namespace {

// A node's contacts together are as stiff as this share of its mass over the square of its step.
constexpr double contact_stiffness = 0.35;
constexpr double contact_damping_ratio = 0.4;
constexpr double lead_in_steps = 0.3;
constexpr std::int64_t most_substeps_in_hold = 32;
constexpr std::size_t vertex_grain = 2048;

std::uint32_t quanta_in(double length, double quantum) {
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(length / quantum));
}

std::vector<std::uint32_t> corners_in(const Fabric& fabric) {
    std::vector<std::uint32_t> vertices(3 * fabric.membranes.size() * CLOTH_LANES, NONE);
    for (std::size_t k = 0; k < 3 * fabric.rest.triangles.size(); ++k)
        vertices[k] = fabric.rest.triangles[k / 3][k % 3];
    return vertices;
}

std::vector<std::uint32_t> corners_and_flaps_in(const Fabric& fabric) {
    std::vector<std::uint32_t> vertices(6 * fabric.hinges.size() * CLOTH_LANES, NONE);
    for (std::size_t k = 0; k < std::min(vertices.size(), 6 * fabric.rest.triangles.size()); ++k)
        vertices[k] = fabric.hinges[k / 6 / CLOTH_LANES].vertices[k % 6][k / 6 % CLOTH_LANES];
    return vertices;
}

template <class Visit>
void for_each_touch(std::span<ClothTouch* const> touches, const Visit& visit) {
    for (std::uint32_t index = 0; index < touches.size(); ++index) visit(*touches[index], index);
}

}  // namespace

ClothSubsteps::Gathering ClothSubsteps::gathering_of(std::span<const std::uint32_t> vertices, const char* name) {
    std::vector<std::uint32_t> counts(padded_);
    for (const std::uint32_t vertex : vertices) {
        if (vertex != NONE) ++counts[vertex];
    }
    std::vector<std::uint32_t> first_row{0};
    for (std::size_t first = 0; first < padded_; first += CLOTH_LANES)
        first_row.push_back(first_row.back() + std::ranges::max(std::span(counts).subspan(first, CLOTH_LANES)));
    std::vector<std::uint32_t> rows(std::size_t{first_row.back()} * CLOTH_LANES,
                                    static_cast<std::uint32_t>(vertices.size()));
    std::ranges::fill(counts, 0);
    for (std::uint32_t place = 0; place < vertices.size(); ++place) {
        if (const std::uint32_t vertex = vertices[place]; vertex != NONE)
            rows[std::size_t{first_row[vertex / CLOTH_LANES] + counts[vertex]++} * CLOTH_LANES + vertex % CLOTH_LANES] =
                place;
    }
    return {collide::buffer_of(executor_, name, first_row), collide::buffer_of(executor_, name, rows),
            collide::buffer_of(executor_, name, std::vector<kernels::VertexForce>(vertices.size() + 1))};
}

ClothSubsteps::ClothSubsteps(Executor& executor, Place place, const Fabric& fabric)
    : executor_(executor),
      place_(place),
      fabric_(fabric),
      padded_(round_up(fabric.count(), CLOTH_LANES)),
      membranes_(collide::buffer_of(executor, "cloth triangles", fabric.membranes)),
      hinges_(collide::buffer_of(executor, "cloth hinges", fabric.hinges)),
      stretching_(gathering_of(corners_in(fabric), "stretch forces")),
      bending_(gathering_of(corners_and_flaps_in(fabric), "bending forces")),
      fixed_positions_(collide::buffer_of(executor, "cloth positions", std::vector<kernels::VertexPosition>(padded_))),
      leads_(collide::buffer_of(executor, "cloth leads", std::vector<kernels::VertexPosition>(padded_))),
      flights_(executor.buffer<kernels::VertexMotion>("cloth velocities")),
      held_(collide::buffer_of(executor, "held bending", std::vector<kernels::VertexForce>(padded_))),
      borne_(collide::buffer_of(executor, "pin impulses", std::vector<kernels::VertexForce>(padded_))),
      contacts_(executor.buffer<kernels::ClothContact>("cloth contacts")),
      impulses_(executor.buffer<kernels::VertexForce>("cloth contact impulses")),
      nodes_(executor.buffer<std::uint32_t>("touched nodes")),
      starts_(executor.buffer<std::uint32_t>("touched nodes")),
      shares_(executor.buffer<kernels::ContactShare>("touched nodes")),
      wet_(executor.buffer<kernels::WetVertex>("wet vertices")),
      stops_(executor.buffer<kernels::ClothStop>("cloth stops")),
      islands_(executor.buffer<std::uint32_t>("cloth stops")),
      rotors_(executor.buffer<kernels::Rotor>("cloth stops")) {
    step_.quantum = static_cast<float>(fabric.quantum);
    step_.vertices = fabric.count();
    for (std::uint32_t vertex = 0; vertex < fabric.count(); ++vertex) {
        if (fabric.inverse_masses[vertex] == 0) pins_.push_back(vertex);
    }
}

std::vector<kernels::VertexForce> ClothSubsteps::held() {
    const auto all = executor_.read(held_);
    return {all.begin(), all.end()};
}

void ClothSubsteps::load(const ClothRound& round, std::int64_t substeps, std::uint32_t held,
                         std::span<const ClothBall> balls, const ClothLoads& loads) {
    substeps_ = substeps;
    duration_ = round.duration;
    step_.duration = static_cast<float>(round.duration / static_cast<double>(substeps));
    step_.stretch_lead = static_cast<float>(lead_in_steps * step_.duration);
    flights_.renew(padded_ + balls.size() + loads.stops.body_flights.size());
    leads_.renew(padded_);
    const auto fixed_positions = executor_.write(fixed_positions_);
    const auto leads = executor_.write(leads_);
    const auto flights = executor_.write(flights_);
    for_items(executor_, "load cloth", fabric_.count(), 2 * vertex_grain, [&](std::uint32_t vertex) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            fixed_positions[vertex].at[axis] = quanta_in(round.positions[vertex][axis], fabric_.quantum);
            leads[vertex].at[axis] = fixed_positions[vertex].at[axis] +
                                     quanta_in(round.velocities[vertex][axis] * step_.stretch_lead, fabric_.quantum);
        }
        collide::store(round.velocities[vertex], flights[vertex].velocity);
        flights[vertex].inverse_mass = vertex == held ? 0 : fabric_.inverse_masses[vertex];
    });
    std::ranges::fill(leads.subspan(fabric_.count()), kernels::VertexPosition{});
    std::ranges::fill(flights.subspan(fabric_.count(), padded_ - fabric_.count()), kernels::VertexMotion{});
    for (std::size_t k = 0; k < balls.size(); ++k) {
        collide::store(balls[k].velocity, flights[padded_ + k].velocity);
        flights[padded_ + k].inverse_mass = static_cast<float>(balls[k].inverse_mass);
    }
    std::ranges::copy(loads.stops.body_flights, flights.subspan(padded_ + balls.size()).begin());
    if (!pins_.empty()) {
        const auto borne = executor_.write(borne_);
        for (const std::uint32_t pin : pins_) borne[pin] = {};
    }
    load_contacts(flights, balls, loads.springs);
    wet_.renew(0);
    if (!loads.drag.vertices.empty()) executor_.assign(wet_, loads.drag.vertices);
    stops_.renew(0);
    if (loads.stops.stops.empty()) return;
    executor_.assign(stops_, loads.stops.stops);
    executor_.assign(islands_, loads.stops.islands);
    executor_.assign(rotors_, loads.stops.rotors);
}

// Each node shares its stiffness out among its contacts, so that no number of them makes it unstable.
void ClothSubsteps::load_contacts(std::span<const kernels::VertexMotion> flights, std::span<const ClothBall> balls,
                                  std::span<ClothTouch* const> touches) {
    std::vector<float> crowding(flights.size());
    std::vector<std::uint32_t> places(flights.size());
    std::size_t count = 0;
    for_each_touch(touches, [&](const ClothTouch& touch, std::uint32_t) {
        for (std::size_t k = 0; k < 4; ++k) {
            crowding[touch.contact.nodes[k]] += std::abs(touch.contact.weights[k]) * touch.nearness;
            places[touch.contact.nodes[k]] += touch.contact.weights[k] != 0 ? 1 : 0;
        }
        ++count;
    });
    contacts_.renew(count);
    impulses_.renew(count);
    if (count == 0) return;
    std::vector<std::uint32_t> nodes;
    std::vector<std::uint32_t> starts{0};
    for (std::uint32_t node = 0; node < places.size(); ++node) {
        if (places[node] == 0) continue;
        nodes.push_back(node);
        starts.push_back(starts.back() + std::exchange(places[node], starts.back()));
    }
    executor_.assign(nodes_, nodes);
    executor_.assign(starts_, starts);
    shares_.renew(starts.back());
    const auto shares = executor_.write(shares_);
    const auto contacts = executor_.write(contacts_);
    for_each_touch(touches, [&](ClothTouch& touch, std::uint32_t index) {
        kernels::ClothContact& contact = touch.contact;
        double yielding = 0;
        double compliance = 0;
        for (std::size_t k = 0; k < 4; ++k) {
            const std::uint32_t node = contact.nodes[k];
            if (contact.weights[k] == 0) continue;
            shares[places[node]++] = {index, contact.weights[k]};
            const double period = std::max<double>(node < padded_ ? 0 : balls[node - padded_].period, step_.duration);
            const double own =
                std::abs(contact.weights[k]) * std::max(crowding[node], 1.0F) * flights[node].inverse_mass;
            yielding += own;
            compliance += own * period * period;
        }
        const double stiffness = yielding > 0 ? contact_stiffness / compliance : 0;
        contact.stiffness = static_cast<float>(stiffness);
        contact.damping =
            yielding > 0 ? static_cast<float>(2 * contact_damping_ratio * std::sqrt(stiffness / yielding)) : 0;
        contacts[index] = contact;
    });
}

void ClothSubsteps::run(std::int64_t number, std::int64_t substeps, const Vec3& gravity) {
    collide::store(gravity, step_.gravity);
    const auto hold = static_cast<std::int64_t>(
        std::clamp<double>(0.6 / (fabric_.bend_rate * step_.duration), 1, most_substeps_in_hold));
    // A held force is late by half its time.
    step_.bend_lead = static_cast<float>((static_cast<double>(hold) * (0.5 + lead_in_steps) - 0.5) * step_.duration);
    const unsigned lanes = executor_.shape(place_).lanes;
    const Work vertices(padded_ / lanes, vertex_grain / lanes);
    float advance = 0;
    std::vector<Task> tasks{kernel_task(place_, "stretch cloth", TALUS_KERNEL(stretch_cloth),
                                        {membranes_.size() * CLOTH_LANES / lanes, 2 * vertex_grain / lanes}, step_,
                                        membranes_, leads_, stretching_.vertex_forces)};
    if (contacts_.size() > 0) {
        tasks.push_back(kernel_task(place_, "cloth contacts", TALUS_KERNEL(press_cloth), {contacts_.size(), 512}, step_,
                                    std::cref(advance), flights_, contacts_, impulses_));
        tasks.push_back(kernel_task(place_, "sum cloth contacts", TALUS_KERNEL(kick_nodes), {nodes_.size(), 1024},
                                    step_, nodes_, starts_, shares_, impulses_, flights_, borne_));
    }
    tasks.push_back(kernel_task(place_, "move cloth", TALUS_KERNEL(move_cloth), vertices, step_, stretching_.first_row,
                                stretching_.rows, stretching_.vertex_forces, held_, fixed_positions_, leads_, flights_,
                                borne_));
    if (wet_.size() > 0)
        tasks.push_back(kernel_task(place_, "drag cloth", TALUS_KERNEL(drag_cloth), {wet_.size(), 1024}, step_, wet_,
                                    flights_, fixed_positions_, leads_, borne_));
    if (stops_.size() > 0)
        tasks.push_back(kernel_task(place_, "stop cloth", TALUS_KERNEL(stop_cloth), {islands_.size() - 1, 512}, step_,
                                    islands_, stops_, flights_, rotors_, fixed_positions_, leads_, borne_));
    for (std::int64_t substep = 0; substep < substeps; ++substep) {
        if (hinges_.size() > 0 && (number + substep) % hold == 0) {
            executor_.launch(place_, "bend cloth", TALUS_KERNEL(bend_cloth),
                             {hinges_.size() * CLOTH_LANES / lanes, vertex_grain / lanes}, step_, hinges_,
                             fixed_positions_, flights_, bending_.vertex_forces);
            executor_.launch(place_, "sum bending", TALUS_KERNEL(hold_bending), vertices, bending_.first_row,
                             bending_.rows, bending_.vertex_forces, held_);
        }
        for (const Task& task : tasks) executor_.run(task);
        advance = step_.duration;
    }
}

void ClothSubsteps::unload(std::span<Vec3> positions, std::span<Vec3> velocities, std::span<ClothBall> balls,
                           ClothLoads& loads, std::span<Vec3> borne) {
    std::vector results{reads(fixed_positions_), reads(flights_), reads(contacts_), reads(wet_), reads(stops_)};
    if (!pins_.empty()) results.push_back(reads(borne_));
    executor_.fetch(results);
    const auto fixed_positions = executor_.read(fixed_positions_);
    const auto flights = executor_.read(flights_);
    for_items(executor_, "unload cloth", fabric_.count(), 2 * vertex_grain, [&](std::uint32_t vertex) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            double& at = positions[vertex][axis];
            at += static_cast<std::int32_t>(fixed_positions[vertex].at[axis] - quanta_in(at, fabric_.quantum)) *
                  fabric_.quantum;
            velocities[vertex][axis] = flights[vertex].velocity[axis];
        }
    });
    const double late = duration_ * static_cast<double>(substeps_ + 1) / static_cast<double>(2 * substeps_);
    for (std::size_t k = 0; k < balls.size(); ++k) {
        const Vec3 velocity{flights[padded_ + k].velocity[0], flights[padded_ + k].velocity[1],
                            flights[padded_ + k].velocity[2]};
        balls[k].position = balls[k].position + balls[k].velocity * (duration_ - late) + velocity * late;
        balls[k].velocity = velocity;
    }
    if (contacts_.size() > 0) {
        const auto contacts = executor_.read(contacts_);
        for_each_touch(loads.springs, [&](ClothTouch& touch, std::uint32_t index) { touch.contact = contacts[index]; });
    }
    if (wet_.size() > 0) std::ranges::copy(executor_.read(wet_), loads.drag.vertices.begin());
    if (stops_.size() > 0) std::ranges::copy(executor_.read(stops_), loads.stops.stops.begin());
    if (pins_.empty()) return;
    const auto on_pins = executor_.read(borne_);
    const Vec3 fall = Vec3{step_.gravity[0], step_.gravity[1], step_.gravity[2]} * duration_;
    for (const std::uint32_t pin : pins_) {
        Vec3& sum = borne[fabric_.cloth_of[pin]];
        sum = sum + Vec3{on_pins[pin].force[0], on_pins[pin].force[1], on_pins[pin].force[2]} +
              fall * fabric_.masses[pin];
    }
}

}  // namespace talus
