// Prints C assertions of every struct's size and offsets as this runtime lays it out. Compiling them
// against ullage.h shows that the two agree.

using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Ullage;

static class Layouts
{
    static string CName(FieldInfo field)
    {
        string snake = Regex.Replace(field.Name.TrimStart('_'), "(?<=.)[A-Z]", "_$0").ToLowerInvariant();
        return Regex.Replace(snake, @"\d+$", "[$0]");
    }

    static void Main()
    {
        Console.WriteLine("#include <ullage.h>");
        foreach (Type type in typeof(World).Assembly.GetExportedTypes().Where(type => type.IsValueType && type != typeof(Jobs)))
        {
            int size = Marshal.SizeOf(type.IsEnum ? Enum.GetUnderlyingType(type) : type);
            Console.WriteLine($"_Static_assert(sizeof(Ullage{type.Name}) == {size}, \"\");");
            if (type.IsEnum) continue;
            // Only a blittable value can be pinned on every runtime.
            GCHandle.Alloc(Activator.CreateInstance(type), GCHandleType.Pinned).Free();
            foreach (FieldInfo field in type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic))
            {
                IntPtr offset = Marshal.OffsetOf(type, field.Name);
                Console.WriteLine($"_Static_assert(offsetof(Ullage{type.Name}, {CName(field)}) == {offset}, \"\");");
            }
        }
    }
}
