using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Ullage
{
    /// <summary>A call that the engine refused. The world is as it was before it.</summary>
    public sealed class UllageException : Exception
    {
        /// <summary>What sort of thing went wrong.</summary>
        public Status Status { get; }

        internal UllageException(Status status, string message) : base(message) { Status = status; }
    }

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal unsafe delegate void Executor(void* context, IntPtr world, UIntPtr count);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal unsafe delegate void Observer(void* context, TickStep step);

    internal static partial class Native
    {
#if (UNITY_IOS || UNITY_TVOS || UNITY_WEBGL || ULLAGE_STATIC) && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "ullage";
#endif
    }

    /// <summary>Checks and conversions for the generated methods.</summary>
    internal static unsafe class Interop
    {
        private static readonly UTF8Encoding Strict = new UTF8Encoding(false, true);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal static void Check(Status status)
        {
            if (status != Status.Ok) ThrowRefusal(status);
        }

        internal static byte Byte(bool value) => value ? (byte)1 : (byte)0;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal static UIntPtr Size(int count) => (UIntPtr)(uint)Within(count, int.MaxValue);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal static int Count(UIntPtr size) => checked((int)(ulong)size);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal static int Within(int count, int most)
        {
            if (count < 0 || count > most) ThrowOutOfRange(count, most);
            return count;
        }

        /// <summary>An empty array pins as null, which the library takes as asking for the count.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal static int Filled(int count, int length)
        {
            if (count > length) ThrowTooShort(count, length);
            return count;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal static T NotNull<T>(T value, string name) where T : class
        {
            if (value == null) ThrowNull(name);
            return value;
        }

        internal static byte[] Utf8(string text)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("A name or a path must not hold a NUL.");
            return Strict.GetBytes(text + "\0");
        }

        internal static string Text(byte[] terminated) => Encoding.UTF8.GetString(terminated, 0, terminated.Length - 1);

        internal static string Text(byte* terminated)
        {
            int length = 0;
            while (terminated[length] != 0) length++;
            return Encoding.UTF8.GetString(terminated, length);
        }

        // These are apart so that their callers are small enough to inline.
        private static void ThrowRefusal(Status status) => throw new UllageException(status, Text(Native.ullage_last_error()));

        private static void ThrowNull(string name) => throw new ArgumentNullException(name);

        private static void ThrowOutOfRange(int count, int most) =>
            throw new ArgumentOutOfRangeException(nameof(count), $"A count or an index must be from 0 to {most}, not {count}.");

        private static void ThrowTooShort(int count, int length) =>
            throw new UllageException(Status.BufferLength, $"the buffer has {length} entries, but {count} are needed");
    }
}
