// The C# host of benches/benches/frame.rs, which describes the work and what is read and printed.

using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.InteropServices;
using Ullage;

static class Frame
{
    [DllImport("count_allocations", EntryPoint = "allocation_count")]
    static extern ulong NativeAllocations();

    static void Main(string[] arguments)
    {
        ulong beforeLoading = NativeAllocations();
        long bytesBeforeLoading = GC.GetAllocatedBytesForCurrentThread();
        using (World world = World.Load(arguments[0]))
        using (var start = new Snapshot())
        {
            if (NativeAllocations() == beforeLoading || GC.GetAllocatedBytesForCurrentThread() == bytesBeforeLoading)
                throw new InvalidOperationException("Allocations are not being counted.");
            VesselId vessel = world.Vessels()[0];
            double[] full = world.ReadRates(vessel);
            double[][] rates = { full.Select(rate => rate * 0.9).ToArray(), full };
            double[] fractions = world.ReadFractions(vessel), stored = world.ReadStored(vessel);
            world.TakeSnapshot(start);

            for (string line; (line = Console.ReadLine()) != null;)
            {
                int frames = int.Parse(line);
                world.Restore(start);
                long bytes = GC.GetAllocatedBytesForCurrentThread();
                ulong allocations = NativeAllocations();
                long began = Stopwatch.GetTimestamp();
                for (int frame = 0; frame < frames; frame++) Run(world, vessel, rates[frame % 2], fractions, stored);
                double seconds = (double)(Stopwatch.GetTimestamp() - began) / Stopwatch.Frequency;
                allocations = NativeAllocations() - allocations;
                bytes = GC.GetAllocatedBytesForCurrentThread() - bytes;
                ulong hash = fractions.Concat(stored).Aggregate(0UL, (sum, value) => sum * 31 + (ulong)BitConverter.DoubleToInt64Bits(value));
                Console.WriteLine($"{(long)(seconds * 1e9)} {hash} {allocations} {bytes}");
            }
        }
    }

    static void Run(World world, VesselId vessel, double[] rates, double[] fractions, double[] stored)
    {
        world.SetRates(vessel, rates);
        world.Tick();
        world.ReadFractions(vessel, fractions);
        world.ReadStored(vessel, stored);
    }
}
