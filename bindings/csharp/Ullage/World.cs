using System;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading;

namespace Ullage
{
    /// <summary>
    /// Any number of vessels, and everything that they need. A refused call throws
    /// <see cref="UllageException"/>. Methods that fill your arrays make no garbage.
    /// </summary>
    public sealed unsafe partial class World : IDisposable
    {
        private IntPtr _pointer;

        /// <summary>The native library's version.</summary>
        public static string Version => Interop.Text(Native.ullage_version());

        /// <summary>An empty world with a tick of 0.02 s, on one thread.</summary>
        public World()
        {
            CheckLibrary();
            IntPtr created;
            Interop.Check(Native.ullage_world_create(&created));
            _pointer = created;
        }

        private World(IntPtr created) { _pointer = created; }

        /// <summary>
        /// Reads a scenario, a KSP1 craft or save, a KSP2 frame export or a mesh file. Paths in it are
        /// relative to its own folder unless another is given. A KSP2 export may be given a file of resources.
        /// </summary>
        public static World Load(string path, string folder = null, string resources = null)
        {
            CheckLibrary();
            IntPtr created;
            fixed (byte* pathBytes = Interop.Utf8(Interop.NotNull(path, nameof(path))))
            fixed (byte* folderBytes = Interop.Utf8(folder), resourcesBytes = Interop.Utf8(resources))
                Interop.Check(Native.ullage_world_load(pathBytes, folderBytes, resourcesBytes, &created));
            return new World(created);
        }

        /// <summary>
        /// As <see cref="Load"/>, for a KSP1 craft or save. <paramref name="gameData"/> is the game's GameData
        /// directory, and <paramref name="vessel"/> names the only vessel to load.
        /// <see cref="GetLoadWarnings()"/> says what was left out.
        /// </summary>
        public static World LoadKsp1(string path, string gameData = null, string vessel = null, bool ignoreMissingParts = false)
        {
            CheckLibrary();
            IntPtr created;
            fixed (byte* pathBytes = Interop.Utf8(Interop.NotNull(path, nameof(path))))
            fixed (byte* gameDataBytes = Interop.Utf8(gameData), vesselBytes = Interop.Utf8(vessel))
                Interop.Check(Native.ullage_world_load_ksp1(
                    pathBytes, gameDataBytes, vesselBytes, Interop.Byte(ignoreMissingParts), &created));
            return new World(created);
        }

        /// <summary>As <see cref="Load"/>, from a file's content, such as a <c>TextAsset</c>'s bytes.</summary>
        public static World FromBytes(byte[] bytes, FileFormat format, string folder = null, string resources = null)
        {
            CheckLibrary();
            IntPtr created;
            fixed (byte* content = Interop.NotNull(bytes, nameof(bytes)))
            fixed (byte* folderBytes = Interop.Utf8(folder), resourcesBytes = Interop.Utf8(resources))
                Interop.Check(Native.ullage_world_from_bytes(
                    content, Interop.Size(bytes.Length), format, folderBytes, resourcesBytes, &created));
            return new World(created);
        }

        /// <summary>Reads the text of a scenario or a KSP2 frame export, such as <see cref="ToText()"/> gives.</summary>
        public static World FromText(string text) =>
            FromBytes(Encoding.UTF8.GetBytes(Interop.NotNull(text, nameof(text))), FileFormat.Json);

        /// <summary>Replaces a request's commands with one, and makes no garbage.</summary>
        public void SetCommand(RequestId request, Command command) => SetCommands(request, &command, 1);

        /// <summary>Copies a mesh whose indices are as Unity's <c>Mesh.triangles</c> gives them.</summary>
        public MeshId AddMesh(Vec3[] vertices, int[] indices)
        {
            fixed (Vec3* firstVertex = Interop.NotNull(vertices, nameof(vertices)))
            fixed (int* firstIndex = Interop.NotNull(indices, nameof(indices)))
                return AddMesh(firstVertex, vertices.Length, (uint*)firstIndex, indices.Length);
        }

        /// <summary>Advances by <paramref name="seconds"/>, with no reason to end early.</summary>
        public Warped Warp(double seconds) => Warp(seconds, WarpOptions.Default);

        /// <summary>Frees the world. No other thread may be using it.</summary>
        public void Dispose()
        {
            Interop.Check(Free());
            GC.SuppressFinalize(this);
        }

        /// <summary>Frees a world that was never disposed.</summary>
        ~World() { Free(); }

        private Status Free()
        {
            IntPtr pointer = Interlocked.Exchange(ref _pointer, IntPtr.Zero);
            if (pointer == IntPtr.Zero) return Status.Ok;
            Status status = Native.ullage_world_destroy(pointer);
            if (status != Status.Ok) _pointer = pointer;
            else if (_self.IsAllocated) _self.Free();
            return status;
        }

        private IntPtr Pointer
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => _pointer != IntPtr.Zero ? _pointer : ThrowDisposed();
        }

        private static IntPtr ThrowDisposed() => throw new ObjectDisposedException(nameof(World));

        private static void CheckLibrary() => Interop.Check(Native.ullage_check_abi(Native.Abi));

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private void Check(Status status)
        {
            Interop.Check(status);
            if (_callbackFailure != null) Interlocked.Exchange(ref _callbackFailure, null)?.Throw();
            GC.KeepAlive(this);
        }
    }
}
