#include "worker/shim.h"

#include <benchmark/benchmark.h>

namespace
{

// Keeps the one run, and prints nothing.
struct Collector : benchmark::BenchmarkReporter {
    ShimTime time{};

    bool ReportContext(const Context &) override { return true; }

    void ReportRuns(const std::vector<Run> &runs) override
    {
        time = {runs[0].real_accumulated_time * 1e9, runs[0].cpu_accumulated_time * 1e9};
    }
};

// Asking the library about every op would add 2 ns to each.
int64_t batch_ops(int64_t cycle_ops, int64_t iterations)
{
    return (iterations + cycle_ops - 1) / cycle_ops * cycle_ops;
}

} // namespace

ShimTime shim_time_turns(bool (*next)(), void (*work)())
{
    benchmark::ClearRegisteredBenchmarks();
    benchmark::RegisterBenchmark("turns", [=](benchmark::State &state) {
        while (state.KeepRunning()) {
            state.PauseTiming();
            while (next()) {
                state.ResumeTiming();
                work();
                state.PauseTiming();
            }
            state.ResumeTiming();
        }
    })->Iterations(1);
    Collector collector;
    benchmark::RunSpecifiedBenchmarks(&collector, "all");
    return collector.time;
}

void shim_register(ShimBenchmark benchmark)
{
    benchmark::RegisterBenchmark(benchmark.name, [=](benchmark::State &state) {
        int64_t cycle_ops = benchmark.set_up(benchmark.context);
        int64_t ops = batch_ops(cycle_ops, state.max_iterations);
        benchmark.advance(cycle_ops);
        while (state.KeepRunningBatch(ops))
            benchmark.advance(ops);
        benchmark.tear_down();
    });
}

int shim_main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 2;
    bool matched = benchmark::RunSpecifiedBenchmarks() > 0;
    benchmark::Shutdown();
    return matched ? 0 : 2;
}
