// A mock of WASAPI's session list, for Wine. Each data flow has one device.
//
// CAPTURE_SESSIONS and RENDER_SESSIONS hold one character for each session: a digit is an active session of the
// process with that id, and a letter an inactive one (a is process 1). If one is not set, its devices cannot be listed.
#define INITGUID
#include <stdlib.h>
#include <string.h>
#include <audiopolicy.h>
#include <mmdeviceapi.h>

// Objects are never freed.
typedef struct {
    const void *vtable;
    const char *sessions;
} Object;

static HRESULT create_object(const void *vtable, const char *sessions, void *result) {
    Object *object = *(Object **)result = malloc(sizeof(Object));
    *object = (Object){vtable, sessions};
    return sessions ? S_OK : E_FAIL;
}

static HRESULT query_interface(Object *self, REFIID id, void **result) { *result = self; return S_OK; }
static ULONG count_references(Object *self) { return 1; }
#define UNKNOWN (void *)query_interface, (void *)count_references, (void *)count_references

static HRESULT get_state(Object *self, AudioSessionState *state) {
    *state = *self->sessions <= '9' ? AudioSessionStateActive : AudioSessionStateInactive;
    return S_OK;
}
static HRESULT get_process_id(Object *self, DWORD *id) { *id = *self->sessions & 15; return S_OK; }
static const IAudioSessionControl2Vtbl session = {UNKNOWN, .GetState = (void *)get_state, .GetProcessId = (void *)get_process_id};

static HRESULT count_sessions(Object *self, int *count) { *count = strlen(self->sessions); return S_OK; }
static HRESULT get_session(Object *self, int index, void *result) { return create_object(&session, self->sessions + index, result); }
static const IAudioSessionEnumeratorVtbl sessions = {UNKNOWN, .GetCount = (void *)count_sessions, .GetSession = (void *)get_session};

static HRESULT list_sessions(Object *self, void *result) { return create_object(&sessions, self->sessions, result); }
static const IAudioSessionManager2Vtbl manager = {UNKNOWN, .GetSessionEnumerator = (void *)list_sessions};

static HRESULT activate(Object *self, REFIID id, DWORD context, void *parameters, void *result) {
    return IsEqualIID(id, &IID_IAudioSessionManager2) ? create_object(&manager, self->sessions, result) : E_NOINTERFACE;
}
static const IMMDeviceVtbl device = {UNKNOWN, .Activate = (void *)activate};

static HRESULT count_devices(Object *self, UINT *count) { *count = 1; return S_OK; }
static HRESULT get_device(Object *self, UINT index, void *result) { return create_object(&device, self->sessions, result); }
static const IMMDeviceCollectionVtbl devices = {UNKNOWN, .GetCount = (void *)count_devices, .Item = (void *)get_device};

static HRESULT list_devices(Object *self, EDataFlow flow, DWORD state_mask, void *result) {
    return create_object(&devices, getenv(flow == eCapture ? "CAPTURE_SESSIONS" : "RENDER_SESSIONS"), result);
}
static const IMMDeviceEnumeratorVtbl enumerator = {UNKNOWN, .EnumAudioEndpoints = (void *)list_devices};

static HRESULT create_instance(Object *self, void *outer, REFIID id, void *result) { return create_object(&enumerator, "", result); }
static const IClassFactoryVtbl factory = {UNKNOWN, .CreateInstance = (void *)create_instance};

HRESULT DllGetClassObject(REFCLSID class_id, REFIID id, void **result) { return create_object(&factory, "", result); }
