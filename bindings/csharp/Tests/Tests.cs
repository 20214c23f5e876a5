// Each public method is a test, and gets a new world with one vessel.

using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading.Tasks;
using Ullage;

sealed class Tests
{
    static readonly DirectionKey Sun = new DirectionKey(4);

    readonly World world = new World();
    readonly ResourceId fuel;
    readonly VesselId vessel;
    readonly PartId root;
    readonly ContainerId tank;
    readonly RequestId engine;

    Tests()
    {
        fuel = world.AddResource(ResourceDef.Default.With(density: 2));
        vessel = world.AddVessel(PartDef.Default.With(mass: 100), out root);
        tank = world.AddContainer(root, ContainerDef.Full(fuel, 10));
        engine = world.AddRequest(root, RequestDef.Default, Command.Consume(fuel, 1));
        world.AddCollider(root, ColliderDef.Of(Shape.Box(1, 2, 3)));
        world.SetDirection(vessel, Sun, new Vec3(1, 0, 0));
    }

    static void Main()
    {
        MethodInfo[] tests = typeof(Tests).GetMethods(BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly);
        foreach (MethodInfo test in tests)
        {
            var fixture = new Tests();
            using (fixture.world) test.Invoke(fixture, null);
        }
        Console.WriteLine($"C#: {tests.Length} tests passed");
    }

    static void Same<T>(T got, T wanted)
    {
        if (!Equals(got, wanted)) throw new Exception($"{got} is not {wanted}");
    }

    static void Near(double got, double wanted, double tolerance)
    {
        if (!(Math.Abs(got - wanted) <= tolerance)) throw new Exception($"{got} is not near {wanted}");
    }

    static T Throws<T>(Action call) where T : Exception
    {
        try { call(); }
        catch (T thrown) { return thrown; }
        throw new Exception($"No {typeof(T).Name} was thrown");
    }

    static void Refused(Status status, string words, Action call)
    {
        UllageException thrown = Throws<UllageException>(call);
        Same(thrown.Status, status);
        if (!thrown.Message.Contains(words)) throw new Exception($"\"{thrown.Message}\" lacks \"{words}\"");
    }

    public void EveryImportIsInTheLibrary() => Marshal.PrelinkAll(typeof(World).Assembly.GetType("Ullage.Native", true));

    public void BadArgumentsThrow()
    {
        Refused(Status.StaleHandle, "no such part", () => world.Part(default(PartId)));
        Refused(Status.BadValue, "a rate", () => world.SetRate(engine, 0, double.NaN));
        Refused(Status.BadValue, "FlowMode, not 9", () => world.ReachableAmount(root, fuel, (FlowMode)9));
        Refused(Status.Invalid, "RequestDef must start from its default", () => world.AddRequest(root, new RequestDef()));
        Refused(Status.BufferLength, "0 entries, but 1", () => world.ReadStored(vessel, new double[0]));
        Refused(Status.BufferLength, "2 entries, but 1", () => world.SetRates(vessel, new double[2]));
        Refused(Status.Io, "missing.json", () => World.Load("missing.json"));
        Throws<ArgumentNullException>(() => world.ReadStored(vessel, null));
        Throws<ArgumentNullException>(() => world.Restore(null));
        Throws<ArgumentNullException>(() => world.PartNamed(null));
        Throws<ArgumentException>(() => world.SetPartName(root, "a\0b"));
        Throws<ArgumentOutOfRangeException>(() => world.SetRates(vessel, new double[0], 1));
        Throws<ArgumentOutOfRangeException>(() => world.SetRate(engine, -1, 1));
    }

