using System;

namespace Ullage
{
    public partial struct Fluids
    {
        /// <summary>One of the <see cref="Count"/> fluids, oldest first.</summary>
        public unsafe Fluid this[int index]
        {
            get
            {
                if ((uint)index >= Math.Min(Count, Limits.MaxFluids)) throw new ArgumentOutOfRangeException(nameof(index));
                fixed (Fluid* first = &_items0) return first[index];
            }
        }
    }
}
