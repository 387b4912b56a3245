# Runs the command line in CONSOLE_COMMAND in a pseudoconsole, as a terminal does. Keys come from standard input,
# the screen goes to standard output, and the program's pid goes to standard error.
$ErrorActionPreference = 'Stop'
Add-Type @'
using System;
using System.ComponentModel;
using System.Runtime.InteropServices;

public static class PseudoConsole {
  [StructLayout(LayoutKind.Explicit, Size = 112)]
  struct StartupInfo {
    [FieldOffset(0)] public int Size;
    [FieldOffset(60)] public int Flags;
    [FieldOffset(104)] public IntPtr Attributes;
  }
  struct ProcessInfo { public IntPtr Process, Thread; public int Pid, ThreadId; }

  const int StandardInput = -10, StandardOutput = -11, UseStandardHandles = 0x100;
  const int PseudoConsoleAttribute = 0x20016, ExtendedStartupInfo = 0x80000;

  [DllImport("kernel32")] static extern IntPtr GetStdHandle(int which);
  [DllImport("kernel32")] static extern int CreatePseudoConsole(int size, IntPtr input, IntPtr output, int flags, out IntPtr console);
  [DllImport("kernel32")] static extern bool InitializeProcThreadAttributeList(IntPtr list, int count, int flags, ref long size);
  [DllImport("kernel32")] static extern bool UpdateProcThreadAttribute(IntPtr list, int flags, long attribute, IntPtr value, long size, IntPtr previous, IntPtr returned);
  [DllImport("kernel32", CharSet = CharSet.Unicode, SetLastError = true)]
  static extern bool CreateProcess(string file, string command, IntPtr processSecurity, IntPtr threadSecurity, bool inherits, int flags, IntPtr env, string folder, ref StartupInfo startup, out ProcessInfo process);
  [DllImport("kernel32")] static extern int WaitForSingleObject(IntPtr handle, int timeout);
  [DllImport("kernel32")] static extern bool GetExitCodeProcess(IntPtr process, out int code);

  public static int Run(string command, int columns, int rows) {
    IntPtr console;
    Marshal.ThrowExceptionForHR(CreatePseudoConsole(rows << 16 | columns, GetStdHandle(StandardInput), GetStdHandle(StandardOutput), 0, out console));
    long size = 1024;
    var startup = new StartupInfo { Size = 112, Flags = UseStandardHandles, Attributes = Marshal.AllocHGlobal(1024) };
    InitializeProcThreadAttributeList(startup.Attributes, 1, 0, ref size);
    UpdateProcThreadAttribute(startup.Attributes, 0, PseudoConsoleAttribute, console, IntPtr.Size, IntPtr.Zero, IntPtr.Zero);
    ProcessInfo started;
    if (!CreateProcess(null, command, IntPtr.Zero, IntPtr.Zero, false, ExtendedStartupInfo, IntPtr.Zero, null, ref startup, out started))
      throw new Win32Exception();
    Console.Error.WriteLine(started.Pid);
    WaitForSingleObject(started.Process, -1);
    int code;
    GetExitCodeProcess(started.Process, out code);
    return code;
  }
}
'@
exit [PseudoConsole]::Run($env:CONSOLE_COMMAND, 140, 40)
