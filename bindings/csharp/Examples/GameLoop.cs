// A small game loop: build a vessel, throttle, stage, pump water, turn toward the sun and warp.
// The Rust and C examples make the same calls and print the same bits.

using System;
using System.Linq;
using Ullage;

static class GameLoop
{
    static readonly DirectionKey Sun = new DirectionKey(0);

    static void Show(string what, double value) =>
        Console.WriteLine(FormattableString.Invariant($"{what,-18}{value,10:F2}  {BitConverter.DoubleToInt64Bits(value):x16}"));

    static PartDef Part(double mass, double x, double y) => PartDef.Default.With(mass: mass, pose: Pose.At(x, y, 0));

    // One staging can raise any number of events, so the buffer grows to the longest list yet.
    static int ReadEvents(World world, ref VesselEvent[] events)
    {
        try { return world.Events(events); }
        catch (UllageException refusal) when (refusal.Status == Status.BufferLength) { return (events = world.Events()).Length; }
    }

    static void Main()
    {
        using (var world = new World()) Fly(world);
    }

    static void Fly(World world)
    {
        ResourceId fuel = world.AddResource(ResourceDef.Default.With(FlowMode.Crossfeed, density: 5));
        ResourceId charge = world.AddResource(ResourceDef.Default.With(FlowMode.Vessel));
        ResourceId water = world.AddResource(ResourceDef.Default.With(FlowMode.Part, density: 1));

        // A core with an engine, on a booster that stage 1 drops.
        VesselId vessel = world.AddVessel(Part(1000, 0, 0), out PartId core);
        PartId decoupler = world.AddPart(core, Part(50, 0, -2).With(decouplerStage: 1));
        PartId booster = world.AddPart(decoupler, Part(300, 0, -4));
        ContainerId coreTank = world.AddContainer(core, ContainerDef.Full(fuel, 400));
        world.AddContainer(booster, ContainerDef.Full(fuel, 100));
        RequestDef motor = RequestDef.Default.With(isp: 320);
        RequestId engine = world.AddRequest(core, motor, Command.Consume(fuel, 2));
        RequestId boosterEngine = world.AddRequest(booster, motor, Command.Consume(fuel, 10));

        // A solar panel, which the core can shade, charges a battery.
        PartId panel = world.AddPart(core, Part(20, 3, 0));
        world.AddCollider(core, ColliderDef.Of(Shape.Cylinder(1.25, 4)));
        world.AddCollider(panel, ColliderDef.Of(Shape.Box(3, 0.05, 1)));
        world.SetDirection(vessel, Sun, new Vec3(-1, 0, 0));
        ContainerId battery = world.AddContainer(core, ContainerDef.Empty(charge, 5000));
        world.AddRequest(panel, RequestDef.Default, Command.Produce(charge, 0.5).With(perAreaToward: Sun));

        // An electric pump sends water down three pipes, from a cistern to the galley.
        PartId cistern = world.AddPart(core, Part(30, 0, 2));
        PartId galley = world.AddPart(core, Part(80, 0, 3));
        world.AddContainer(cistern, ContainerDef.Full(water, 200));
        ContainerId sink = world.AddContainer(galley, ContainerDef.Empty(water, 120));
        RequestId power = world.AddRequest(core, RequestDef.Default, Command.Consume(charge, 0.4));
        world.AddFitting(core, FittingDef.Tank(new Cell(0, 0, 0), cistern));
        world.AddFitting(core, FittingDef.Pump(new Cell(1, 0, 0), Side.East).With(poweredBy: power));
        for (int x = 2; x < 5; x++) world.AddFitting(core, FittingDef.Pipe(new Cell(x, 0, 0)));
        world.AddFitting(core, FittingDef.Tank(new Cell(5, 0, 0), galley));

        Show("delta-v", world.DeltaV(vessel, out RequestId endless).Sum(stage => stage.DeltaV));

        var events = new VesselEvent[1];
        for (int frame = 0; frame < 1000; frame++)
        {
            double throttle = Math.Min(frame, 100) / 100.0;
            world.SetRate(engine, 0, 2 * throttle);
            world.SetDirection(vessel, Sun, new Vec3(frame - 1000, frame, 0));
            world.Tick();
            for (int i = 0, count = ReadEvents(world, ref events); i < count; i++)
            {
                bool burntOut = events[i].Kind == EventKind.Starved && events[i].Request == boosterEngine;
                if (!burntOut || world.NextStage(vessel) != 1) continue;
                world.FireStage(vessel, 1);
                Show("staged at", world.Time());
            }
        }
        Show("fuel", world.Container(coreTank).Stored);
        Show("sunlit area", world.Exposure(panel, Sun).Area);
        Show("water pumped", world.Container(sink).Stored);

        world.SetActive(engine, false);
        world.Warp(3600);
        Show("warped to", world.Time());
        Show("charge", world.Container(battery).Stored);
        Show("water pumped", world.Container(sink).Stored);
        Show("mass", world.Mass(vessel).Total);
    }
}
