using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Ullage
{
    // Calls from the library back into C#. An exception must not unwind through native frames, so each
    // keeps it for Check to throw.
    public sealed unsafe partial class World
    {
        // IL2CPP can only call back into a static method with an attribute of this name.
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) { }
        }

        private static readonly Executor ExecuteCallback = Execute;
        private static readonly Observer ObserveCallback = Observe;

        // Weak, so that a world that is never disposed is still finalized.
        private GCHandle _self;
        private Action<Jobs> _executor;
        private Action<TickStep> _observer;
        private ExceptionDispatchInfo _callbackFailure;

        /// <summary>
        /// Has your job system run large ticks and the exposure budget. <paramref name="executor"/> runs
        /// each of the jobs, on any threads, and returns when they are done. If it throws, the calling
        /// thread finishes the work, and then the call throws the same exception.
        /// </summary>
        public void SetExecutor(int jobs, Action<Jobs> executor)
        {
            Interop.NotNull(executor, nameof(executor));
            Check(Native.ullage_set_executor(Pointer, Interop.Size(jobs), ExecuteCallback, Context()));
            _executor = executor;
        }

        /// <summary>
        /// As <see cref="Tick"/>, and calls <paramref name="observer"/> as each step ends, for a profiler.
        /// If it throws, the tick finishes, and then throws the same exception.
        /// </summary>
        public void TickObserved(Action<TickStep> observer)
        {
            _observer = Interop.NotNull(observer, nameof(observer));
            Check(Native.ullage_tick_observed(Pointer, ObserveCallback, Context()));
        }

        private void* Context()
        {
            if (!_self.IsAllocated) _self = GCHandle.Alloc(this, GCHandleType.Weak);
            return (void*)GCHandle.ToIntPtr(_self);
        }

        private static World Of(void* context) => (World)GCHandle.FromIntPtr((IntPtr)context).Target;

        [MonoPInvokeCallback(typeof(Executor))]
        private static void Execute(void* context, IntPtr pointer, UIntPtr count)
        {
            World world = Of(context);
            try { world._executor(new Jobs(pointer, Interop.Count(count))); }
            catch (Exception failure) { world._callbackFailure = ExceptionDispatchInfo.Capture(failure); }
        }

        [MonoPInvokeCallback(typeof(Observer))]
        private static void Observe(void* context, TickStep step)
        {
            World world = Of(context);
            try { world._observer(step); }
            catch (Exception failure) { world._callbackFailure = ExceptionDispatchInfo.Capture(failure); }
        }
    }
}