    public void WhatIsDisposedThrows()
    {
        var snapshot = new Snapshot();
        snapshot.Dispose();
        Throws<ObjectDisposedException>(() => world.TakeSnapshot(snapshot));
        world.Dispose();
        world.Dispose();
        Throws<ObjectDisposedException>(world.Tick);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference Abandon()
    {
        var abandoned = new World();
        abandoned.SetExecutor(2, jobs => GC.KeepAlive(abandoned));
        return new WeakReference(abandoned);
    }

    public void AnExecutorDoesNotKeepItsWorldAlive()
    {
        // Mono scans stacks conservatively, so a stray word may hold on to one or two.
        WeakReference[] worlds = Enumerable.Range(0, 20).Select(_ => Abandon()).ToArray();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Same(worlds.Count(abandoned => abandoned.IsAlive) < 5, true);
    }

    public void DefinitionsReadBack()
    {
        PartDef part = PartDef.Default.With(3, Pose.At(1, 2, 3), 4, true, false, -5, 600, 7);
        Same(world.Part(world.AddPart(root, part)), part);
        RequestDef request = RequestDef.Default.With(false, 0.25, 2, 300, 3, 9, 700, 8);
        Command command = Command.Produce(fuel, 2).With(flow: FlowMode.VesselEven, total: 5, perAreaToward: Sun);
        RequestId added = world.AddRequest(root, request, command);
        Same(world.Request(added), request);
        Same(world.Commands(added).Single(), command);
        world.SetIsp(added, null);
        Same(world.Request(added).Isp, null);
        world.SetIsp(added, 250.5);
        Same(world.Request(added).Isp, 250.5);

        MeshId mesh = world.AddMesh(new[] { new Vec3(0, 0, 0), new Vec3(1, 0, 0), new Vec3(0, 1, 0) }, new[] { 0, 1, 2 });
        foreach (Shape shape in new[] { Shape.Sphere(1), Shape.Cylinder(1, 2), Shape.Capsule(1, 2), Shape.Cone(1, 2, 3), Shape.OfMesh(mesh), Shape.Hull(mesh) })
            Same(world.Collider(world.AddCollider(root, ColliderDef.Of(shape))).Shape, shape);
        Same(world.ExposureSettings(vessel), ExposureSettings.Default);
    }

    public void FittingsReadBack()
    {
        FittingDef covered = FittingDef.Pipe(new Cell(0, 0, 0)), halfOpen = FittingDef.Tank(new Cell(0, 0, 2), root);
        covered.Covers.North = Cover.Solid;
        halfOpen.Open.Up = false;
        FittingDef[] defs =
        {
            covered, halfOpen,
            FittingDef.End(new Cell(2, 0, 0), Side.Up).With(head: new Head(3, 4)),
            FittingDef.End(new Cell(4, 0, 0), Side.West).With(containersOf: root, capacity: 0),
            FittingDef.Pump(new Cell(0, 2, 0), Side.South).With(poweredBy: engine),
            FittingDef.Pump(new Cell(0, 4, 0), Side.Down).With(cutOff: true),
        };
        foreach (FittingDef def in defs) Same(world.Fitting(world.AddFitting(root, def)), def);

        FittingId pipe = world.Fittings(vessel)[0];
        ResourceId water = world.AddResource(ResourceDef.Default);
        Same(world.Fill(pipe, new Fluid(fuel, 400)), 400u);
        Same(world.Fill(pipe, new Fluid(water, 400)), 100u);
        Same(world.ReadFluids(vessel)[0][1], new Fluid(water, 100));
        Same(world.Drain(pipe, water, 30)[0], new Fluid(water, 30));
        Throws<ArgumentOutOfRangeException>(() => world.Fluids(pipe)[2].ToString());
    }

    public void OverridesGoToTheirCommands()
    {
        ResourceId mix = world.AddRecipe(new Ingredient(fuel, 1));
        Command[] commands = { Command.Consume(mix, 1), Command.Consume(mix, 10) };
        var change = new IngredientOverride(1, fuel, 4, null);
        world.SetCommandsWithOverrides(engine, commands, new[] { change });
        Same(world.IngredientOverrides(engine, 0).Length, 0);
        Same(world.IngredientOverrides(engine, 1).Single(), change);
        world.Tick();
        Near(world.Container(tank).Stored, 10 - 41 * 0.02, 1e-12);
        change.Command = 2;
        Refused(Status.Invalid, "overrides", () => world.SetCommandsWithOverrides(engine, commands, new[] { change }));
    }

    public void AWarpStopsWhereTheForecastSays()
    {
        world.Forecast(vessel, 100);
        Near(world.RequestForecasts().Single().StarvesIn, 10, 0.05);
        Near(world.ResourceForecasts().Single().EmptyIn.Value, 10, 0.05);
        Warped warped = world.Warp(100, WarpOptions.Default.With(stopAt: EventKind.Starved | EventKind.Merged));
        Same(warped.StoppedBy.Value.Request, engine);
        Same(warped.StoppedBy.Value.Limit, new Limit(fuel, Cause.NoneLeft));
        Near(world.Time(), 10, 0.05);
    }

    public void StagingAndRemovalListWhatTheyMade()
    {
        PartId decoupler = world.AddPart(root, PartDef.Default.With(decouplerStage: 2));
        world.ScheduleStageHolding(5, root, 2);
        Same(world.Scheduled().Single().Kind, ActionKind.StageHolding);
        world.FireStage(vessel, world.NextStage(vessel).Value);
        VesselId piece = world.Pieces().Single();
        Same(world.Vessel(piece).Origin, decoupler);
        Same(world.Events().Single(happened => happened.Kind == EventKind.Split).Other, piece);
        Same(world.PartPlace(decoupler).Parent.IsNull, true);
        world.RemoveVessel(vessel);
        Same(world.RemovedContents().Single(), new Content(fuel, 10));
    }

    public void SnapshotsAndFilesKeepStateAndNames()
    {
        using (var snapshot = new Snapshot())
        {
            world.TakeSnapshot(snapshot);
            world.Tick();
            world.Restore(snapshot);
        }
        Same(world.Container(tank).Stored, 10);
        world.Tick();
        world.SetPartName(root, "réservoir ☀");
        string path = Path.Combine(Path.GetTempPath(), $"ullage-é-{Guid.NewGuid()}.json");
        world.Save(path);
        using (World loaded = World.Load(path), parsed = World.FromText(world.ToText()))
        {
            File.Delete(path);
            Same(loaded.PartMass(loaded.PartNamed("réservoir ☀")), world.PartMass(root));
            Same(parsed.PartName(parsed.Vessel(parsed.Vessels()[0]).Root), "réservoir ☀");
        }
    }

    public void LoadKsp1ReportsUnknownParts()
    {
        string path = Path.Combine(Path.GetTempPath(), $"ullage-{Guid.NewGuid()}.craft");
        File.WriteAllText(path, "ship = Probe\nPART\n{\npart = rtg_1\nlink = modPart_2\n}\nPART\n{\npart = modPart_2\n}\n");
        Refused(Status.Invalid, "modPart", () => World.LoadKsp1(path));
        Refused(Status.Io, "absent", () => World.LoadKsp1(path, gameData: "absent"));
        using (World loaded = World.LoadKsp1(path, vessel: "Probe", ignoreMissingParts: true))
        {
            File.Delete(path);
            Same(loaded.PartMass(loaded.PartNamed("rtg_1")), 80);
            Same(loaded.GetLoadWarnings().Contains("modPart"), true);
        }
    }

    public void ACeilingRefusesGrowth()
    {
        world.ReserveMemory(1 << 20);
        ulong reserved = world.Memory().Reserved;
        Same(reserved >= 1 << 20 && world.Memory().InUse < reserved, true);
        world.SetMemoryCeiling(reserved);
        Same(world.Memory().Ceiling, reserved);
        Refused(Status.OutOfMemory, "ceiling", () => { while (true) world.AddPart(root, PartDef.Default); });
    }

    public void TheHostsJobsCastAndItsExceptionsComeBack()
    {
        for (int i = 0; i < 20; i++)
            world.AddCollider(world.AddPart(root, PartDef.Default.With(pose: Pose.At(0, i, 5))), ColliderDef.Of(Shape.Sphere(1)));
        int rounds = 0;
        world.SetExecutor(3, jobs =>
        {
            rounds++;
            Refused(Status.Busy, "in use", world.Dispose);
            Parallel.For(0, jobs.Count, jobs.Run);
        });
        GC.Collect();
        Same(world.CastTable(vessel, int.MaxValue).UpToDate, 2000ul);
        Same(rounds > 0, true);

        world.InvalidateExposure(vessel);
        world.SetExecutor(4, jobs => Parallel.For(0, jobs.Count, jobs.Run));
        Same(world.CastTable(vessel, int.MaxValue).UpToDate, 2000ul);

        world.InvalidateExposure(vessel);
        world.SetExecutor(3, jobs => throw new TimeoutException());
        Throws<TimeoutException>(() => world.CastTable(vessel, int.MaxValue));
        Same(world.TableStatus(vessel).UpToDate, 2000ul);
    }

    public void AnObserverSeesEachStep()
    {
        string steps = "";
        world.TickObserved(step => steps += step);
        Same(steps, "EventsExposureFlowPipes");
        Throws<TimeoutException>(() => world.TickObserved(step => throw new TimeoutException()));
        Same(world.Clock().Ticks, 2ul);
    }

    public void AFrameMakesNoGarbage()
    {
        var (accepted, readings, events, parts) = (new bool[4], new Reading[4], new VesselEvent[4], new[] { root });
        long before = 0;
        for (int frame = 0; frame < 100; frame++)
        {
            if (frame == 1) before = GC.GetAllocatedBytesForCurrentThread();
            world.SetCommand(world.RequestByKey(root, 5), Command.Consume(fuel, 0.01).With(total: frame + 1));
            world.SetPartPose(root, Pose.At(frame, 0, 0));
            world.Tick();
            world.RequestStatus(engine);
            world.ReadAccepted(vessel, accepted);
            world.ExposuresOf(parts, Sun, readings);
            world.Events(events);
        }
        Same(GC.GetAllocatedBytesForCurrentThread() - before, 0);
        Same(accepted[0] && accepted[1] && !accepted[2], true);
        Near(readings[0].Area, 6, 0.06);
    }
}
