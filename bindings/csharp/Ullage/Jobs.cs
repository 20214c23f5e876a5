using System;

namespace Ullage
{
    /// <summary>
    /// Work that a world has handed to your job system. It holds no managed reference, so it can be a
    /// field of a Unity job.
    /// </summary>
    public struct Jobs
    {
        // Not an IntPtr, which Unity's job system refuses as a raw pointer.
        private readonly long _world;

        /// <summary>How many jobs there are.</summary>
        public readonly int Count;

        internal Jobs(IntPtr world, int count) { _world = world.ToInt64(); Count = count; }

        /// <summary>Runs one job, on any thread, before the executor returns.</summary>
        public void Run(int index) => Interop.Check(Native.ullage_run_job(new IntPtr(_world), Interop.Size(index)));
    }
}
