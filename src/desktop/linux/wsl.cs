// What the watcher reads from Windows on WSL, in the C# 5 that Windows PowerShell compiles. -1 means unknown.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

// COM finds a method by its index, so each one that is not called has a placeholder.
[ComImport, Guid("A95664D2-9614-4F35-A746-DE8DB63617E6"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
interface IMMDeviceEnumerator { IMMDeviceCollection EnumAudioEndpoints(int dataFlow, int stateMask); }
[ComImport, Guid("0BD7A1BE-7A1A-44DB-8397-CC5392387B5E"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
interface IMMDeviceCollection { int GetCount(); IMMDevice Item(int index); }
[ComImport, Guid("D666063F-1587-4E43-81F1-B948E807363F"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
interface IMMDevice { IAudioSessionManager2 Activate(ref Guid interfaceId, int context, IntPtr parameters); }
[ComImport, Guid("77AA99A0-1BD6-484F-8BC7-2C654C9A9B6F"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
interface IAudioSessionManager2 { void _0(); void _1(); IAudioSessionEnumerator GetSessionEnumerator(); }
[ComImport, Guid("E2F5BB11-0570-40CA-ACDD-3AA01277DEE8"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
interface IAudioSessionEnumerator { int GetCount(); IAudioSessionControl2 GetSession(int index); }
[ComImport, Guid("BFB7FF88-7239-4FC9-8FA2-07C950BE9C6D"), InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
interface IAudioSessionControl2 {
    int GetState(); void _1(); void _2(); void _3(); void _4(); void _5(); void _6(); void _7(); void _8();
    void _9(); void _10(); int GetProcessId();
}
[ComImport, Guid("BCDE0395-E52F-467C-8E3D-C4579291692E")] class MMDeviceEnumerator {}

public static class Sensor {
    const int Render = 0, Capture = 1, Active = 1, InProcessServer = 1, UserNotPresent = 1;

    [DllImport("user32.dll")] static extern bool GetLastInputInfo([In, Out] uint[] sizeAndTime);
    [DllImport("shell32.dll")] static extern int SHQueryUserNotificationState(out int state);

    public static long GetIdleMilliseconds() {
        uint[] sizeAndTime = { 8, 0 };
        return GetLastInputInfo(sizeAndTime) ? (uint)Environment.TickCount - sizeAndTime[1] : -1L;
    }

    public static int IsLocked() {
        int state;
        return SHQueryUserNotificationState(out state) < 0 ? -1 : state == UserNotPresent ? 1 : 0;
    }

    public static int CountCalls() {
        // Objects of PowerShell's own thread could not be released while it waits for the next request.
        return System.Threading.Tasks.Task.Run(() => {
            try {
                HashSet<int> processIds = FindActiveProcesses(Capture);
                if (processIds.Count > 0) processIds.IntersectWith(FindActiveProcesses(Render));
                return processIds.Count;
            } catch (Exception) { return -1; }
        }).Result;
    }

    static HashSet<int> FindActiveProcesses(int dataFlow) {
        var processIds = new HashSet<int>();
        Guid managerId = typeof(IAudioSessionManager2).GUID;
        var devices = ((IMMDeviceEnumerator)new MMDeviceEnumerator()).EnumAudioEndpoints(dataFlow, Active);
        for (int device = 0; device < devices.GetCount(); device++) {
            var sessions = devices.Item(device).Activate(ref managerId, InProcessServer, IntPtr.Zero).GetSessionEnumerator();
            for (int index = 0; index < sessions.GetCount(); index++) {
                IAudioSessionControl2 session = sessions.GetSession(index);
                if (session.GetState() == Active) processIds.Add(session.GetProcessId());
            }
        }
        return processIds;
    }
}
