using System;
using System.Threading;

namespace Ullage
{
    /// <summary>A world's state at one moment: see <see cref="World.TakeSnapshot"/> and <see cref="World.Restore"/>.</summary>
    public sealed unsafe class Snapshot : IDisposable
    {
        private IntPtr _pointer;

        /// <summary>An empty snapshot, which can be taken again and again.</summary>
        public Snapshot()
        {
            IntPtr created;
            Interop.Check(Native.ullage_snapshot_create(&created));
            _pointer = created;
        }

        internal IntPtr Pointer => _pointer != IntPtr.Zero ? _pointer : throw new ObjectDisposedException(nameof(Snapshot));

        /// <summary>Frees the snapshot. No other thread may be using it.</summary>
        public void Dispose()
        {
            Free();
            GC.SuppressFinalize(this);
        }

        /// <summary>Frees a snapshot that was never disposed.</summary>
        ~Snapshot() { Free(); }

        private void Free()
        {
            IntPtr pointer = Interlocked.Exchange(ref _pointer, IntPtr.Zero);
            if (pointer != IntPtr.Zero) Native.ullage_snapshot_destroy(pointer);
        }
    }
}
