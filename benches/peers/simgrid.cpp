// The benchmark's work in SimGrid 3.32, set up as it runs fastest and with its hidden factors off.
//
//   simgrid bag WORKERS TASKS [UPLINK]   prints the makespan
//   simgrid fat-tree PORTS FLOWS.csv     prints the mean time that a flow takes

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <set>
#include <simgrid/s4u.hpp>
#include <string>
#include <utility>
#include <vector>

namespace sg = simgrid::s4u;

namespace {

constexpr double kBandwidth = 125e6;
constexpr double kLatency = 50e-6;
constexpr std::uint64_t kOutputBytes = 10'000;

void add_route(sg::NetZone* zone, const sg::Host* from, const sg::Host* to,
               const std::vector<sg::LinkInRoute>& links) {
    zone->add_route(from->get_netpoint(), to->get_netpoint(), nullptr, nullptr, links, false);
}

sg::LinkInRoute add_link(sg::NetZone* zone, const std::string& name, double bandwidth,
                         double latency) {
    return sg::LinkInRoute(zone->create_link(name, bandwidth)->set_latency(latency)->seal());
}

// Hands out tasks in order, to the fastest free worker first. No actor is needed for the master.
class Bag {
  public:
    Bag(std::size_t workers, std::uint64_t tasks) : held_(workers), tasks_(tasks) {}

