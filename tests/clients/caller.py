"""A meeting program: records from the source that its argument names and plays to `speaker`.

Each stream has its own client, as in Chromium.
"""

import ctypes
import sys

PLAYBACK, RECORD, SIGNED_16_BIT = 1, 2, 3


class SampleSpec(ctypes.Structure):
    _fields_ = (("format", ctypes.c_int), ("rate", ctypes.c_uint32), ("channels", ctypes.c_uint8))


def main():
    pulse = ctypes.CDLL("libpulse-simple.so.0")
    pulse.pa_simple_new.restype = ctypes.c_void_p
    spec = ctypes.byref(SampleSpec(SIGNED_16_BIT, 8000, 1))
    microphone, speaker = (
        ctypes.c_void_p(pulse.pa_simple_new(None, b"meeting", direction, device, b"voice", spec, None, None, None))
        for direction, device in [(RECORD, sys.argv[1].encode()), (PLAYBACK, b"speaker")]
    )
    samples = ctypes.create_string_buffer(1600)
    while pulse.pa_simple_read(microphone, samples, len(samples), None) == 0:
        pulse.pa_simple_write(speaker, samples, len(samples), None)


if __name__ == "__main__":
    main()