    void work(std::size_t worker, sg::Host* master) {
        sg::Host* host = sg::this_actor::get_host();
        for (auto task = take(worker, host); task < tasks_; task = take(worker, host)) {
            sg::Comm::sendto(master, host, (1 + task % 10) * 100'000);
            sg::this_actor::execute(static_cast<double>(100 + task * 7919 % 1000) * 1e6);
            sg::Comm::sendto(host, master, kOutputBytes);
        }
    }

  private:
    std::uint64_t take(std::size_t worker, const sg::Host* host) {
        free_.emplace_back(-host->get_speed(), worker);
        // Lets the others that come free in this instant join the list.
        sg::this_actor::yield();
        std::sort(free_.begin(), free_.end());
        for (const auto& entry : free_) {
            held_[entry.second] = next_++;
        }
        free_.clear();
        return held_[worker];
    }

    std::vector<std::pair<double, std::size_t>> free_;
    std::vector<std::uint64_t> held_;
    std::uint64_t tasks_;
    std::uint64_t next_ = 0;
};

double run_bag(const sg::Engine& engine, std::size_t workers, std::uint64_t tasks, double uplink) {
    sg::NetZone* zone = sg::create_full_zone("star");
    sg::Host* master = zone->create_host("master", 1e9)->seal();
    std::vector<sg::LinkInRoute> inward;
    std::vector<sg::LinkInRoute> outward;
    if (uplink > 0) {
        inward.push_back(add_link(zone, "inward", uplink, 0));
        outward.push_back(add_link(zone, "outward", uplink, 0));
    }
    std::vector<sg::Host*> hosts;
    for (std::size_t worker = 0; worker < workers; ++worker) {
        const std::string name = std::to_string(worker);
        const double speed = (1 + 0.25 * static_cast<double>(worker % 7)) * 1e9;
        hosts.push_back(zone->create_host(name, speed)->seal());
    }
    for (sg::Host* host : hosts) {
        const sg::LinkInRoute own = add_link(zone, host->get_name(), kBandwidth, kLatency);
        const auto with_own = [&own](std::vector<sg::LinkInRoute> links) {
            links.push_back(own);
            return links;
        };
        add_route(zone, master, host, with_own(inward));
        add_route(zone, host, master, with_own(outward));
    }
    zone->seal();
    Bag bag(workers, tasks);
    for (std::size_t worker = 0; worker < workers; ++worker) {
        sg::Actor::create("worker", hosts[worker],
                          [&bag, worker, master] { bag.work(worker, master); });
    }
    engine.run();
    return sg::Engine::get_clock();
}

struct Flow {
    std::size_t src;
    std::size_t dst;
    std::uint64_t bytes;
    double start;
};

// Reads rows such as `h-3,h-17,1000,0.25`, in order of start, below one line of header.
std::vector<Flow> read_flows(const std::string& path) {
    std::ifstream file(path);
    std::string header;
    std::getline(file, header);
    std::vector<Flow> flows;
    Flow flow{};
    while (file.ignore(2) >> flow.src && file.ignore(3) >> flow.dst &&
           file.ignore(1) >> flow.bytes && file.ignore(1) >> flow.start) {
        flows.push_back(flow);
        file.ignore(1);
    }
    return flows;
}

// The fat tree of docs/simulation.md, with routes only for the pairs that flows use. Its links have
// no latency, by which SimGrid would weight the shares.
std::vector<sg::Host*> build_fat_tree(std::size_t ports, const std::vector<Flow>& flows) {
    const std::size_t half = ports / 2;
    const std::vector<std::size_t> spans = {1, half, half * half};
    sg::NetZone* zone = sg::create_full_zone("fat tree");
    std::vector<sg::Host*> hosts;
    std::vector<sg::LinkInRoute> up;
    std::vector<sg::LinkInRoute> down;
    while (hosts.size() < ports * half * half) {
        hosts.push_back(zone->create_host(std::to_string(hosts.size()), 1e9)->seal());
        for (std::size_t tier = 0; tier < spans.size(); ++tier) {
            up.push_back(add_link(zone, "up " + std::to_string(up.size()), kBandwidth, 0));
            down.push_back(add_link(zone, "down " + std::to_string(down.size()), kBandwidth, 0));
        }
    }
    std::set<std::pair<std::size_t, std::size_t>> pairs;
    for (const Flow& flow : flows) {
        pairs.emplace(flow.src, flow.dst);
    }
    for (const auto& [src, dst] : pairs) {
        std::vector<sg::LinkInRoute> links;
        for (std::size_t tier = 0; tier < spans.size(); ++tier) {
            const std::size_t span = spans[tier];
            if (src / span != dst / span) {
                links.push_back(up[(src - src % span + dst % span) * spans.size() + tier]);
                links.push_back(down[dst * spans.size() + tier]);
            }
        }
        add_route(zone, hosts[src], hosts[dst], links);
    }
    zone->seal();
    return hosts;
}

double run_fat_tree(const sg::Engine& engine, std::size_t ports, const std::vector<Flow>& flows) {
    const std::vector<sg::Host*> hosts = build_fat_tree(ports, flows);
    double total = 0;
    sg::Actor::create("starter", hosts[0], [&] {
        for (const Flow& flow : flows) {
            sg::this_actor::sleep_until(flow.start);
            sg::Actor::create("flow", hosts[flow.src], [&hosts, &total, flow] {
                sg::Comm::sendto(hosts[flow.src], hosts[flow.dst], flow.bytes);
                total += sg::Engine::get_clock() - flow.start;
            });
        }
    });
    engine.run();
    return total / static_cast<double>(flows.size());
}

}  // namespace

int main(int argc, char** argv) {
    xbt_log_control_set("root.thresh:warning");
    const sg::Engine engine(&argc, argv);
    for (const char* setting :
         {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:1e30",
          "maxmin/precision:1e-9", "surf/precision:1e-10"}) {
        sg::Engine::set_config(setting);
    }
    const std::vector<std::string> words(argv + 1, argv + argc);
    // Where most flows affect each other, solving for all is quicker than finding those that do.
    const bool is_contended = words.size() > 3 || (!words.empty() && words[0] == "fat-tree");
    sg::Engine::set_config(is_contended ? "network/optim:Full" : "network/optim:Lazy");
    if (words.size() >= 3 && words[0] == "bag") {
        const double uplink = words.size() > 3 ? std::stod(words[3]) : 0;
        std::printf("%.17g\n", run_bag(engine, std::stoul(words[1]), std::stoul(words[2]), uplink));
    } else if (words.size() == 3 && words[0] == "fat-tree") {
        std::printf("%.17g\n", run_fat_tree(engine, std::stoul(words[1]), read_flows(words[2])));
    } else {
        std::fputs("usage: simgrid bag WORKERS TASKS [UPLINK] | fat-tree PORTS FLOWS\n", stderr);
        return 2;
    }
    return 0;
}
